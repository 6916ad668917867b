"""Sentences on a goal, its threshold and the final test."""

import pandas as pd

from imbcore.display import describe, tabulate
from imbcore.evaluation.decision import Decision, intervals
from imbcore.evaluation.subgroups import Subgroup
from imbcore.metrics import METRICS, Counts, Curve, side_weights
from imbcore.techniques.goals import AIMS, Goal
from imbcore.wording import amount, class_rows, counted, listed, percent

NEAR_ENOUGH = 0.02


def describe_costs(goal: Goal) -> str:
    miss = f'its "{goal.miss_column}"' if goal.miss_column else f"{amount(goal.miss)}"
    alarm = f'its "{goal.alarm_column}"' if goal.alarm_column else f"{amount(goal.alarm)}"
    return f"a miss costs {miss} and a false alarm costs {alarm}"


def describe_goal(goal: Goal) -> str:
    if goal.aim == "cost":
        return f"the lowest cost, where {describe_costs(goal)}"
    if goal.aim in ("recall", "precision"):
        return f"a {goal.aim} of at least {percent(goal.floor)}"
    if goal.aim in ("top_k", "top_share"):
        return f"reviewing at most {f'{goal.k:,}' if goal.aim == 'top_k' else percent(goal.share)} of the rows"
    if goal.aim not in AIMS:
        return f"the best F1 (no single threshold sets {METRICS[goal.aim].in_text})"
    return f"the best {METRICS[goal.aim].in_text}" + f" (beta {goal.beta:g})" * (goal.aim == "f_beta")


def describe_shortfall(goal: Goal, curve: Curve) -> str | None:
    """How close one can get, where the goal cannot be reached."""
    counts = curve.at(goal.threshold(curve))
    if goal.aim == "precision" and (best := counts.score("precision")) < goal.floor - 1e-12:
        return (
            f"No threshold reaches a precision of {percent(goal.floor)}. The closest is {percent(best)}, "
            f"which finds {counts.tp:,} of {curve.positives:,}."
        )
    if goal.aim in ("top_k", "top_share") and not counts.flagged:
        return (
            f"The fewest rows that a threshold can flag is {curve.counts.flagged[1]:,}, which is more than "
            "can be reviewed. Raise the capacity, or use a model with finer scores."
        )
    return None


def describe_caution(decision: Decision) -> str | None:
    """Why the goal is out of reach, or was missed on the rows that did not choose the threshold."""
    goal, costs, expected = decision.goal, decision.curve.counts.cost, decision.honest
    if shortfall := describe_shortfall(goal, decision.curve):
        return shortfall
    if goal.aim in ("recall", "precision") and expected.score(goal.aim) < goal.floor - NEAR_ENOUGH:
        return f"That falls short of the {goal.aim} asked for: the threshold does not carry over well to new rows."
    if expected.metric("flagged_share") > (1 + NEAR_ENOUGH) * goal.capacity(decision.curve.rows):
        return "That is more than can be reviewed: on new rows, a fixed threshold flags a varying number."
    if goal.aim == "cost" and expected.cost >= min(costs[0], costs[-1]):
        rule = "no one" if costs[0] < costs[-1] else "everyone"
        return f"So at these costs the model does no better than flagging {rule}."
    return None


def describe_counts(decision: Decision, counts: Counts, curve: Curve) -> str:
    """What those counts from that curve mean for the goal, as the rest of a sentence."""
    text = (
        f"finds {counts.tp:,} of {class_rows(counts.tp + counts.fn, decision.run.labels.positive_name)} (recall "
        f"{percent(counts.metric('recall'))}), with {counted(counts.fp, 'false alarm')} (precision "
        f"{percent(counts.metric('precision'))})"
    )
    if decision.goal.aim == "cost":
        return (
            f"{text}. That costs {amount(counts.cost)}, against {amount(curve.counts.cost[0])} for flagging no one and "
            f"{amount(curve.counts.cost[-1])} for flagging everyone"
        )
    if decision.goal.aim in ("top_k", "top_share"):
        return f"{text}. That is {counts.flagged:,} of {counted(counts.rows, 'row')} to review"
    return text


def describe_scaling(odds_factor: float) -> str:
    side = "negative" if odds_factor < 1 else "positive"
    return f"each {side} row counts {max(side_weights(odds_factor)):,.1f} times"


def describe_prevalence(curve: Curve) -> str:
    if curve.odds_factor == 1:
        return ""
    return f"At the prevalence in use, {percent(curve.prevalence)}, {describe_scaling(curve.odds_factor)}."


def _action(decision: Decision) -> str:
    action = f"use threshold {str(decision.threshold).removesuffix('.0')}" + ", and flag that value or less" * (
        decision.curve.direction < 0
    )
    is_idle = not decision.curve.at(decision.threshold).flagged
    return f"For {describe_goal(decision.goal)}, {'flag no one' if is_idle else action}."


@describe.register
def describe_decision(decision: Decision) -> str:
    return (
        f"{_action(decision)} On rows that had no part in choosing the threshold, "
        f"{decision.run.recipe.label} {describe_counts(decision, decision.honest, decision.curve)}. "
        f"{describe_caution(decision) or ''} {describe_prevalence(decision.curve)}"
    ).strip()


def describe_headline(decision: Decision) -> str:
    """The decision in rates, which leaves the counts to the panel under it."""
    honest, costs = decision.honest, decision.curve.counts.cost
    said = (
        f"{_action(decision)} On new rows, expect a recall of {percent(honest.metric('recall'))} and a precision of "
        f"{percent(honest.metric('precision'))} from {decision.run.recipe.label}."
    )
    if decision.goal.aim == "cost":
        said += (
            f" As many rows as below would cost {amount(honest.cost)}, against {amount(costs[0])} for flagging no one "
            f"and {amount(costs[-1])} for flagging everyone."
        )
    return f"{said} {describe_caution(decision) or ''}".strip()


def describe_subgroup(worst: Subgroup, positive: str) -> str:
    return (
        f'Weakest subgroup: where "{worst.column}" is {worst.group}, it finds {worst.found:,} of '
        f"{class_rows(worst.positives, positive)} (recall {percent(worst.found / worst.positives)}). That is unlikely "
        f"to be chance, allowing for the {worst.searched:,} subgroups searched."
    )


def describe_importance(table: pd.DataFrame) -> str:
    if (real := table[table["low"] > 0]).empty:
        return "No single column detectably matters to the model."
    return f"The model relies most on {listed(real['column'][:3])}. Columns that detectably matter: {len(real)}."


tabulate.register(Decision, lambda decision: intervals(decision.honest, decision.curve.odds_factor).set_index("metric"))


def describe_at_threshold(decision: Decision, threshold: float) -> str:
    run, counts = decision.run, describe_counts(decision, decision.curve.at(threshold), decision.curve)
    return (
        f"Pooled over {run.plan.description}, {run.recipe.label} has a ROC AUC of {run.curve.roc_auc:.3f}. At "
        f"threshold {threshold}, which was chosen on those same scores, it {counts}."
    )


def describe_look(decision: Decision, threshold: float, final: Curve) -> str:
    """One opening of the final test set."""
    found = describe_counts(decision, final.at(threshold), final)
    return f"At threshold {threshold}, {decision.run.recipe.label} {found}."
