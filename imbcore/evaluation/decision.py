"""A threshold to deploy, with figures from rows that did not choose it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.evaluation.deployed import final_curve
from imbcore.evaluation.folds import Validation
from imbcore.evaluation.goals import Goal
from imbcore.evaluation.metrics import METRICS, Counts, Curve
from imbcore.evaluation.runs import Run, curve_of, evaluate
from imbcore.evaluation.tuned import tune
from imbcore.techniques.encoding import spelled
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array, class_rows, counted, percent

NEAR_ENOUGH = 0.02
WITH_INTERVALS = ("recall", "precision", "f1", "balanced_accuracy", "false_positive_rate", "mcc", "accuracy")


@dataclass(frozen=True, eq=False)
class Decision:
    """`threshold` is chosen on all of `curve`. `honest` totals each fold at a threshold chosen without it."""

    run: Run
    goal: Goal
    curve: Curve
    threshold: float
    fold_thresholds: Array
    honest: Counts

    @property
    def caution(self) -> str | None:
        """Why the goal is out of reach, or was missed on the rows that did not choose the threshold."""
        goal, costs = self.goal, self.curve.counts.cost
        if shortfall := goal.shortfall(self.curve):
            return shortfall
        if goal.aim in ("recall", "precision") and self.honest.score(goal.aim) < goal.floor - NEAR_ENOUGH:
            return f"That falls short of the {goal.aim} asked for: the threshold does not carry over well to new rows."
        if self.honest.metric("flagged_share") > (1 + NEAR_ENOUGH) * goal.capacity(self.curve.rows):
            return "That is more than can be reviewed: on new rows, a fixed threshold flags a varying number."
        if goal.aim == "cost" and self.honest.cost >= min(costs[0], costs[-1]):
            return (
                "So at these costs the model does no better than flagging "
                f"{'no one' if costs[0] < costs[-1] else 'everyone'}."
            )
        return None

    def result(self, task: Task, counts: Counts, curve: Curve) -> str:
        """What those counts from that curve mean for the goal, as the rest of a sentence."""
        text, costs = reading(counts, task), curve.counts.cost
        if self.goal.aim == "cost":
            return (
                f"{text}. That costs {counts.cost:,.0f}, against {costs[0]:,.0f} for flagging no one and "
                f"{costs[-1]:,.0f} for flagging everyone"
            )
        if self.goal.aim in ("top_k", "top_share"):
            return f"{text}. That is {counts.flagged:,} of {counted(counts.rows, 'row')} to review"
        return text

    def headline(self, task: Task) -> str:
        action = f"use threshold {self.threshold}" if self.curve.at(self.threshold).flagged else "flag no one"
        return (
            f"For {self.goal.description}, {action}. On rows that had no part in choosing the threshold, "
            f"{self.run.recipe.label} {self.result(task, self.honest, self.curve)}. {self.caution or ''}"
        ).strip()


@results
def decide(task: Task, recipe: Recipe, goal: Goal, plan: Validation = Validation()) -> Decision:
    run = evaluate(task, recipe, plan.once)
    curve, tuned = curve_of(task, run.folds, goal.row_costs(task)), tune(task, run, goal)
    return Decision(run, goal, curve, goal.threshold(curve), tuned.thresholds, tuned.counts.total())


@dataclass(frozen=True)
class Look:
    """One opening of the final test set."""

    counts: Counts
    sentence: str


def look_at_final(task: Task, decision: Decision, threshold: float) -> Look:
    recipe, goal = decision.run.recipe, decision.goal
    curve = final_curve(task, recipe, decision.run.plan, goal if goal.aim == "cost" else None)
    counts = curve.at(threshold)
    return Look(counts, f"At threshold {threshold}, {recipe.label} {decision.result(task, counts, curve)}.")


def reading(counts: Counts, task: Task) -> str:
    """What those counts mean, as the rest of a sentence."""
    return (
        f"finds {counts.tp:,} of {class_rows(counts.tp + counts.fn, task.positive_name)} (recall "
        f"{percent(counts.metric('recall'))}), with {counted(counts.fp, 'false alarm')} (precision "
        f"{percent(counts.metric('precision'))})"
    )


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
    costs, positive = goal.row_costs(task), task.y == task.positive_code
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
    levels = spelled(task.frame.loc[scores["row"], column]).to_numpy()
    sums = pd.DataFrame(cells).groupby(levels).sum()
    counts = Counts(sums["tp"], sums["fp"], sums["fn"], sums["tn"], 0)
    table = pd.DataFrame({"rows": counts.rows, "positives": counts.tp + counts.fn, "false alarms": counts.fp})
    table = table.assign(recall=counts.metric("recall"), precision=counts.metric("precision"))
    return table.sort_values("rows", ascending=False, kind="stable").rename_axis("level").reset_index()
