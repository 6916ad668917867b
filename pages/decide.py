"""Which threshold should I deploy, and how do I take the work with me?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import decide
from imbcore.figures.curves import Series
from imbcore.figures.panel import SAME_ROWS, Panel
from imbcore.figures.style import recipe_colour
from imbcore.summaries.decisions import describe_caution, describe_costs, describe_decision
from pages.ui import controls, jobs, shell, state
from pages.ui.decide import exports, panels
from pages.ui.live_panel import live
from pages.ui.navigation import frame
from pages.ui.text import aside, plain

METRICS = ("cost", "recall", "precision", "f1", "f_beta", "accuracy", "balanced_accuracy", "false_positive_rate", "mcc")

task, view = shell.task(), state.view()
with frame().sidebar:
    panels.goal_controls(task)
    controls.recipe(task)
shell.describe(task)

jobs.run_of(task, view.recipe, view.plan.once)
decision = jobs.result("Choosing the threshold", decide, task, view.recipe, view.goal, view.plan)
state.record_tried(task, [view.recipe])
threshold = panels.follow_goal(decision)

headline = describe_decision(decision)
if threshold != decision.threshold:
    headline += f" The slider is at {threshold} instead, and so are the exports."
(st.warning if describe_caution(decision) or threshold != decision.threshold else st.success)(
    plain(headline), icon=":material/flag:"
)

theoretical = view.goal.theoretical_threshold(task.splitter)
panel = Panel(
    Series(view.recipe.technique, recipe_colour(view.recipe), decision.curve),
    None,
    task.positive_name,
    task.negative_name,
    METRICS,
    ("cost", "gain", "lift"),
    beta=view.goal.beta,
    theoretical=theoretical,
    presets=(
        ("The goal's*", decision.threshold, SAME_ROWS),
        ("Theoretical", float(f"{theoretical:.4g}")),
        ("0.5", 0.5),
    ),
)
live.show(task, panel, threshold)
aside(f"The panel shows all the scored rows at one threshold. In it, {describe_costs(view.goal)}.")
verdict = None if view.recipe == view.recipe.baseline else st.container(key="verdict")

st.subheader("Take it away", anchor=False)
exports.buttons(task, decision, threshold)
views = {
    "How sure?": lambda _, decided, __: panels.certainty(decided),
    "Another prevalence": panels.other_prevalence,
    "Where it fails": panels.failures,
    "Final test": panels.final_test,
    "The script": exports.show_script,
    "Score another file": exports.score_another_file,
}
for tab, show in zip(st.tabs(list(views), key="decide tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show(task, decision, threshold)
if verdict:
    with verdict:  # Last, since it may need fits of its own.
        panels.verdict(task, view.recipe)
