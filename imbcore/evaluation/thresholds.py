"""A run at thresholds that were chosen without the rows that they are scored on."""

from dataclasses import dataclass

import numpy as np

from imbcore.data.splitters import INNER_FOLDS
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import score_all
from imbcore.evaluation.runs import Fold, Run, curve_of
from imbcore.evaluation.time_estimates import expected_seconds
from imbcore.metrics import Counts, Curve, macro_score
from imbcore.techniques.goals import Goal
from imbcore.values import Array


@dataclass(frozen=True)
class TunedThresholds:
    """For each of a run's folds: its own curve, the threshold chosen for it, and the counts there."""

    curves: tuple[Curve, ...]
    thresholds: Array
    counts: Counts


def tuning_folds(task: Task, run: Run) -> list[list[Fold]]:
    """For each fold, the scores that may choose its threshold: its repeat's other folds.

    One split has no others, and in time the others are the future, so there they come from inner folds.
    """
    others = [[o for o in run.folds if o.split.repeat == f.split.repeat and o is not f] for f in run.folds]
    if run.plan.kind != "time" and all(others):
        return others
    others = []
    work = [(fold.recipe, task.splitter.inner_folds(fold.split)) for fold in run.folds]
    for folds in score_all(task, work, INNER_FOLDS * expected_seconds(task, [run.recipe], run.plan)):
        if isinstance(folds, ImbcoreError):
            raise folds
        others.append(folds)
    return others


def tune_thresholds(task: Task, run: Run, goal: Goal) -> TunedThresholds:
    costs = goal.row_costs(task.splitter)
    curves = tuple(curve_of(task, [fold], costs) for fold in run.folds)
    rows = sum(len(it.split.test) for it in run.first_repeat) if run.odds_factor == 1 else run.curve.rows
    thresholds = [goal.threshold(curve_of(task, folds, costs), rows) for folds in tuning_folds(task, run)]
    counts = Counts.stacked([curve.at(threshold) for curve, threshold in zip(curves, thresholds, strict=True)])
    return TunedThresholds(curves, np.array(thresholds), counts)


def tune_class_shift(task: Task, run: Run, name: str) -> list[Array]:
    """For each fold, the factor on each class's scores that does best on a macro metric in the tuning folds.

    It is what a threshold is to two classes: the class shares to one power, where -1 undoes the imbalance.
    """
    shares, factors = task.counts / len(task.y), []
    candidates = [shares**-power for power in (0, 0.25, -0.25, 0.5, -0.5, 0.75, -0.75, 1, -1, 1.25)]
    for folds in tuning_folds(task, run):
        y, scores = task.y[np.concatenate([it.split.test for it in folds])], np.vstack([it.scores for it in folds])
        factors.append(candidates[int(np.argmax([macro_score(name, y, scores * it) for it in candidates]))])
    return factors
