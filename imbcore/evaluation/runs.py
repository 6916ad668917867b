"""A run: one recipe's out-of-fold scores, from which every view is drawn."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.effort import expected_seconds
from imbcore.evaluation.fitting import Balance, Fitted, fit, held_out_scores, resampled
from imbcore.evaluation.folds import Split, Validation, inner_splits, splits
from imbcore.evaluation.goals import BEST_OF, Goal
from imbcore.evaluation.metrics import METRICS, OVER_ALL_THRESHOLDS, Counts, Curve
from imbcore.techniques.models import MODELS
from imbcore.techniques.recipe import TUNABLE, Recipe, check_fits
from imbcore.techniques.resampling import Step
from imbcore.values import Array, Label, listed, ratio_text
from imbcore.workers import in_parallel


@dataclass(frozen=True)
class Fold:
    """One split's held-out scores, a column a class. `recipe` is what was fitted, after any tuning."""

    split: Split
    recipe: Recipe
    scores: Array
    balance: Balance
    steps: tuple[Step, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, task: Task, recipe: Recipe, split: Split, fitted: Fitted) -> "Fold":
        return cls(split, recipe, held_out_scores(task, split, fitted), fitted.balance, fitted.steps, fitted.notes)


def curve_of(task: Task, folds: Sequence[Fold], costs: Array | None = None) -> Curve:
    """The positive class against the rest, pooled over those folds."""
    rows = np.concatenate([fold.split.test for fold in folds])
    scores = np.concatenate([fold.scores[:, task.positive_code] for fold in folds])
    return Curve.of(scores, task.y[rows] == task.positive_code, None if costs is None else costs[rows])


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """`curve`, `metrics` and `confusion` pool the first repeat, so that each scored row counts once."""

    recipe: Recipe
    plan: Validation
    classes: tuple[Label, ...]
    positive_code: int
    y: Array
    table_rows: pd.Index
    folds: tuple[Fold, ...]
    curve: Curve

    @classmethod
    def of(cls, task: Task, recipe: Recipe, plan: Validation, folds: Sequence[Fold]) -> "Run":
        curve = curve_of(task, [fold for fold in folds if fold.split.repeat == 0])
        return cls(recipe, plan, task.classes, task.positive_code, task.y, task.frame.index, tuple(folds), curve)

    def __repr__(self) -> str:
        return f"Run({self.recipe.label!r}, {self.plan.description}, roc_auc={self.curve.roc_auc:.3f})"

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
            "actual": self.y[rows] == self.positive_code,
            "score": np.concatenate([fold.scores[:, self.positive_code] for fold in self.folds]),
        }
        return pd.DataFrame(columns).sort_values(["repeat", "row"], ignore_index=True)

    def metrics(self, threshold: float = 0.5, beta: float = 2.0) -> dict[str, float]:
        """The four counts and every metric. One that has no value is NaN."""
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
        matrix = self.confusion().to_numpy()
        tp, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        counts = Counts(tp, called - tp, actual - tp, matrix.sum() - actual - called + tp, 0)
        names = ("precision", "recall", "f1")
        table = pd.DataFrame({"rows": actual} | {name: counts.metric(name) for name in names}, self.classes)
        macro = pd.DataFrame({"rows": actual.sum()} | {n: counts.score(n).mean() for n in names}, ["macro average"])
        return pd.concat([table, macro])

    @property
    def balance(self) -> Balance:
        """The mean over the training folds."""
        return Balance(*np.mean([list(vars(fold.balance).values()) for fold in self.folds], axis=0))

    def effective_ratio(self, sizes: Array) -> str:
        """Negative to positive, for one of the rows of `balance`."""
        return ratio_text(sizes.sum() - sizes[self.positive_code], sizes[self.positive_code])

    @property
    def notes(self) -> list[str]:
        """What the user should know to read this run rightly, in plain sentences."""
        recipe, model, balance = self.recipe, MODELS[self.recipe.model], self.balance
        # Of notes that differ only in their numbers, one fold's stands for all.
        notes = list({note[:40]: note for fold in self.folds for note in fold.notes}.values())
        if recipe.weights == "balanced" and np.ptp(balance.after) <= 0.02 * balance.after.max():
            notes.append("Balanced weights have no effect here: the training classes are already equal in size.")
        if recipe.tune:
            chosen = (f"{getattr(fold.recipe, recipe.tune) or 1:g}" for fold in self.first_repeat)
            notes.append(f"The {TUNABLE[recipe.tune]} chosen in each fold: {', '.join(chosen)}.")
        if model.majority_only and balance.after.sum() > balance.before.sum():
            notes.append(f"{model.label} learns from the majority class alone, so added rows only rescale its scores.")
        if not model.gives_probabilities and recipe.calibration in ("none", "prior"):
            notes.append(f"{model.label} gives scores that rank the rows, but are not probabilities.")
        return notes


def setting_values(task: Task, setting: str) -> list[float]:
    """A few values of a tunable setting, from doing nothing to full balance."""
    imbalance = max(task.counts.max() / task.counts[task.positive_code], 2)
    steps = np.geomspace(1, imbalance, 6)
    if setting == "ratio":
        return sorted({max(0.001, float(f"{step / imbalance:.2g}")) for step in steps[1:]})
    return sorted({1.0, 2.0} | {min(1000.0, float(f"{step:.2g}" if step > 10 else round(step))) for step in steps})


def fold_score(curve: Curve, counts: Counts, goal: Goal) -> float:
    """The goal's metric, from the counts if it needs a threshold and from the curve if not."""
    return float(getattr(curve, goal.aim) if goal.aim in OVER_ALL_THRESHOLDS else counts.score(goal.aim, goal.beta))


def settled(task: Task, recipe: Recipe, split: Split) -> Recipe:
    """A tuned recipe at the value that does best, at threshold 0.5, within the split's training rows."""
    if recipe.tune is None:
        return recipe
    if recipe.tune_for not in (usable := (*BEST_OF, *OVER_ALL_THRESHOLDS)):
        raise ImbcoreError(f'A setting cannot be tuned for "{recipe.tune_for}". Use {listed(usable, 20)}.')
    goal, inner, merits, errors = Goal(recipe.tune_for), inner_splits(task, split), {}, []
    for value in setting_values(task, recipe.tune):
        candidate = recipe.at(recipe.tune, value)
        try:
            curve = curve_of(task, scored(task, candidate, inner))
            merits[candidate] = METRICS[goal.aim].sign * fold_score(curve, curve.at(0.5), goal)
        except ImbcoreError as error:
            errors.append(error)
    if not merits:
        raise errors[0]
    return max(merits, key=merits.__getitem__)


@results
def scored(task: Task, recipe: Recipe, batch: tuple[Split, ...]) -> tuple[Fold, ...]:
    """Fit and score those splits. Recipes that would make the same fit share one."""
    if recipe.tune:
        return tuple(scored(task, settled(task, recipe, split), (split,))[0] for split in batch)
    if recipe.weights == "balanced" and recipe.calibration == "none" and len(batch) == 1:
        rows = resampled(task, batch[0], recipe.sampling)  # held, so that the fit finds them however large
        if not np.ptp(np.bincount(rows.y)):
            return scored(task, replace(recipe, weights=None), batch)
    return tuple(Fold.of(task, recipe, *pair) for pair in zip(batch, fit(task, recipe, batch), strict=True))


def _attempt(task: Task, recipe: Recipe, batch: tuple[Split, ...]) -> tuple[Fold, ...] | ImbcoreError:
    try:
        check_fits(recipe, task)
        return scored(task, recipe, batch)
    except ImbcoreError as error:
        return ImbcoreError(str(error))  # without the traceback, which holds the fold's matrices


def _batches(recipe: Recipe, cuts: Sequence[Split]) -> list[tuple[Split, ...]]:
    """A repeat's networks train as one stack; other models train a fold at a time."""
    return [tuple(batch) for _, batch in groupby(cuts, lambda cut: cut.repeat if recipe.model == "network" else cut)]


def score_all(
    task: Task, work: Sequence[tuple[Recipe, Sequence[Split]]], seconds: float
) -> Generator[list[Fold] | ImbcoreError, None, None]:
    """Each recipe's folds as they finish, or the first reason that one of them failed."""
    jobs = [[partial(_attempt, task, recipe, batch) for batch in _batches(recipe, cuts)] for recipe, cuts in work]
    with closing(in_parallel([job for its_jobs in jobs for job in its_jobs], seconds)) as finished:
        for its_jobs in jobs:
            batches = list(islice(finished, len(its_jobs)))
            errors = [batch for batch in batches if isinstance(batch, ImbcoreError)]
            yield errors[0] if errors else [f for batch in batches if isinstance(batch, tuple) for f in batch]


def finished_run(task: Task, recipe: Recipe, plan: Validation) -> Run | None:
    return results.find(task, ("run", recipe, plan))


def evaluate_all(task: Task, recipes: Sequence[Recipe], plan: Validation) -> Iterator[Run | ImbcoreError]:
    """Each recipe's run on the same folds, in order. A recipe that fails gives its error instead."""
    cuts = splits(task, plan)
    known = [finished_run(task, recipe, plan) for recipe in recipes]
    new = [recipe for recipe, run in zip(recipes, known, strict=True) if run is None]
    seconds = expected_seconds(task, new, plan)
    with closing(score_all(task, [(recipe, cuts) for recipe in new], seconds)) as fresh:
        for recipe, run in zip(recipes, known, strict=True):
            if run is not None:
                yield run
            elif isinstance(folds := next(fresh), ImbcoreError):
                yield folds
            else:
                yield results.keep(task, ("run", recipe, plan), Run.of(task, recipe, plan, folds))


def evaluate(task: Task, recipe: Recipe | None = None, plan: Validation | None = None) -> Run:
    """Score every row with a model that never saw it. Repeating a call on the same task costs nothing."""
    (run,) = evaluate_all(task, [recipe or Recipe()], plan or Validation())
    if isinstance(run, ImbcoreError):
        raise run
    return run
