"""The Decide page's pieces: the goal, how sure the result is, where it fails, and the final test."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from imbcore import Goal, Recipe, Task, Validation, compare
from imbcore.evaluation import decision as figures
from imbcore.evaluation.comparison import repeat_if_few, with_baselines
from imbcore.evaluation.decision import Decision
from imbcore.figures.threshold_scale import threshold_text
from imbcore.metrics import Counts
from imbcore.summaries.comparisons import describe_verdict
from imbcore.summaries.decisions import describe_final_test, describe_look
from imbcore.techniques.goals import AIMS, COMPARABLE, GOAL_OPTIONS
from imbcore.wording import percent
from pages.ui import controls, jobs, journal, navigation, state
from pages.ui.text import aside, plain, say

VERDICT_SECONDS = 5
SETTINGS = {"recall": "floor", "precision": "floor", "top_k": "k", "top_share": "share", "f_beta": "beta"}


def goal_controls(task: Task) -> None:
    goal = state.view().goal
    state.menu("Goal", "goal.aim", goal.aim, AIMS, "What the threshold is for.")
    controls.fields("goal", GOAL_OPTIONS, SETTINGS.get(goal.aim, ""))
    with st.expander("Costs", expanded=goal.aim == "cost"):
        controls.costs(task)


def follow_goal(decision: Decision) -> float:
    """The threshold to show: the goal's, unless the visitor has chosen another since setting the goal."""
    goal, threshold = st.session_state.get("goal followed", (decision.goal, None))
    if state.view().threshold in (None, threshold) or goal != decision.goal:
        st.session_state["view"] = replace(state.view(), threshold=decision.threshold)
    st.session_state["goal followed"] = (decision.goal, decision.threshold)
    return state.view().cut


def comparison_of(task: Task, recipe: Recipe) -> tuple[list[Recipe], Validation, Goal]:
    """What `compare` needs to judge the recipe among those last shown on the Compare page."""
    view, others = state.view(), journal.of(task).compared.get(task.token, ())
    goal = view.goal if view.goal.aim in COMPARABLE else view.judged_by
    return list(dict.fromkeys([*others, recipe])), repeat_if_few(task, view.plan), goal


def verdict(task: Task, recipe: Recipe) -> None:
    """Whether the remedy is worth deploying, if that takes only a moment to find out."""
    recipes, plan, goal = comparison_of(task, recipe)
    if jobs.seconds_left(task, with_baselines(recipes), plan) > VERDICT_SECONDS:
        st.page_link(navigation.page("compare"), label="Does the remedy help? Compare", icon=":material/arrow_forward:")
        return
    comparison = jobs.result("Checking the remedy", compare, task, tuple(recipes), plan, goal)
    helps = comparison.verdicts[recipe] == "better"
    said, action = st.columns([4, 1], vertical_alignment="center")
    (said.success if helps else said.warning)(plain(describe_verdict(comparison, recipe)), icon=":material/gavel:")
    if not helps:
        changes = {"recipe": recipe.baseline, "threshold": None}
        action.button("Use the untouched model", on_click=state.update, args=(changes,), width="stretch")


def interval_table(counts: Counts) -> None:
    table = figures.intervals(counts).set_axis(["Metric", "Value", "95% from", "to"], axis=1)
    st.dataframe(
        table,
        hide_index=True,
        placeholder="undefined",
        column_config={name: st.column_config.NumberColumn(format="%.3f") for name in table.columns[1:]},
    )


def certainty(decision: Decision) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        interval_table(decision.honest)
    with right:
        say(
            "Each fold was scored at a threshold chosen without it, so these figures are what to expect from "
            "choosing by this goal."
        )
        say(
            f"The thresholds chosen were {', '.join(map(threshold_text, sorted(decision.fold_thresholds)))}. The "
            "further apart they lie, the less the exact value matters, or the less this table can tell."
        )
        aside("The intervals cover the luck of which rows were scored, not of which were trained on.")


def other_prevalence(task: Task, decision: Decision, threshold: float) -> None:
    here = decision.curve.prevalence
    about = "The share of positives where the model will be used."
    there = (
        st.number_input(
            "Real prevalence (%)",
            0.001,
            99.0,
            max(0.001, float(f"{100 * here / 3:.2g}")),
            0.1,
            "%g",
            width=220,
            help=about,
        )
        / 100
    )
    rows = {}
    for name, prevalence in ((f"This table ({percent(here)})", here), (f"In use ({percent(there)})", there)):
        counts = figures.at_prevalence(task, decision.run, decision.goal, threshold, prevalence)
        rows[name] = {
            "Recall": percent(counts.metric("recall")),
            "Precision": percent(counts.metric("precision")),
            "Alerts in 10,000 rows": f"{counts.flagged:,.0f}",
            "Cost of 10,000 rows": f"{counts.cost:,.0f}",
        }
    st.dataframe(pd.DataFrame(rows).T)
    before, after = (row["Precision"] for row in rows.values())
    say(
        f"At the same threshold recall stays as it is, and precision goes from {before} to {after}. This assumes that "
        "each class looks the same in use as here."
    )


def failures(task: Task, decision: Decision, threshold: float) -> None:
    if categories := task.columns_of("category"):
        column = st.selectbox(
            "Recall and precision by", categories, width=280, help="A level with few positives gives a noisy recall."
        )
        shares = {
            name: st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
            for name in ("recall", "precision")
        }
        st.dataframe(
            figures.by_category(task, decision.run, threshold, column),
            hide_index=True,
            column_config=shares,
            placeholder="undefined",
        )
    titles = (
        "The worst misses: positives with the lowest scores",
        "The worst false alarms: negatives with the highest scores",
    )
    for title, rows in zip(titles, figures.worst_errors(task, decision.run, threshold), strict=True):
        st.markdown(f"**{title}**")
        st.dataframe(rows, height=220)


def final_test(task: Task, decision: Decision, threshold: float) -> None:
    if task.final is None:
        st.markdown("No final test set was set aside. It is the one check that no choice of yours can have flattered.")
        st.page_link(navigation.page("data"), label="Set one aside on the Data page", icon=":material/arrow_forward:")
        return
    record, history = journal.of(task), st.container()
    if record.final_test(task, decision, threshold).current is None:
        about = "Every other recipe, goal or threshold counts as another look."
        if st.button(f"Open it at threshold {threshold}", type="primary", help=about):
            jobs.result("Fitting on all the training rows", record.look, task, decision, threshold)
            st.rerun()  # so that the report's button knows of it
    final = record.final_test(task, decision, threshold)
    history.markdown(plain(describe_final_test(task, final)))
    if final.current:
        say(describe_look(final.current))
        interval_table(final.current.counts)
    for look in final.looks:
        if look is not final.current:
            aside(f"Another look: {describe_look(look)}")
