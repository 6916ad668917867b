"""Which threshold should I deploy, and how do I take the work with me?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import decide
from imbcore.evaluation.subgroups import worst_subgroup
from imbcore.figures.curves import Series
from imbcore.figures.panel import SAME_ROWS, Panel, Preset
from imbcore.figures.style import recipe_colour
from imbcore.summaries.decisions import describe_caution, describe_costs, describe_headline, describe_subgroup
from pages.ui import controls, jobs, shell, state
from pages.ui.decide import exports, inspection, panels
from pages.ui.live_panel import live
from pages.ui.navigation import frame
from pages.ui.text import aside, plain

METRICS = ("recall", "precision", "f1", "f_beta", "accuracy", "balanced_accuracy", "false_positive_rate", "mcc")

task, view = shell.task(), state.view()
with frame().sidebar:
    panels.goal_controls(task)
    controls.recipe(task)
shell.describe(task)

jobs.run_of(task, view.recipe, view.plan.once)
decision = jobs.result("Choosing the threshold", decide, task, view.recipe, view.goal, view.plan)
state.record_tried(task, [view.recipe])
threshold = panels.follow_goal(decision)

headline, caution = describe_headline(decision), describe_caution(decision)
if threshold != decision.threshold:
    headline += f" The slider is at {threshold} instead, and so are the exports."
if worst := worst_subgroup(task, view.recipe, view.plan, threshold):
    headline += f" {describe_subgroup(worst, task.positive_name)}"
(st.warning if caution or threshold != decision.threshold else st.success)(plain(headline), icon=":material/flag:")

has_costs, is_probability = view.goal.has_costs, not decision.curve.direction
theoretical = view.goal.theoretical_threshold(task.splitter) if has_costs and is_probability else None
presets: list[Preset] = [("The goal's*", decision.threshold, SAME_ROWS)]
presets += [("Theoretical", float(f"{theoretical:.4g}"))] if theoretical is not None else []
panel = Panel(
    Series(view.recipe.technique, recipe_colour(view.recipe), decision.curve),
    None,
    task.positive_name,
    task.negative_name,
    ("cost",) * has_costs + METRICS,
    ("cost" if has_costs else "by_threshold", "gain", "lift"),
    beta=view.goal.beta,
    theoretical=theoretical,
    presets=(*presets, *[("0.5", 0.5)] * is_probability),
)
live.show(task, panel, threshold)
aside("The panel shows all the scored rows at one threshold." + f" In it, {describe_costs(view.goal)}." * has_costs)
verdict = None if view.recipe == view.recipe.baseline else st.container(key="verdict")

st.subheader("Download", anchor=False)
exports.buttons(task, decision, threshold)
views = {
    "How sure?": lambda _, decided, __: panels.certainty(decided),
    "Why?": inspection.why,
    "For whom?": inspection.for_whom,
    "Final test": panels.final_test,
    "The script": exports.show_script,
    "Score another file": exports.score_another_file,
}
if view.recipe.score_column:  # There is no model.
    views = {name: views[name] for name in ("How sure?", "For whom?", "Final test")}
for tab, show in zip(st.tabs(list(views), key="decide tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show(task, decision, threshold)
if verdict:
    with verdict:  # Last, since it may need fits of its own.
        panels.verdict(task, view.recipe)
