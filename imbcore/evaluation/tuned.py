"""A run at thresholds that were chosen without the rows that they are scored on."""

from dataclasses import dataclass

import numpy as np

from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.effort import expected_seconds
from imbcore.evaluation.folds import INNER_FOLDS, inner_splits
from imbcore.evaluation.goals import Goal
from imbcore.evaluation.metrics import Counts, Curve
from imbcore.evaluation.runs import Fold, Run, curve_of, score_all
from imbcore.values import Array


@dataclass(frozen=True)
class Tuned:
    """For each of a run's folds: its own curve, the threshold chosen for it, and the counts there."""

    curves: tuple[Curve, ...]
    thresholds: Array
    counts: Counts


def tuning_folds(task: Task, run: Run) -> list[list[Fold]]:
    """For each fold, the scores that may choose its threshold: its repeat's other folds.

    One split has no others, and in time the others are the future, so there they come from inner folds.
    """
    if run.plan.kind in ("folds", "group"):
        return [[o for o in run.folds if o.split.repeat == f.split.repeat and o is not f] for f in run.folds]
    others = []
    work = [(fold.recipe, inner_splits(task, fold.split)) for fold in run.folds]
    for folds in score_all(task, work, INNER_FOLDS * expected_seconds(task, [run.recipe], run.plan)):
        if isinstance(folds, ImbcoreError):
            raise folds
        others.append(folds)
    return others


def tune(task: Task, run: Run, goal: Goal) -> Tuned:
    costs = goal.row_costs(task)
    curves = tuple(curve_of(task, [fold], costs) for fold in run.folds)
    thresholds = [goal.threshold(curve_of(task, folds, costs), run.curve.rows) for folds in tuning_folds(task, run)]
    counts = Counts.stacked([curve.at(threshold) for curve, threshold in zip(curves, thresholds, strict=True)])
    return Tuned(curves, np.array(thresholds), counts)
