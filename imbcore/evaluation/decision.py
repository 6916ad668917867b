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
from imbcore.metrics import METRICS, Counts, Curve
from imbcore.techniques.goals import Goal
from imbcore.techniques.preprocessing import as_levels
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


def intervals(counts: Counts) -> pd.DataFrame:
    """Each metric with a 95% interval for the luck of which rows were scored.

    The four cells are drawn from their Jeffreys posterior, which still gives a width to a count of zero.
    """
    cells = np.array([counts.tp, counts.fp, counts.fn, counts.tn])
    tp, fp, fn, tn = np.random.default_rng(0).gamma(cells[:, None] + 0.5, size=(4, 20_000))
    rows = []
    for name in WITH_INTERVALS:
        value = float(counts.metric(name))
        low, high = np.quantile(Counts(tp, fp, fn, tn, 0).metric(name), [0.025, 0.975])
        rows.append((METRICS[name].label, value, np.minimum(low, value), np.maximum(high, value)))
    return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])


def at_prevalence(task: Task, run: Run, goal: Goal, threshold: float, prevalence: float) -> Counts:
    """The expected counts and cost in 10,000 rows with that share of positives, each class behaving as here."""
    costs, positive = goal.row_costs(task.splitter), task.y == task.positive_code
    misses, alarms = (curve_of(task, run.first_repeat, costs * side).at(threshold) for side in (positive, ~positive))
    up = 10_000 * prevalence / (misses.tp + misses.fn)
    down = 10_000 * (1 - prevalence) / (misses.fp + misses.tn)
    return Counts(
        up * misses.tp, down * misses.fp, up * misses.fn, down * misses.tn, up * misses.cost + down * alarms.cost
    )


def worst_errors(task: Task, run: Run, threshold: float, most: int = 20) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The misses with the lowest scores and the false alarms with the highest, indexed by row and score."""
    scores = run.scores.query("repeat == 0")
    misses = scores[scores["actual"] & (scores["score"] < threshold)].nsmallest(most, "score")
    alarms = scores[~scores["actual"] & (scores["score"] >= threshold)].nlargest(most, "score")

    def rows_of(found: pd.DataFrame) -> pd.DataFrame:
        return task.frame.loc[found["row"]].set_axis(pd.MultiIndex.from_frame(found[["row", "score"]].round(4)))

    return rows_of(misses), rows_of(alarms)


def by_category(task: Task, run: Run, threshold: float, column: str) -> pd.DataFrame:
    """Recall and precision within each level of a column, the largest level first."""
    scores = run.scores.query("repeat == 0")
    actual, flagged = scores["actual"].to_numpy(), scores["score"].to_numpy() >= threshold
    cells = {"tp": actual & flagged, "fp": ~actual & flagged, "fn": actual & ~flagged, "tn": ~actual & ~flagged}
    levels = as_levels(task.frame.loc[scores["row"], column]).to_numpy()
    sums = pd.DataFrame(cells).groupby(levels).sum()
    counts = Counts(sums["tp"], sums["fp"], sums["fn"], sums["tn"], 0)
    table = pd.DataFrame({"rows": counts.rows, "positives": counts.tp + counts.fn, "false alarms": counts.fp})
    table = table.assign(recall=counts.metric("recall"), precision=counts.metric("precision"))
    return table.sort_values("rows", ascending=False, kind="stable").rename_axis("level").reset_index()
