"""Columns that give the class away, by their values or by their gaps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from imbcore.data.checks.findings import Finding
from imbcore.data.labels import distinct
from imbcore.data.signal import Signal
from imbcore.data.table import Kind
from imbcore.data.target import USABLE_ROWS
from imbcore.values import Array
from imbcore.wording import counted, listed, percent

CHANCE = 1e-9  # small enough that none of 2,000 honest columns is expected to reach it
NEARLY_PERFECT = 0.985
NEAR = 0.92  # the other columns come near at this ROC AUC


def find_leaks(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], y: Array, signal: Signal, rare_name: str
) -> list[Finding]:
    reasons, aucs, found = {}, {}, []
    for name, kind in kinds.items():
        values = frame[name]
        if reason := _renames_target(values, kind, y) or _marks_class(values, kind, signal.is_rare, rare_name):
            reasons[name] = reason
        elif values.hasnans and (gaps := _only_in(values.isna(), signal.is_rare, "empty", rare_name)):
            message = (
                f'The gaps in "{name}" give the target away: {gaps}. Its values are kept. In training, each gap is '
                "filled with another row's value, so a model cannot learn from it."
            )
            found.append(Finding("leaky_gaps", (name,), message))
        if name not in reasons and (kind in ("number", "date") or (kind == "category" and _is_pure(values, signal))):
            aucs[name] = signal.auc(values)
    strong = [name for name, auc in aucs.items() if auc > NEARLY_PERFECT and signal.actual.sum() >= 10]
    rest = [name for name in kinds if name not in (*reasons, *strong)]
    if strong and rest and (others := _best_auc(frame, {it: kinds[it] for it in rest}, signal)) < NEAR:
        for name in strong:
            reasons[name] = f"alone it has a ROC AUC of {aucs[name]:.3f}, where the other columns reach {others:.2f}"
    elif strong:
        message = f"{listed(strong)}: separates the classes almost perfectly alone, as the other columns do together."
        message = message if rest else f"{listed(strong)}: separates the classes almost perfectly."
        found.append(Finding("strong", tuple(strong), f"{message} Check that it is known before the outcome is."))
    advice = "It is probably recorded after the outcome."
    leaks = [
        Finding("leak", (name,), f'"{name}" gives the target away: {why}. {advice}') for name, why in reasons.items()
    ]
    return leaks + found


def _best_auc(frame: pd.DataFrame, kinds: Mapping[str, Kind], signal: Signal) -> float:
    alone = [signal.auc(frame[name], kind == "text") for name, kind in kinds.items()]
    return max(*alone, signal.joint_auc(frame[list(kinds)]))


def _is_pure(values: pd.Series, signal: Signal) -> bool:
    """Whether a category's levels nearly sort the rows that they are in. If not, they cannot sort other rows."""
    codes = pd.factorize(values.iloc[signal.rows], use_na_sentinel=False)[0]
    rare, rest = (np.bincount(codes, side) / side.sum() for side in (signal.actual, ~signal.actual))
    return bool(np.minimum(rare, rest).sum() < 0.15)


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


def _marks_class(values: pd.Series, kind: Kind, is_rare: Array, rare_name: str) -> str | None:
    """A column that stays at one value, or empty, except in the rare class."""
    usual = values.iloc[np.flatnonzero(~is_rare[: 200 + is_rare.sum()])[:200]].value_counts(dropna=False)
    marks = {"filled in": values.notna()} if values.hasnans else {}
    # Gaps cost a column its values only where that class has next to none, or where they cannot be filled.
    if marks and (kind == "text" or values[is_rare].isna().mean() > 0.95):
        marks["empty"] = values.isna()
    if usual.iloc[0] > 0.9 * usual.sum() and pd.notna(usual.index[0]):
        marks["set"] = values.notna() & (values != usual.index[0])
    return next(filter(None, (_only_in(mark, is_rare, how, rare_name) for how, mark in marks.items())), None)


def _only_in(mark: pd.Series, is_rare: Array, how: str, rare_name: str) -> str | None:
    marked, hits = int(mark.sum()), int((mark.to_numpy() & is_rare).sum())
    if hits < 0.98 * marked or is_rare.mean() ** hits >= CHANCE:
        return None
    share = "all" if hits == marked else f"{hits:,}"
    return f"it is {how} in {counted(marked, 'row')}, and {share} of them are {rare_name}"
