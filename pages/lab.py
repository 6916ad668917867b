"""What do this resampler, these weights and this threshold do to my errors?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import Goal
from imbcore.figures import classes, curves
from imbcore.figures.panel import Panel, series_of
from imbcore.summaries.runs import describe_calibration
from pages.ui import controls, jobs, shell, state, widgets
from pages.ui.charts import chart
from pages.ui.live_panel import live, sliders
from pages.ui.navigation import frame
from pages.ui.result_table import numbers, result_table
from pages.ui.text import notes, say

task, view = shell.task(), state.view()
with frame().sidebar:
    controls.recipe(task, controls.number_box)
    about = "Moves the baseline's threshold until it finds as many as the recipe does, to compare false alarms."
    widgets.control(st.toggle, "Threshold twin", "twin", help=about, disabled=view.recipe == view.recipe.baseline)
shell.describe(task)

run = jobs.run_of(task, view.recipe, view.plan.once)
plain = jobs.run_of(task, view.recipe.baseline, view.plan.once)
state.record_tried(task, [view.recipe.baseline, view.recipe])
with frame().sidebar:
    if not view.recipe.score_column:
        controls.class_counts(task, run)
    st.page_link(navigation.page("compare"), label="Is the difference real?", icon=":material/leaderboard:")
    st.page_link(navigation.page("data"), label="Use your own table", icon=":material/upload:")
with st.container(key="slot-notes"):
    notes(run.notes)

chosen, baseline = series_of(run), None if view.recipe == view.recipe.baseline else series_of(plain)
panel = Panel(
    chosen,
    baseline,
    task.positive_name,
    task.negative_name,
    twin=view.twin,
    tell_twin=True,
    beta=view.goal.beta,
    height=188 if view.large else 280,
)
threshold = Goal().threshold(run.curve) if run.curve.direction and view.threshold is None else view.cut
beside = live.show(task, panel, threshold, sliders=sliders.sliders_of(task, run))[0]

with beside:
    st.markdown("**Are the scores calibrated probabilities?**")
    say(describe_calibration(run.curve))
    if st.toggle(
        "Show the reliability curve", help="Calibrated scores lie on the diagonal. Calibration is under More options."
    ):
        chart(curves.reliability(list(panel.sides.values())), "Reliability curve")

if len(task.classes) > 2 and not view.recipe.score_column:
    st.subheader("All the classes", anchor=False)
    say(f"Above, {task.positive_name} stands against the rest. Here each row goes to its highest-scoring class.")
    left, right = st.columns(2)
    with left:
        chart(classes.confusion(task, run), "Confusion matrix of all the classes")
    each = run.per_class().set_axis([*task.class_names, "macro average"])
    each = each[["rows"]].join(each.iloc[:, 1:].apply(numbers)).rename(columns=str.capitalize)
    right.html(result_table(each.reset_index(names="Class"), "Metrics of each class"))
