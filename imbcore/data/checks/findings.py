"""Columns and classes that would mislead, each with a plain explanation."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.data.labels import distinct, name_words
from imbcore.data.table import Kind
from imbcore.data.target import USABLE_ROWS
from imbcore.values import Array, Label
from imbcore.wording import counted, listed, percent

ID_WORDS = {"id", "uid", "udi", "uuid", "guid", "index", "idx", "key", "rownumber", "rowid", "unnamed"}
FEW_POSITIVES = 50
CHANCE = 1e-9  # small enough that none of 2,000 honest columns is expected to reach it
SAMPLE = 1000

EXPLANATIONS = {
    "identifier": "{names}: an identifier or row counter. It says nothing about a new row, and in a sorted "
    "file it gives the class away.",
    "constant": "{names}: the same value in every row, so there is nothing to learn from.",
    "near_constant": "{names}: one value fills over 99% of the rows. A model can learn little from the rest.",
    "strong": "{names}: separates the classes almost perfectly alone. Check that it is known before the outcome is.",
}
LEFT_OUT_BY_DEFAULT = ("identifier", "constant", "leak")


@dataclass(frozen=True)
class Finding:
    """Something in the table that the user should know. `code` is stable; `message` is plain text."""

    code: str
    columns: tuple[str, ...]
    message: str


def column_findings(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], y: Array, rare: int, rare_name: str
) -> list[Finding]:
    """At most one finding for each column in `kinds`. `rare` is the class that a leak would give away."""
    is_rare = y == rare
    sample = np.concatenate([_spaced(np.flatnonzero(is_rare)), _spaced(np.flatnonzero(~is_rare))])
    leaks: list[Finding] = []
    names: dict[str, list[str]] = {code: [] for code in EXPLANATIONS}
    for name, kind in kinds.items():
        values = frame[name]
        if distinct(values, 1) + values.hasnans <= 1:
            names["constant"].append(name)
        elif _is_identifier(values, kind):
            names["identifier"].append(name)
        elif reason := _renames_target(values, kind, y) or _marks_class(values, is_rare, rare_name):
            advice = "It is probably recorded after the outcome."
            leaks.append(Finding("leak", (name,), f'"{name}" gives the target away: {reason}. {advice}'))
        elif values.iloc[:100].nunique() <= 10 and _is_nearly_constant(values):
            names["near_constant"].append(name)
        elif kind == "number" and _separates(values.iloc[sample], is_rare[sample]):
            names["strong"].append(name)
    return leaks + [
        Finding(code, tuple(found), EXPLANATIONS[code].format(names=listed(found)))
        for code, found in names.items()
        if found
    ]


def _spaced(rows: Array) -> Array:
    return rows[:: max(1, len(rows) // SAMPLE)]


def _is_nearly_constant(values: pd.Series) -> bool:
    return bool(values.value_counts(dropna=False).iloc[0] > 0.99 * len(values))


def _is_identifier(values: pd.Series, kind: Kind) -> bool:
    present = values.dropna()
    if kind in ("text", "date") or len(present) < 10:
        return False
    words = name_words(str(values.name))
    named = bool(words) and (words[0] in ID_WORDS or words[-1] in ID_WORDS)
    if not pd.api.types.is_numeric_dtype(present):
        return present.nunique() > (0.5 if named else 0.9) * len(present)
    numbers = present.to_numpy(dtype=float)
    if (numbers[:100] % 1).any() or (numbers % 1).any():
        return False
    steps = np.diff(numbers)
    count = present.nunique()
    # A counter may restart for each batch; a short cycle, such as the month, is a real measurement.
    if count > 60 and (steps == 1).mean() > 0.7:
        return True
    if count < len(numbers):
        return named and words[-1] != "index" and count > 0.5 * len(numbers)
    packed = np.ptp(numbers) < 1.2 * len(numbers)
    return bool(named or packed or (count >= 100 and ((steps > 0).all() or (steps < 0).all())))


def _renames_target(values: pd.Series, kind: Kind, y: Array) -> str | None:
    classes = y.max() + 1
    most = 4 * classes + 10 if kind == "category" else classes
    if len(y) < 20 or distinct(values, most) > min(most, len(y) // 5):
        return None
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    table = np.bincount(codes * classes + y, minlength=len(levels) * classes).reshape(-1, classes)
    wrong, wrong_without = len(y) - table.max(axis=1).sum(), len(y) - table.sum(axis=0).max()
    if wrong_without < USABLE_ROWS or wrong > (0.05 if len(levels) <= classes else 0.01) * wrong_without:
        return None
    return f"its value alone names the class of {percent(1 - wrong / len(y))} of the rows"


def _marks_class(values: pd.Series, is_rare: Array, rare_name: str) -> str | None:
    """A column that stays at one value (or empty) except in the rare class."""
    usual = values.iloc[np.flatnonzero(~is_rare[: 200 + is_rare.sum()])[:200]].value_counts(dropna=False)
    marks = {"filled in": values.notna(), "empty": values.isna()} if values.hasnans else {}
    if usual.iloc[0] > 0.9 * usual.sum() and pd.notna(usual.index[0]):
        marks["set"] = values.notna() & (values != usual.index[0])
    for how, mark in marks.items():
        marked, hits = int(mark.sum()), int((mark.to_numpy() & is_rare).sum())
        if hits >= 0.98 * marked and is_rare.mean() ** hits < CHANCE:
            share = "all" if hits == marked else f"{hits:,}"
            return f"it is {how} in {counted(marked, 'row')}, and {share} of them are {rare_name}"
    return None


def _separates(values: pd.Series, is_rare: Array) -> bool:
    ranks = values.rank().to_numpy()
    rare, rest = ranks[is_rare & ~np.isnan(ranks)], ranks[~is_rare & ~np.isnan(ranks)]
    if min(len(rare), len(rest)) < 10:
        return False
    return bool(abs(rare.mean() - rest.mean()) / (len(rare) + len(rest)) > 0.49)  # ROC AUC beyond 0.99


def class_findings(counts: Mapping[Label, int], positive: Label, positive_name: str) -> list[Finding]:
    """Classes with too few rows to measure well."""
    found = []
    if counts[positive] < FEW_POSITIVES:
        message = (
            f"Only {counted(counts[positive], 'row')} of {positive_name}: each one moves recall by "
            f"{percent(1 / counts[positive])}. Repeat the validation, and distrust small differences."
        )
        found.append(Finding("few_positives", (), message))
    if len(counts) > 2 and (small := [label for label, rows in counts.items() if rows < USABLE_ROWS]):
        message = (
            f"{listed(small)}: fewer than {USABLE_ROWS} rows, too few to appear in every fold, so their "
            "per-class metrics mean little. One class against the rest avoids this."
        )
        found.append(Finding("small_classes", (), message))
    return found
