"""The Decide page's pieces: the goal, how sure the result is, where it fails, and the final test."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from imbcore import Task, final_curve
from imbcore.evaluation import decision as figures
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.goals import AIMS, GOAL_OPTIONS
from imbcore.evaluation.metrics import Counts, Curve
from imbcore.evaluation.stops import threshold_text
from imbcore.values import percent
from pages.ui import controls, jobs, journal, navigation, state
from pages.ui.text import aside, say

SETTINGS = {"recall": "floor", "precision": "floor", "top_k": "k", "top_share": "share", "f_beta": "beta"}


def goal_controls(task: Task) -> None:
    goal = state.view().goal
    state.control(
        st.selectbox,
        "Goal",
        "goal.aim",
        options=list(AIMS),
        format_func=AIMS.get,
        help="What the threshold is for.",
    )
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


def opened_curve(task: Task, decision: Decision, threshold: float) -> Curve | None:
    """The final test set's scores, if it has been opened for exactly this task, recipe and threshold."""
    if (task.token, decision.run.recipe, threshold) not in journal.of(task).looks or task.final is None:
        return None
    return jobs.result("Fitting on all the training rows", final_curve, task, decision.run.recipe, decision.run.plan)


def final_test(task: Task, decision: Decision, threshold: float) -> None:
    if task.final is None:
        st.markdown("No final test set was set aside. It is the one check that no choice of yours can have flattered.")
        st.page_link(navigation.page("data"), label="Set one aside on the Data page", icon=":material/arrow_forward:")
        return
    record = journal.of(task)
    say(record.final_test(task).history(task))
    if curve := opened_curve(task, decision, threshold):
        say(f"At threshold {threshold}, the model {figures.reading(curve.at(threshold), task)}.")
        interval_table(curve.at(threshold))
    else:
        look = (task.token, decision.run.recipe, threshold)
        st.button(
            f"Open it at threshold {threshold}",
            type="primary",
            on_click=record.looks.add,
            args=(look,),
            help="Every other recipe or threshold counts as another look.",
        )
