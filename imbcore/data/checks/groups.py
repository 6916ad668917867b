"""A key that several rows share, such as a patient's number, found by how alike those rows are."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.data.checks.identifiers import is_named_as_id, is_whole
from imbcore.data.labels import distinct
from imbcore.data.signal import as_numbers
from imbcore.data.table import Kind
from imbcore.values import Array

FEWEST_KEYS = 10
SMALL_GROUP = 15  # rows; a category's levels usually have more
MOST_KEYS, MOST_ROWS, MOST_PAIRS, MOST_COLUMNS = 1500, 10_000, 10, 12


@dataclass(frozen=True)
class _Pairs:
    """For each `first` row: another with the `same` key, and one with the `next` key."""

    key: Array
    first: Array
    same: Array
    next: Array

    @classmethod
    def of(cls, codes: Array, rows: Array) -> "_Pairs":
        """`rows` are in random order, and neighbouring codes are the keys to compare."""
        rows = rows[codes[rows] // 10 % -(-(codes.max() + 1) // MOST_KEYS) == 0][:MOST_ROWS]
        rows = rows[np.argsort(codes[rows], kind="stable")]
        _, starts, key, sizes = np.unique(codes[rows], return_index=True, return_inverse=True, return_counts=True)
        turn = np.arange(len(rows)) - starts[key]
        # Every key counts about equally, so that one common value, such as 0, proves nothing.
        at = np.flatnonzero(turn < np.minimum(sizes[key] - 1, MOST_PAIRS))
        other = (key[at] + 1) % len(sizes)
        return cls(key[at], rows[at], rows[at + 1], rows[starts[other] + turn[at] % sizes[other]])

    def likeness(self, values: Array, is_ordered: bool) -> tuple[float, float]:
        """From 0 (no closer than the next key's rows) to 1 (equal), and its z-score."""
        three = np.nan_to_num(values[np.stack([self.first, self.same, self.next])])
        if is_ordered:
            three = np.searchsorted(np.sort(three[0]), three)
        within, between = (np.abs(three[0] - it) if is_ordered else three[0] != it for it in three[1:])
        gains = np.bincount(self.key, between.astype(float) - within)
        return float(gains.sum() / max(between.sum(), 1)), float(gains.sum() / max(np.sqrt((gains**2).sum()), 1))


def find_group_key(frame: pd.DataFrame, kinds: Mapping[str, Kind], y: Array, rows: Array, ids: list[str]) -> str | None:
    """The likeliest key among `kinds`, judged on `rows`, which must hold no copies. `ids` are not compared."""
    random, evidence, numbers = np.random.default_rng(0), {}, dict[str, Array]()
    compared = [name for name, kind in kinds.items() if kind != "text" and name not in ids]
    shuffled = None
    for name, kind in kinds.items():
        values = frame[name]
        is_number = values.dtype.kind != "O"
        if kind == "date" or (is_number and not is_whole(values)) or distinct(values, FEWEST_KEYS) < FEWEST_KEYS:
            continue
        if kind == "text" and values.iloc[:200].str.len().mean() > 40:
            continue
        # A measurement's next value has rows that are just as alike, so numbers are compared in their order.
        named = is_named_as_id(name)
        codes, keys = pd.factorize(values, sort=is_number and not named)
        if named or not is_number:
            codes = np.append(random.permutation(len(keys)), -1)[codes]
        if (size := (codes >= 0).sum() / len(keys)) < 1.02 or len(keys) < (1 if named else 2) * FEWEST_KEYS:
            continue
        shuffled = random.permutation(rows) if shuffled is None else shuffled
        pairs = _Pairs.of(codes, shuffled[codes[shuffled] >= 0])
        if len(np.unique(pairs.key)) < FEWEST_KEYS:
            continue
        sure, features = 2.5 if named else 3.5, []
        for other in [it for it in compared if it != name][:: max(1, len(compared) // MOST_COLUMNS)]:
            if other not in numbers:
                numbers[other] = as_numbers(frame[other])
            features.append(pairs.likeness(numbers[other], kinds[other] != "category"))
        label, alike = (it if z > sure else 0 for it, z in (pairs.likeness(y, False), _typical(features)))
        if named:
            is_key = max(label, alike) > 0.2 or (size <= SMALL_GROUP and len(keys) >= 50)
        else:
            small = size <= SMALL_GROUP
            is_key = label > (0.4 if small else 0.9) or (alike > 0.3 and (label > 0.15 or (small and alike > 0.6)))
            # Text that repeats is a feature, and a number that rarely repeats is a measurement.
            is_key &= name in ids or (kind != "text" and size >= 1.3)
        if is_key:
            evidence[name] = (named, round(label + alike, 1), len(keys))
    return max(evidence, key=evidence.__getitem__, default=None)


def _typical(measures: list[tuple[float, float]]) -> tuple[float, float]:
    """The lower median, since one or two columns that follow from a category do not make it a key."""
    return sorted(measures)[(len(measures) - 1) // 2] if len(measures) >= 2 else (0, 0)
