"""Which rows train and which are scored."""

import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import (
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)

from imbcore.cache import results
from imbcore.data.labels import find_column, match_labels, merge_spellings
from imbcore.data.task import FinalSet, Task, make_task, matching_rows
from imbcore.errors import ImbcoreError
from imbcore.techniques.entries import Option
from imbcore.values import Array, counted

SCHEMES = {"folds": "Stratified folds", "split": "One split", "group": "By group", "time": "By time"}
PLAN_OPTIONS = (
    Option("kind", "Validation", "folds", "How rows are held out for scoring.", choices=tuple(SCHEMES)),
    Option("folds", "Folds", 5, "Each fold is scored by a model that was trained without it.", 2, 20),
    Option("repeats", "Repeats", 1, "Fresh shuffles of the folds. Compare averages over them.", 1, 20),
    Option("seed", "Seed", 0, "The same seed gives the same folds, samples and models.", 0, 2**32 - 100),
    Option("test_share", "Share held out", 0.3, "The share of the rows that is scored.", 0.05, 0.9),
    Option("train_share", "Share trained on", 1.0, "Below 1, training rows are thinned.", 0.01, 1),
)
INNER_FOLDS = 3
MOST_BALANCED_GROUPS = 1000  # scikit-learn's greedy balancing is slow past this, and no longer needed


@dataclass(frozen=True)
class Validation:
    """`kind` is "folds", "split" (with `test_share`), or "group" or "time" (with a `column`)."""

    folds: int = 5
    repeats: int = 1
    seed: int = 0
    kind: Literal["folds", "split", "group", "time"] = "folds"
    column: str | None = None
    test_share: float = 0.3
    train_share: float = 1.0

    def __post_init__(self) -> None:
        for option in PLAN_OPTIONS:
            object.__setattr__(self, option.id, option.check(getattr(self, option.id)))
        if self.kind in ("split", "time"):
            object.__setattr__(self, "repeats", 1)
        if self.kind in ("folds", "split"):
            object.__setattr__(self, "column", None)
        elif self.column is None:
            raise ImbcoreError(f"Validation by {self.kind} needs a column. Choose one.")

    @property
    def once(self) -> "Validation":
        """The first repeat alone, which is all that the pooled views use."""
        return replace(self, repeats=1)

    @property
    def description(self) -> str:
        repeats = f" × {self.repeats} repeats" * (self.repeats > 1)
        return {
            "folds": f"{self.folds} stratified folds{repeats}",
            "split": f"one stratified split with {self.test_share:.0%} held out",
            "group": f'{self.folds} folds{repeats} that keep each "{self.column}" together',
            "time": f'{self.folds} periods of "{self.column}", each scored from its past',
        }[self.kind]


@dataclass(frozen=True)
class Split:
    """Positions in the task's rows. `key` identifies it within its task."""

    key: Hashable
    plan: Validation = field(compare=False)
    train: Array = field(compare=False)
    test: Array = field(compare=False)
    repeat: int = field(default=0, compare=False)
    fold: int = field(default=0, compare=False)
    for_new_rows: bool = field(default=False, compare=False)


@results
def splits(task: Task, plan: Validation) -> tuple[Split, ...]:
    """Every repeat's folds, in order."""
    made = []
    for number, (train, test) in enumerate(_cut(task, np.arange(len(task.y)), plan)):
        if not _is_usable(task, train, test):
            raise ImbcoreError(
                f"With {plan.description}, one fold has nothing to score, or only one class to learn from. Use fewer "
                "folds, a column with more different values, or stratified folds."
            )
        repeat, fold = divmod(number, plan.folds)
        kept = train if plan.train_share == 1 else _thinned(train, task.y, plan)
        made.append(Split((plan.once, repeat, fold), plan, kept, test, repeat, fold))
    scored = np.concatenate([split.test for split in made])
    if not _has_both_sides(task, scored):
        raise ImbcoreError(
            f"The held-out rows do not include both {task.positive_name} and {task.negative_name}. "
            "Hold out more rows, or use stratified folds."
        )
    return tuple(made)


def whole(task: Task, plan: Validation) -> Split:
    """Train on every row, in order to score new ones."""
    return Split(("all", plan.once), plan, np.arange(len(task.y)), np.arange(0), for_new_rows=True)


def inner_splits(task: Task, split: Split) -> tuple[Split, ...]:
    """Folds within a split's training rows, for choices that must not see its test rows."""
    kind = "folds" if split.plan.kind == "split" else split.plan.kind
    plan = replace(split.plan, kind=kind, folds=INNER_FOLDS, repeats=1)
    cuts = []
    # Tied times can leave an inner period empty, and the others serve as well.
    with suppress(ImbcoreError):
        cuts = [cut for cut in _cut(task, split.train, plan) if _is_usable(task, *cut)]
    if not cuts:
        raise ImbcoreError(
            f"To tune a threshold or a setting, or to calibrate, each training fold is split into {INNER_FOLDS} "
            f"again. With {split.plan.description}, one has too few rows of {task.positive_name}, groups or different "
            "times for that. Use stratified folds, another column, or more rows."
        )
    return tuple(Split((split.key, fold), plan, *cut, fold=fold) for fold, cut in enumerate(cuts))


def held_back(task: Task, split: Split, share: float = 0.2) -> Split:
    """A split's training rows, with a share held back in the way that its plan holds rows out."""
    plan = replace(split.plan.once, test_share=share, folds=max(2, round(1 / share)))
    if plan.kind == "time":
        train, test = next(_by_time(task, split.train, plan, [round((1 - share) * len(split.train))]))
    else:
        train, test = next(_cut(task, split.train, plan if plan.kind == "group" else replace(plan, kind="split")))
    if not _is_usable(task, train, test):
        raise ImbcoreError(
            f"Holding back {share:.0%} of the rows leaves none to score, or only one class to learn from. Use "
            "stratified folds, or a group or time column with more different values."
        )
    return replace(split, key=(split.key, "held", share), train=train, test=test)


def set_aside(task: Task, share: float, plan: Validation = Validation()) -> Task:
    """The task rebuilt from its other rows, with that share as its final test set."""
    split = held_back(task, whole(task, plan), share)
    if not _has_both_sides(task, split.test):
        raise ImbcoreError(
            f"That final test set would lack {task.positive_name} or {task.negative_name}. Set more rows aside."
        )
    choices = replace(task.choices, target=task.target, positive=task.positive)
    # A class with all its rows set aside could never be predicted, so such rows stay.
    unseen = split.test[~np.isin(task.y[split.test], task.y[split.train])]
    train, test = (
        task.frame.index[rows] for rows in (np.union1d(split.train, unseen), np.setdiff1d(split.test, unseen))
    )
    rest = make_task(task.table, choices, train.to_numpy())
    frame = matching_rows(task.table.frame.iloc[test], rest.kinds).set_axis(test)
    recoded = match_labels(task.classes, rest.classes)
    final = FinalSet(
        frame, recoded[task.y[task.frame.index.get_indexer(test)]], f"{len(test) / len(task.y):.0%} of the table"
    )
    return replace(rest, final=final, narrowed_by=(*task.narrowed_by, ("set_aside", (share, plan))))


def _has_both_sides(task: Task, rows: Array) -> bool:
    return 0 < int((task.y[rows] == task.positive_code).sum()) < len(rows)


def _thinned(train: Array, y: Array, plan: Validation) -> Array:
    shuffled = np.random.default_rng(plan.seed).permutation(train)
    by_class = (shuffled[y[shuffled] == label] for label in np.unique(y))
    return np.sort(np.concatenate([rows[: max(2, round(plan.train_share * len(rows)))] for rows in by_class]))


def _is_usable(task: Task, train: Array, test: Array) -> bool:
    return len(test) > 0 and _has_both_sides(task, train)


def _cut(task: Task, rows: Array, plan: Validation) -> Iterator[tuple[Array, Array]]:
    if plan.kind != "time":
        return _stratified(task, rows, plan)
    if len(rows) <= plan.folds:
        raise ImbcoreError(f"There are too few rows for {plan.folds} periods. Use fewer folds.")
    return _by_time(task, rows, plan, [test[0] for _, test in TimeSeriesSplit(plan.folds).split(rows)])


def _by_time(task: Task, rows: Array, plan: Validation, starts: list[int]) -> Iterator[tuple[Array, Array]]:
    values = task.frame[find_column(task.frame, plan.column)].iloc[rows]
    if values.dtype.kind not in "Miuf" or values.hasnans:
        raise ImbcoreError(
            f'Validation by time needs a date or a number in every row of "{plan.column}". Choose another '
            "column, set its kind to date, or fill its gaps."
        )
    order = np.argsort(values.to_numpy(), kind="stable")
    times, rows = values.to_numpy()[order], rows[order]
    # Rows of one moment stay together, and a copy of a test row never trains.
    for start, end in pairwise([*np.searchsorted(times, times[starts]), len(rows)]):
        train, test = rows[:start], rows[start:end]
        yield (train if task.copies is None else train[~np.isin(task.copies[train], task.copies[test])]), test


def _units(task: Task, rows: Array, plan: Validation) -> Array:
    """A number for each row; rows with the same number must share a fold."""
    units = np.arange(len(rows)) if task.copies is None else task.copies[rows]
    if plan.kind == "group":
        groups, _ = merge_spellings(task.frame[find_column(task.frame, plan.column)].iloc[rows])
        groups = np.where(groups < 0, groups.max() + 1 + np.arange(len(rows)), groups) + units.max() + 1
        links = sparse.coo_matrix((np.ones(len(rows)), (units, groups)), shape=(groups.max() + 1,) * 2)
        units = connected_components(links, directed=False)[1][units]
    return pd.factorize(units)[0]


def _stratified(task: Task, rows: Array, plan: Validation) -> Iterator[tuple[Array, Array]]:
    y, units = task.y[rows], _units(task, rows, plan)
    # A unit of mixed classes is dealt out as its rarest one.
    rarest_last = np.argsort(-task.counts[y], kind="stable")
    strata = np.empty(units.max() + 1, dtype=int)
    strata[units[rarest_last]] = y[rarest_last]
    _require_enough(task, y, units, plan)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # A finding says so already.
        try:
            if plan.kind == "group" and len(strata) <= MOST_BALANCED_GROUPS:
                seeds = range(plan.seed, plan.seed + plan.repeats)
                dealers = (StratifiedGroupKFold(plan.folds, shuffle=True, random_state=seed) for seed in seeds)
                cuts = [(units[a], units[b]) for dealer in dealers for a, b in dealer.split(y, y, units)]
            elif plan.kind == "split":
                sizes = np.bincount(strata)
                strata = np.where(sizes[strata] < 2, sizes.argmax(), strata)
                dealer = StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
                cuts = list(dealer.split(strata, strata))
            else:
                dealer = RepeatedStratifiedKFold(n_splits=plan.folds, n_repeats=plan.repeats, random_state=plan.seed)
                cuts = list(dealer.split(strata, strata))
        except ValueError as error:
            raise ImbcoreError(
                f"There are too few different rows for {plan.description}. Use fewer folds or more rows."
            ) from error
    for train, test in cuts:
        if len(strata) == len(rows):
            yield rows[train], rows[test]
        else:
            held = np.isin(units, test)
            yield rows[~held], rows[held]


def _require_enough(task: Task, y: Array, units: Array, plan: Validation) -> None:
    needed = 2 if plan.kind == "split" else plan.folds
    is_positive = y == task.positive_code
    for name, side in ((task.positive_name, is_positive), (task.negative_name, ~is_positive)):
        if (have := int(np.count_nonzero(np.bincount(units[side])))) < needed:
            noun = "group" if plan.kind == "group" else "row" if have == side.sum() else "different row"
            mend = f"Use {have} folds, or add" if have >= 2 else "Choose another target or positive class, or add"
            raise ImbcoreError(
                f"{name} has only {counted(have, noun)}, too few for {plan.description}. {mend} more rows of it."
            )
