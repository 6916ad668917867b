"""A run: one recipe's out-of-fold scores, from which every view is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from imbcore.data.splitters import Split
from imbcore.data.target import Classes
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.display import Result, list_notes
from imbcore.errors import ImbcoreError
from imbcore.metrics import Curve, counts_by_class
from imbcore.techniques.calibration import LearnedCalibration
from imbcore.techniques.pipeline import Balance, ImbalancedClassifier
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.resampling import SamplerStep
from imbcore.techniques.training_set import TrainingSet
from imbcore.values import Array, Label, read_only


@dataclass(frozen=True)
class Fold:
    """One split's held-out scores, a column a class. `recipe` is what was fitted, after any tuning."""

    split: Split
    recipe: Recipe
    scores: Array
    balance: Balance
    steps: tuple[SamplerStep, ...]
    dropped_words: bool
    remark: str | None  # the model's own
    learned_calibration: bool
    direction: int = 0  # as in `Curve`

    @classmethod
    def of(cls, recipe: Recipe, fitted: ImbalancedClassifier, training: TrainingSet) -> "Fold":
        layout, kept = fitted.encoder_.layout, fitted.dense_columns_
        return cls(
            training.split,
            recipe.at(recipe.tune, fitted.best_value_) if recipe.tune and fitted.best_value_ else recipe,
            read_only(fitted.score_coded(training.held_out()[0])),
            fitted.balance_,
            fitted.steps_,
            kept is not None and len(kept) < layout.first_word + layout.words,
            recipe.model_entry.remark(fitted.model_),
            isinstance(fitted.calibrator_, LearnedCalibration),
        )


def curve_of(task: "Task | Run", folds: Sequence[Fold], costs: Array | None = None) -> Curve:
    """The positive class against the rest, pooled over those folds."""
    rows = np.concatenate([fold.split.test for fold in folds])
    scores = np.concatenate([fold.scores[:, task.labels.positive] for fold in folds])
    actual, costs = task.y[rows] == task.labels.positive, None if costs is None else costs[rows]
    return Curve.of(scores, actual, costs, task.odds_factor, folds[0].direction)


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """A recipe's out-of-fold scores. `curve`, `metrics` and `confusion` pool the first repeat, so a row counts once.

    Attributes
    ----------
    recipe : Recipe
    plan : Validation
    folds : tuple of Fold
    curve : Curve
        The positive class against the rest, at every threshold.
    """

    recipe: Recipe
    plan: Validation
    labels: Classes
    y: Array
    table_rows: pd.Index
    folds: tuple[Fold, ...]
    odds_factor: float
    advised: Validation  # the task's own plan

    @classmethod
    def of(cls, task: Task, recipe: Recipe, plan: Validation, folds: Sequence[Fold]) -> "Run":
        return cls(recipe, plan, task.labels, task.y, task.frame.index, tuple(folds), task.odds_factor, task.validation)

    @cached_property
    def curve(self) -> Curve:  # It is three times the size of the scores, and a comparison has no use for it.
        return curve_of(self, self.first_repeat)

    def __repr__(self) -> str:
        return f"Run({self.recipe.label!r}, {self.plan.description}, roc_auc={self.curve.roc_auc:.3f})"

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.labels.labels

    @property
    def first_repeat(self) -> list[Fold]:
        return [fold for fold in self.folds if fold.split.repeat == 0]

    @property
    def scores(self) -> pd.DataFrame:
        """One line for each scored row and repeat. `row` is the row's position in the table, from 0."""
        rows = np.concatenate([fold.split.test for fold in self.folds])
        sizes = [len(fold.split.test) for fold in self.folds]
        columns = {
            "row": self.table_rows[rows],
            "repeat": np.repeat([fold.split.repeat for fold in self.folds], sizes),
            "fold": np.repeat([fold.split.fold for fold in self.folds], sizes),
            "actual": self.y[rows] == self.labels.positive,
            "score": self.curve.sign * np.concatenate([fold.scores[:, self.labels.positive] for fold in self.folds]),
        }
        return pd.DataFrame(columns).sort_values(["repeat", "row"], ignore_index=True)

    def metrics(self, threshold: float = 0.5, beta: float = 2.0) -> dict[str, float]:
        """Compute the four counts and every metric, flagging rows that score at least `threshold`.

        Parameters
        ----------
        threshold : float, default=0.5
        beta : float, default=2.0
            For "f_beta".

        Returns
        -------
        dict
            A metric that has no value is NaN.
        """
        if not np.isfinite(threshold):
            raise ImbcoreError("The threshold must be a number from 0 to 1.")
        return self.curve.summary(threshold, beta)

    def confusion(self) -> pd.DataFrame:
        """Actual classes (rows) against the highest-scoring class (columns)."""
        size = len(self.classes)
        cells = np.concatenate([self.y[f.split.test] * size + f.scores.argmax(axis=1) for f in self.first_repeat])
        return pd.DataFrame(np.bincount(cells, minlength=size**2).reshape(size, size), self.classes, self.classes)

    def per_class(self) -> pd.DataFrame:
        """Precision, recall and F1 of each class from `confusion`, then their macro average."""
        y = self.y[np.concatenate([fold.split.test for fold in self.first_repeat])]
        counts, actual = (
            counts_by_class(y, np.vstack([fold.scores for fold in self.first_repeat])),
            np.bincount(y, minlength=len(self.classes)),
        )
        names = ("precision", "recall", "f1")
        table = pd.DataFrame({"rows": actual} | {name: counts.metric(name) for name in names}, self.classes)
        macro = pd.DataFrame({"rows": actual.sum()} | {n: counts.score(n).mean() for n in names}, ["macro average"])
        return pd.concat([table, macro])

    @property
    def balance(self) -> Balance:
        """The mean over the training folds."""
        return Balance(*np.mean([list(vars(fold.balance).values()) for fold in self.folds], axis=0))

    @property
    def notes(self) -> list[str]:
        """What the reader must know to read this run rightly, in plain sentences."""
        return list_notes(self)
