"""From typed columns to the matrix that samplers and models see, and back.

`Coder` only spells rows as numbers (level and word ids), once for all the folds. `Encoder` does all the
learning (fills, scales, which levels and words exist, their weights) from one fold's training rows. The
result equals scikit-learn's imputer, scaler, one-hot encoder and TF-IDF vectoriser fitted on those rows.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from imbcore.data.labels import match_labels
from imbcore.data.schema import Schema
from imbcore.errors import ImbcoreError
from imbcore.techniques.words import count_words, weightiest_words
from imbcore.values import Array, Matrix

DATE_PARTS = ("year", "month", "day", "day_of_week", "hour")
MISSING = "(missing)"
OTHER = "(other)"
MOST_LEVELS = 30
LARGEST_NUMBER = 1e30  # trees work in float32, which ends near 3e38


@dataclass(frozen=True)
class Preprocessing:
    fill: str = "median"
    fill_value: float = 0.0
    stop_words: bool = False
    lemmatise: bool = False
    hidden_gaps: tuple[str, ...] = ()  # columns whose gaps must teach a model nothing


@dataclass(frozen=True)
class Coded:
    numbers: Array  # numbers, date parts, then flags; NaN where missing; stored column by column
    levels: Array  # a column for each category; -1 for an unknown level
    words: tuple[Matrix, ...]  # counts, one matrix for each text column

    @cached_property
    def gaps(self) -> Array:
        """Marks the columns of `numbers` that have a missing value."""
        return np.asarray(np.isnan(self.numbers).any(axis=0))

    def take(self, rows: Array) -> "Coded":
        return Coded(
            self.numbers.T.take(rows, axis=1).T,
            self.levels[rows],
            tuple(counts[rows] for counts in self.words),
        )


@dataclass(frozen=True)
class Coder:
    numbers: list[str]
    dates: list[str]
    flags: list[str]
    levels: dict[str, list[str]]
    vocabularies: dict[str, pd.Index]
    settings: Preprocessing

    @classmethod
    def of(cls, schema: Schema, frame: pd.DataFrame, settings: Preprocessing) -> tuple["Coder", Coded]:
        """A coder for the levels and words in a frame that the schema has read, and that frame coded."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for column in schema.columns:
            names["flag" if column.is_flag else column.kind].append(column.name)
        levels = {name: sorted(as_levels(frame[name]).unique()) for name in names["category"]}
        counts, vocabularies = {}, {}
        for name in names["text"]:
            counts[name], vocabularies[name] = count_words(frame[name], settings.stop_words, settings.lemmatise)
            if vocabularies[name].empty:
                raise ImbcoreError(f'"{name}" holds no words. Give it another kind, or ignore it.')
        coder = cls(names["number"], names["date"], names["flag"], levels, vocabularies, settings)
        return coder, Coded(coder._numbers(frame), coder._levels(frame), tuple(counts.values()))

    def code(self, frame: pd.DataFrame) -> Coded:
        """Other rows that the same schema has read."""
        how = (self.settings.stop_words, self.settings.lemmatise)
        counts = (count_words(frame[name], *how, known)[0] for name, known in self.vocabularies.items())
        return Coded(self._numbers(frame), self._levels(frame), tuple(counts))

    @property
    def owners(self) -> list[str]:
        """The table's column behind each of `Coded.numbers`."""
        return [*self.numbers, *(name for name in self.dates for _ in DATE_PARTS), *self.flags]

    def swap_column(self, coded: Coded, name: str, donors: Coded) -> Coded:
        """Those rows, with one of the table's columns taken from as many other rows."""
        words = zip(self.vocabularies, coded.words, donors.words, strict=True)
        return Coded(
            np.where([it == name for it in self.owners], donors.numbers, coded.numbers),
            np.where([it == name for it in self.levels], donors.levels, coded.levels),
            tuple(theirs if it == name else own for it, own, theirs in words),
        )

    def hide_gaps(self, training: Coded, seed: int) -> Coded:
        """The training rows, with each gap in the `hidden_gaps` columns filled from another row at random."""
        for name in self.settings.hidden_gaps:
            if name in self.levels:
                cells, at = training.levels, [list(self.levels).index(name)]
                gaps = (np.array(self.levels[name]) == MISSING)[cells[:, at[0]]]
            else:
                cells, at = training.numbers, [at for at, owner in enumerate(self.owners) if owner == name]
                gaps = np.isnan(cells[:, at[0]])
            if gaps.any() and not gaps.all():
                donors = np.random.default_rng(seed).choice(np.flatnonzero(~gaps), gaps.sum())
                cells[np.ix_(gaps, at)] = cells[np.ix_(donors, at)]
        return training

    def _numbers(self, frame: pd.DataFrame) -> Array:
        columns = [frame[name] for name in self.numbers]
        columns += [getattr(frame[name].dt, part) for name in self.dates for part in DATE_PARTS]
        columns += [frame[name] for name in self.flags]
        numbers = np.empty((len(columns), len(frame)))
        for at, values in enumerate(columns):
            numbers[at] = values.to_numpy(dtype=float, na_value=np.nan)
            if (np.abs(numbers[at]) > LARGEST_NUMBER).any():
                raise ImbcoreError(f'"{values.name}" holds numbers beyond 1e30. Rescale it, or ignore it.')
        return numbers.T

    def _levels(self, frame: pd.DataFrame) -> Array:
        codes = np.empty((len(frame), len(self.levels)), dtype=np.int32)
        for at, (name, levels) in enumerate(self.levels.items()):
            found, spellings = pd.factorize(as_levels(frame[name]))
            codes[:, at] = match_labels(spellings.tolist(), levels)[found]
        return codes


def as_levels(values: pd.Series) -> pd.Series:
    """A category's levels as text, with missing as one of them."""
    return values.astype("str").fillna(MISSING)


@dataclass(frozen=True)
class FeatureLayout:
    """The matrix's columns, in order: continuous, flags, a one-hot block a category, then words."""

    continuous: int
    flags: int
    blocks: tuple[slice, ...]
    words: int

    @property
    def first_word(self) -> int:
        return self.blocks[-1].stop if self.blocks else self.continuous + self.flags

    @property
    def code_columns(self) -> list[int]:
        """Where the flags and categories stand once each block is one column of codes, as SMOTENC takes them."""
        return list(range(self.continuous, self.continuous + self.flags + len(self.blocks)))

    @property
    def has_categories(self) -> bool:
        return self.first_word > self.continuous


class Encoder:
    """Everything that preprocessing learns from the training rows."""

    def __init__(self, coder: Coder, training: Coded, gaps: Array) -> None:
        """`gaps` marks the number columns that will need a fill; medians are too slow to find for all."""
        self.coder = coder
        numbers = training.numbers
        continuous = numbers.shape[1] - len(coder.flags)
        self.fills = np.zeros(numbers.shape[1])
        for at in np.flatnonzero(gaps):
            self.fills[at] = _fill(numbers[:, at], coder.settings, is_flag=at >= continuous)
        filled = self._filled(numbers)
        self.means = filled.mean(axis=0)
        centred = filled - self.means
        # StandardScaler's own sums, to the last bit, since rounding decides ties between neighbours.
        correction = centred.sum(axis=0) ** 2 / len(filled)
        scales = np.sqrt(np.abs(np.square(centred, out=centred).sum(axis=0) - correction) / len(filled))
        self.scales = np.where(scales > len(filled) * np.finfo(float).eps * np.abs(self.means), scales, 1.0)
        self.slots = [
            _slots(np.bincount(codes, minlength=len(levels)))
            for codes, levels in zip(training.levels.T, coder.levels.values(), strict=True)
        ]
        self.seen_words, self.idfs = [], []
        for counts in training.words:
            documents = np.bincount(counts.indices, minlength=counts.shape[1])
            self.seen_words.append(np.flatnonzero(documents))
            self.idfs.append(np.log((1 + len(numbers)) / (1 + documents[documents > 0])) + 1)
        edges = np.cumsum([numbers.shape[1], *(slots.max() + 1 for slots in self.slots)]).tolist()
        blocks = tuple(map(slice, edges, edges[1:]))
        self.layout = FeatureLayout(continuous, len(coder.flags), blocks, sum(map(len, self.seen_words)))

    def _filled(self, numbers: Array) -> Array:
        missing = np.isnan(numbers)
        return np.where(missing, self.fills, numbers) if missing.any() else numbers

    def transform(self, coded: Coded) -> Matrix:
        rows, width = coded.numbers.shape
        X = np.zeros((rows, self.layout.first_word))
        np.subtract(self._filled(coded.numbers), self.means, out=X[:, :width])
        X[:, :width] /= self.scales
        for codes, slots, block in zip(coded.levels.T, self.slots, self.layout.blocks, strict=True):
            known = np.flatnonzero(slots[codes] >= 0)
            X[known, block.start + slots[codes[known]]] = 1
        parts = [sparse.csr_matrix(X)] if self.layout.words and X.shape[1] else []
        for counts, seen, idf in zip(coded.words, self.seen_words, self.idfs, strict=True):
            if len(seen):
                parts.append(weights := counts[:, seen])
                weights.data *= idf[weights.indices]
                normalize(weights, copy=False)
        return X if not parts else parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

    def original_units(self, X: Matrix) -> pd.DataFrame:
        """Rows of the matrix as the user's columns again. Text comes back as its weightiest words."""
        coder, layout = self.coder, self.layout
        plain = dense(X[:, : layout.first_word])
        numbers = iter((plain[:, : len(self.means)] * self.scales + self.means).T)
        columns: dict[str, Any] = {name: next(numbers) for name in coder.numbers}
        for name in coder.dates:
            year, month, day, _, hour = (np.round(next(numbers)).astype(int) for _ in DATE_PARTS)
            months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
            columns[name] = (months + (24 * (day - 1) + hour).astype("timedelta64[h]")).astype("datetime64[s]")
        columns.update({name: next(numbers).round(9) + 0.0 for name in coder.flags})
        for (name, levels), slots, block in zip(coder.levels.items(), self.slots, layout.blocks, strict=True):
            named = {slot: level for level, slot in zip(levels, slots, strict=False) if level != MISSING}
            named[slots[-1]] = OTHER
            columns[name] = pd.Series(plain[:, block].argmax(axis=1)).map(named)
        start = layout.first_word
        for (name, words), seen in zip(coder.vocabularies.items(), self.seen_words, strict=True):
            columns[name] = weightiest_words(X[:, start : start + len(seen)], words[seen])
            start += len(seen)
        return pd.DataFrame(columns)


def _fill(values: Array, settings: Preprocessing, is_flag: bool) -> float:
    present = values[~np.isnan(values)]
    if settings.fill == "constant" and not is_flag:
        return settings.fill_value
    if not len(present):
        return 0.0
    if is_flag:
        levels, counts = np.unique(present, return_counts=True)
        return levels[counts.argmax()]
    return float(np.median(present) if settings.fill == "median" else present.mean())


def _slots(counts: Array) -> Array:
    """Each level's place in its one-hot block, or -1. The extra last entry is for unknown levels.

    Past the cap, the rarer levels and all unknown ones share the block's last place.
    """
    seen = np.flatnonzero(counts)
    capped = len(seen) >= MOST_LEVELS
    kept = np.sort(seen[np.argsort(counts[seen], kind="stable")[1 - MOST_LEVELS :]]) if capped else seen
    slots = np.full(len(counts) + 1, len(kept) if capped else -1)
    slots[kept] = np.arange(len(kept))
    return slots


def dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def stack(parts: list[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def round_to_levels(new: Matrix, real: Matrix, layout: FeatureLayout) -> Matrix:
    """Synthetic rows with each flag and category moved to the nearest value that `real` rows can have."""
    if not layout.has_categories:
        return new
    plain = dense(new[:, : layout.first_word]).copy()
    flags = slice(layout.continuous, layout.continuous + layout.flags)
    values = dense(real[:, flags])
    low, high = values.min(axis=0), values.max(axis=0)
    plain[:, flags] = np.where(plain[:, flags] > (low + high) / 2, high, low)
    for block in layout.blocks:
        plain[:, block] = np.eye(block.stop - block.start)[plain[:, block].argmax(axis=1)]
    if not sparse.issparse(new):
        return plain
    return sparse.hstack([sparse.csr_matrix(plain), new[:, layout.first_word :]], format="csr")
