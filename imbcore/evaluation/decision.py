"""A threshold to deploy, with figures from rows that did not choose it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.display import Result
from imbcore.evaluation.cross_validation import evaluate
from imbcore.evaluation.runs import Run, curve_of
from imbcore.evaluation.splits import Plan, resolve_plan
from imbcore.evaluation.thresholds import tune_thresholds
from imbcore.metrics import METRICS, Counts, Curve, side_weights
from imbcore.techniques.goals import Goal
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array

WITH_INTERVALS = ("recall", "precision", "f1", "balanced_accuracy", "false_positive_rate", "mcc", "accuracy")


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Result):
    """A threshold for a goal, and what to expect from it.

    Attributes
    ----------
    threshold : float
        The best one on all the out-of-fold scores.
    honest : Counts
        The total over the folds, each at a threshold that was chosen without it.
    fold_thresholds : ndarray
        Those thresholds.
    curve : Curve
        The out-of-fold scores, with the goal's costs.
    """

    run: Run
    goal: Goal
    curve: Curve
    threshold: float
    fold_thresholds: Array
    honest: Counts

    def __repr__(self) -> str:
        return f"Decision({self.run.recipe.label!r}, aim={self.goal.aim!r}, threshold={self.threshold})"


def decide(task: Task, recipe: Recipe, goal: Goal, plan: Plan = None) -> Decision:
    """Choose the threshold that serves a goal best.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    goal : Goal
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``. Only its first repeat is used.

    Returns
    -------
    Decision
    """
    run = evaluate(task, recipe, resolve_plan(task, plan).once)

    def choose() -> Decision:
        first = replace(run, folds=tuple(run.first_repeat))
        curve, tuned = curve_of(task, first.folds, goal.row_costs(task.splitter)), tune_thresholds(task, first, goal)
        return Decision(run, goal, curve, goal.threshold(curve), tuned.thresholds, tuned.counts.total())

    return results.memo(task)(("decision", recipe, goal, run.plan), choose)


def intervals(counts: Counts, odds_factor: float = 1.0) -> pd.DataFrame:
    """Each metric with a 95% interval for the luck of which rows were scored.

    The four cells are drawn from their Jeffreys posterior, which still gives a width to a count of zero.
    Counts that were scaled by an `odds_factor` are only as sure as the rows behind them.
    """
    cells = np.array([counts.tp, counts.fp, counts.fn, counts.tn])
    weights = np.tile(side_weights(odds_factor), 2)[:, None]
    tp, fp, fn, tn = weights * np.random.default_rng(0).gamma(cells[:, None] / weights + 0.5, size=(4, 20_000))
    rows = []
    for name in WITH_INTERVALS:
        value = float(counts.metric(name))
        low, high = np.quantile(Counts(tp, fp, fn, tn, 0).metric(name), [0.025, 0.975])
        rows.append((METRICS[name].label, value, np.minimum(low, value), np.maximum(high, value)))
    return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])


def worst_errors(task: Task, run: Run, threshold: float, most: int = 20) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The misses that were furthest from being flagged, and the false alarms that were furthest from passing."""
    scores = run.scores.query("repeat == 0")
    scores = scores.assign(margin=run.curve.sign * (scores["score"] - threshold))
    misses = scores[scores["actual"] & (scores["margin"] < 0)].nsmallest(most, "margin")
    alarms = scores[~scores["actual"] & (scores["margin"] >= 0)].nlargest(most, "margin")

    def rows_of(found: pd.DataFrame) -> pd.DataFrame:
        theirs = task.frame.loc[found["row"]].rename(columns={it: f"{it} (table)" for it in ("row", "score")})
        return pd.concat([found[["row", "score"]].round(4).set_axis(theirs.index), theirs], axis=1)

    return rows_of(misses), rows_of(alarms)
