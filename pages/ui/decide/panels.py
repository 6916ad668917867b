"""The Decide page's pieces: the goal, how sure the result is, where it fails, and the final test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import streamlit as st

from imbcore import Recipe, Task, compare
from imbcore.evaluation import decision as figures
from imbcore.evaluation.comparison import Comparison, repeat_if_few, with_baselines
from imbcore.evaluation.cross_validation import finished_run
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.deployment import final_curve
from imbcore.export.log import Event
from imbcore.figures.threshold_scale import threshold_text
from imbcore.metrics import METRICS, Counts
from imbcore.summaries.comparisons import describe_verdict
from imbcore.summaries.decisions import describe_look
from imbcore.techniques.goals import AIMS, GOAL_OPTIONS
from pages.ui import controls, jobs, links, navigation, server, state, widgets
from pages.ui.result_table import numbers, result_table
from pages.ui.text import aside, plain, say
from pages.ui.view import Source, View

VERDICT_SECONDS = 5
SETTINGS = {"recall": "floor", "precision": "floor", "top_k": "k", "top_share": "share", "f_beta": "beta"}


def goal_controls(task: Task) -> None:
    goal = state.view().goal
    aims = AIMS if goal.aim in AIMS else {goal.aim: f"Best F1 (compared on {METRICS[goal.aim].in_text})", **AIMS}
    widgets.menu("Goal", "goal.aim", goal.aim, aims, "What the threshold is for. The Compare page judges by it too.")
    controls.fields("goal", GOAL_OPTIONS, SETTINGS.get(goal.aim, ""))
    controls.prevalence_in_use(task)
    with st.expander("Costs", expanded=goal.aim == "cost"):
        controls.costs(task)


def follow_goal(decision: Decision) -> float:
    """The threshold to show: the goal's, unless another was chosen since the goal was set."""
    now = state.get()
    if now.view.threshold in (None, decision.threshold) or now.view.threshold_from == "goal":
        now.view = replace(now.view, threshold=decision.threshold, threshold_from="goal")
    return now.view.cut


def comparison_of(task: Task, recipe: Recipe) -> tuple[Callable[[], Comparison], float]:
    """How to judge the recipe among those that have finished on the Compare page, and how many seconds that takes."""
    plan, goal = state.view().plan, state.judged_by(task)
    key, last = state.get().workspace.compared or (None, None)
    if last and key == (task.token, plan, goal) and last.is_complete and recipe in last.outcomes:
        return lambda: last, 0
    plan = repeat_if_few(task, plan)
    recipes = dict.fromkeys([*(it for it in (last.finished if last else []) if finished_run(task, it, plan)), recipe])
    return partial(compare, task, recipes, plan, goal), jobs.seconds_left(task, with_baselines(recipes), plan)


def verdict(task: Task, recipe: Recipe) -> None:
    """Whether the technique is worth deploying, if that takes only a moment to find out."""
    judge, seconds = comparison_of(task, recipe)
    if seconds > (0 if server.workers.has_queue else VERDICT_SECONDS):
        st.page_link(
            navigation.page("compare"), label="Does the technique help? Compare", icon=":material/arrow_forward:"
        )
        return
    comparison = jobs.follow("Checking the technique", (task.token, recipe), lambda: [judge()])
    helps = comparison.is_worthwhile(recipe)
    said, action = st.columns([4, 1], vertical_alignment="center")
    (said.success if helps else said.warning)(plain(describe_verdict(comparison, recipe)), icon=":material/gavel:")
    if not helps:
        changes = {"recipe": recipe.baseline, "threshold": None}
        action.button("Use the baseline", on_click=state.update, args=(changes,), width="stretch")


def interval_table(counts: Counts, odds_factor: float) -> None:
    table = figures.intervals(counts, odds_factor).set_axis(["Metric", "Value", "95% from", "to"], axis=1)
    st.html(result_table(table[["Metric"]].join(table.iloc[:, 1:].apply(numbers)), "Metrics, with 95% intervals"))


def certainty(decision: Decision) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        interval_table(decision.honest, decision.curve.odds_factor)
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


def final_test(task: Task, decision: Decision, threshold: float) -> None:
    if task.final is None:
        st.markdown("No final test set was set aside. It is the one check that no choice of yours can have influenced.")
        st.page_link(navigation.page("data"), label="Set one aside on the Data page", icon=":material/arrow_forward:")
        return
    log, run = state.get().workspace.log, decision.run
    history, look = st.container(), current_look(task, threshold)
    about = "Every other recipe, goal or threshold counts as another look."
    if look is None and st.button(f"Open it at threshold {threshold}", type="primary", help=about):
        costs = decision.goal if decision.goal.aim == "cost" else None
        curve = jobs.result("Fitting on all the training rows", final_curve, task, run.recipe, run.plan, costs)
        counts = tuple(part.item() for part in vars(curve.at(threshold)).values())
        log.add(task, "look", describe_look(decision, threshold, curve), _settings(threshold), counts)
        st.rerun()  # so that the button goes
    history.markdown(plain(log.describe_final_test(task)))
    if look:
        say(look.text)
        interval_table(look.result, task.final_odds_factor)
    for other in log.looks(task):
        if other != look:
            aside(f"Another look: {other.text}")


def _settings(threshold: float) -> str:
    """All that a look's result depends on, as a link would hold it."""
    view = state.view()
    source = Source(choices=view.source.choices, sample=view.source.sample, options=view.source.options)
    return urlencode(links.encode(View(source, view.recipe, view.plan.once, view.goal, threshold=threshold)))


def current_look(task: Task, threshold: float) -> Event | None:
    return next((it for it in state.get().workspace.log.looks(task) if it.settings == _settings(threshold)), None)
