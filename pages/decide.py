"""Which threshold should I deploy, and how do I take the work with me?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import decide
from imbcore.figures.curves import Series
from imbcore.figures.panel import Panel
from imbcore.figures.style import recipe_colour
from pages.ui import controls, deciding, downloads, jobs, journal, live, shell, state
from pages.ui.navigation import frame
from pages.ui.text import aside, plain

METRICS = ("cost", "recall", "precision", "f1", "f_beta", "accuracy", "balanced_accuracy", "false_positive_rate", "mcc")

task, view = shell.task(), state.view()
with frame().sidebar:
    deciding.goal_controls(task)
    controls.recipe(task)
shell.describe(task)

jobs.run_of(task, view.recipe, view.plan.once)
decision = jobs.result("Choosing the threshold", decide, task, view.recipe, view.goal, view.plan)
journal.of(task).note(task, [view.recipe])
threshold = deciding.follow_goal(decision)

headline = decision.headline(task)
if threshold != decision.threshold:
    headline += f" The slider is at {threshold} instead, and so are the downloads."
(st.warning if decision.caution or threshold != decision.threshold else st.success)(
    plain(headline), icon=":material/flag:"
)

theoretical = view.goal.theoretical_threshold(task)
panel = Panel(
    Series(view.recipe.remedy, recipe_colour(view.recipe), decision.curve),
    None,
    task.positive_name,
    task.negative_name,
    METRICS,
    ("cost", "gain", "lift"),
    beta=view.goal.beta,
    theoretical=theoretical,
    presets=(("The goal's*", decision.threshold), ("Theoretical", float(f"{theoretical:.4g}")), ("0.5", 0.5)),
)
live.show(task, panel, threshold)
aside(f"The panel shows all the scored rows at one threshold. In it, {view.goal.costs}.")
verdict = None if view.recipe == view.recipe.untouched else st.container(key="verdict")

st.subheader("Take it away", anchor=False)
downloads.buttons(task, decision, threshold)
views = {
    "How sure?": lambda _, decided, __: deciding.certainty(decided),
    "Another prevalence": deciding.other_prevalence,
    "Where it fails": deciding.failures,
    "Final test": deciding.final_test,
    "The script": downloads.show_script,
    "Score another file": downloads.score_another_file,
}
for tab, show in zip(st.tabs(list(views), key="decide tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show(task, decision, threshold)
if verdict:
    with verdict:  # Last, since it may need fits of its own.
        deciding.verdict(task, view.recipe)
