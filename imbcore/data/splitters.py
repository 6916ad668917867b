"""Splitting labelled rows so that classes stay in proportion, and related rows on one side."""

import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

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

from imbcore.data.labels import find_column, merge_spellings
from imbcore.data.target import Classes
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.values import Array, read_only
from imbcore.wording import counted

INNER_FOLDS = 3
MOST_BALANCED_GROUPS = 1000  # scikit-learn's greedy balancing is slow past this, and no longer needed


def join_blocks(first: Array, second: Array) -> Array:
    """One numbering in which rows are together if either of these has them together."""
    second = second + first.max() + 1
    links = sparse.coo_matrix((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][first]


@dataclass(frozen=True, repr=False)
class Split:
    """`train` and `test` are positions in the rows. `key` identifies the split among those of the same rows."""

    key: Hashable
    plan: Validation = field(compare=False)
    train: Array = field(compare=False)
    test: Array = field(compare=False)
    repeat: int = field(default=0, compare=False)
    fold: int = field(default=0, compare=False)
    for_new_rows: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        read_only(self.train), read_only(self.test)

    def __repr__(self) -> str:
        return (
            f"Split(repeat={self.repeat}, fold={self.fold}, train={len(self.train)} rows, test={len(self.test)} rows)"
        )


@dataclass(frozen=True, eq=False)
class Splitter:
    """Labelled rows, ready to split. Rows with the same number in `copies` are copies of each other."""

    frame: pd.DataFrame
    y: Array
    classes: Classes
    copies: Array | None

    def split(self, plan: Validation) -> tuple[Split, ...]:
        """Every repeat's folds, in order. A repeat ends where a row would be scored a second time."""
        rows, made, once = np.arange(len(self.y)), [], plan.once
        pairs = [self._without_copies(*pair) for pair in plan.given.pairs] if plan.given else self._pairs(rows, plan)
        repeat, fold, scored = 0, 0, np.zeros(len(rows), dtype=bool)
        for train, test in pairs:
            if not self._is_usable(train, test):
                raise ImbcoreError(
                    f"With {plan.description}, one fold has nothing to score, or only one class to learn from. Use "
                    "fewer folds, a column with more different values, or stratified folds."
                )
            if scored[test].any():
                repeat, fold, scored[:] = repeat + 1, 0, False
            kept = train if plan.train_share == 1 else self._thin(train, plan)
            made.append(Split((once, repeat, fold), plan, kept, test, repeat, fold))
            fold, scored[test] = fold + 1, True
        if not self.has_both_sides(np.concatenate([split.test for split in made if split.repeat == 0])):
            raise ImbcoreError(
                f"The held-out rows do not include both {self.classes.positive_name} and "
                f"{self.classes.negative_name}. Hold out more rows, or use stratified folds."
            )
        return tuple(made)

    def whole(self, plan: Validation) -> Split:
        """Train on every row, in order to score new ones."""
        return Split(("all", plan.once), plan, np.arange(len(self.y)), np.arange(0), for_new_rows=True)

    def inner_folds(self, split: Split) -> tuple[Split, ...]:
        """Folds within a split's training rows, for choices that must not see its test rows."""
        kind = "folds" if split.plan.kind == "split" else split.plan.kind
        plan, pairs = replace(split.plan, kind=kind, folds=INNER_FOLDS, repeats=1), []
        self._column(plan)
        # Tied times can leave an inner period empty, and the others serve as well.
        with suppress(ImbcoreError):
            pairs = [pair for pair in self._pairs(split.train, plan) if self._is_usable(*pair)]
        if not pairs:
            raise ImbcoreError(
                f"To tune a threshold or a setting, or to calibrate, each training fold is split into {INNER_FOLDS} "
                f"again. With {split.plan.description}, one has too few rows of {self.classes.positive_name}, groups "
                "or different times for that. Use stratified folds, another column, or more rows."
            )
        return tuple(Split((split.key, fold), plan, *pair, fold=fold) for fold, pair in enumerate(pairs))

    def hold_out(self, split: Split, share: float = 0.2) -> Split:
        """A split's training rows, with a share held out in the way that its plan holds rows out."""
        plan = replace(split.plan.once, test_share=share, folds=max(2, round(1 / share)))
        if plan.kind == "time":
            train, test = next(self._by_time(split.train, plan, share))
        else:
            train, test = next(self._pairs(split.train, plan if plan.kind == "group" else replace(plan, kind="split")))
        if not self._is_usable(train, test):
            raise ImbcoreError(
                f"Holding back {share:.0%} of the rows leaves none to score, or only one class to learn from. Use "
                "stratified folds, or a group or time column with more different values."
            )
        return replace(split, key=(split.key, "held", share), train=train, test=test)

    def has_both_sides(self, rows: Array) -> bool:
        return 0 < int((self.y[rows] == self.classes.positive).sum()) < len(rows)

    def _is_usable(self, train: Array, test: Array) -> bool:
        return len(test) > 0 and self.has_both_sides(train)

    def _thin(self, train: Array, plan: Validation) -> Array:
        shuffled = np.random.default_rng(plan.seed).permutation(train)
        by_class = (shuffled[self.y[shuffled] == label] for label in np.unique(self.y))
        return np.sort(np.concatenate([rows[: max(2, round(plan.train_share * len(rows)))] for rows in by_class]))

    def _without_copies(self, train: Array, test: Array) -> tuple[Array, Array]:
        """A copy of a test row never trains."""
        return (train if self.copies is None else train[~np.isin(self.copies[train], self.copies[test])]), test

    def _column(self, plan: Validation) -> pd.Series:
        """The groups or the times. A plan with no column follows the order of the rows."""
        if plan.column is None:
            return pd.Series(np.arange(len(self.y)))
        return self.frame[find_column(self.frame, plan.column)]

    def _pairs(self, rows: Array, plan: Validation) -> Iterator[tuple[Array, Array]]:
        if plan.kind != "time":
            return self._stratified(rows, plan)
        periods = list(self._by_time(rows, plan))
        # A period whose past holds only one class can only train.
        return iter([pair for pair in periods if self._is_usable(*pair)] or periods)

    def _by_time(self, rows: Array, plan: Validation, share: float = 0) -> Iterator[tuple[Array, Array]]:
        values = self._column(plan).iloc[rows]
        if values.dtype.kind not in "Miuf" or values.count() <= plan.folds:
            raise ImbcoreError(
                f'Validation by time needs dates or numbers in "{plan.column}", in more than {plan.folds} rows. Choose '
                "another column, set its kind to date, or use fewer folds."
            )
        order = np.argsort(values.to_numpy(), kind="stable")[: values.count()]  # Gaps sort last, and have no place.
        times, rows = values.to_numpy()[order], rows[order]
        starts = (
            [round((1 - share) * len(rows))] if share else [it[0] for _, it in TimeSeriesSplit(plan.folds).split(rows)]
        )
        # Rows of one moment stay together.
        for start, end in pairwise([*np.searchsorted(times, times[starts]), len(rows)]):
            yield self._without_copies(rows[:start], rows[start:end])

    def groups(self, rows: Array, plan: Validation) -> Array:
        """A number for each row; rows with the same number must share a fold."""
        groups = np.arange(len(rows)) if self.copies is None else self.copies[rows]
        if plan.kind == "group":
            keys, _ = merge_spellings(self._column(plan).iloc[rows])
            groups = join_blocks(groups, np.where(keys < 0, keys.max() + 1 + np.arange(len(rows)), keys))
        return pd.factorize(groups)[0]

    def _stratified(self, rows: Array, plan: Validation) -> Iterator[tuple[Array, Array]]:
        y, groups = self.y[rows], self.groups(rows, plan)
        # A group with several classes is stratified by its rarest class.
        rarest_last = np.argsort(-np.bincount(self.y)[y], kind="stable")
        strata = np.empty(groups.max() + 1, dtype=int)
        strata[groups[rarest_last]] = y[rarest_last]
        self._require_enough(y, groups, plan)

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # A finding says so already.
            try:
                if plan.kind == "group" and len(strata) <= MOST_BALANCED_GROUPS:
                    seeds = range(plan.seed, plan.seed + plan.repeats)
                    each = (StratifiedGroupKFold(plan.folds, shuffle=True, random_state=seed) for seed in seeds)
                    pairs = [(groups[a], groups[b]) for cv in each for a, b in cv.split(y, y, groups)]
                elif plan.kind == "split":
                    sizes = np.bincount(strata)
                    strata = np.where(sizes[strata] < 2, sizes.argmax(), strata)
                    cv = StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
                    pairs = list(cv.split(strata, strata))
                else:
                    cv = RepeatedStratifiedKFold(n_splits=plan.folds, n_repeats=plan.repeats, random_state=plan.seed)
                    pairs = list(cv.split(strata, strata))
            except ValueError as error:
                raise ImbcoreError(
                    f"There are too few different rows for {plan.description}. Use fewer folds or more rows."
                ) from error
        for train, test in pairs:
            if len(strata) == len(rows):
                yield rows[train], rows[test]
            else:
                held = np.isin(groups, test)
                yield rows[~held], rows[held]

    def _require_enough(self, y: Array, groups: Array, plan: Validation) -> None:
        needed, is_positive = 2 if plan.kind == "split" else plan.folds, y == self.classes.positive
        for name, side in ((self.classes.positive_name, is_positive), (self.classes.negative_name, ~is_positive)):
            if (have := int(np.count_nonzero(np.bincount(groups[side])))) < needed:
                noun = "group" if plan.kind == "group" else "row" if have == side.sum() else "different row"
                advice = f"Use {have} folds, or add" if have >= 2 else "Choose another target or positive class, or add"
                raise ImbcoreError(
                    f"{name} has only {counted(have, noun)}, too few for {plan.description}. {advice} more rows of it."
                )
