"""Which rows did the sampler add, copy or remove?"""

from pages.ui import navigation

navigation.require_menu()


import streamlit as st

from imbcore import SAMPLERS, Recipe, Validation, resample
from imbcore.evaluation import resampled_table
from imbcore.export.csv import beside, csv_bytes
from imbcore.figures import curves, resampled
from imbcore.summaries.runs import describe_loss
from imbcore.summaries.tables import describe_resampling, describe_sizes, picture_notes
from imbcore.techniques.resampling import TUNABLE
from imbcore.techniques.weights import relative_weight
from pages.ui import controls, downloads, jobs, shell, state, tables, widgets
from pages.ui.charts import chart
from pages.ui.navigation import frame
from pages.ui.result_table import result_table
from pages.ui.text import aside, notes, say

PROJECTION = ""
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)

task, view = shell.task(), state.view()
recipe, flat = view.recipe, resampled_table.is_flat(task)
with frame().sidebar:
    controls.recipe(task)
    if view.source.example == "shapes":
        with st.expander("Generator", expanded=True):
            controls.generator()
shell.describe(task)
if setting := recipe.tune:
    jobs.ask_first(task, [recipe], Validation(kind="split"))
    recipe = jobs.result("Tuning on the whole table", resampled_table.fix_tuning, task, recipe, view.plan.once)
    aside(f"On the whole table, the tuned {TUNABLE[setting]} is {getattr(recipe, setting) or 1:g}.")

columns = task.columns_of("number", "category", "date")
x, y = (view.x, view.y) if view.x in columns and view.y in columns else tuple(task.features) if flat else (None, None)
with st.container(horizontal=True, vertical_alignment="bottom"):
    choices = columns if flat else [PROJECTION, *columns]
    about = "A projection flattens all the columns onto the two directions in which the original rows vary most."
    named = {"options": choices, "format_func": lambda it: it or "Projection", "help": about, "width": 240}
    widgets.bound(
        st.selectbox,
        "Horizontal axis",
        "x",
        x or PROJECTION,
        lambda new: state.update({"x": new or None, "y": y or next((it for it in columns if it != new), new)}),
        **named,
    )
    if x and y:
        widgets.bound(
            st.selectbox, "Vertical axis", "y", y, lambda new: state.update({"x": x, "y": new or None}), **named
        )
    if flat:
        widgets.bound(
            st.select_slider,
            "Threshold",
            "threshold",
            view.cut,
            lambda new: state.update({"threshold": new}),
            options=sorted({*THRESHOLDS, view.cut}),
            help="The shaded side is flagged.",
        )
    elif view.source.example != "shapes":
        st.button(
            "Try it on 2-D shapes",
            on_click=tables.choose_example,
            args=("shapes",),
            help="Generated points, with sliders and the decision boundary.",
        )

axes, name = (x, y) if x and y else None, SAMPLERS[recipe.sampler].label
has_boundary = flat and x != y
work = recipe if has_boundary else Recipe(recipe.sampler, recipe.ratio, grow=recipe.grow)
jobs.ask_first(task, [work], Validation(kind="split"))
picture = jobs.result(f"Resampling with {name}", resampled_table.picture, task, recipe.sampling, axes, view.plan.seed)
say(describe_resampling(task, picture, name))
for column, stage, shown in zip(st.columns(2), ("Before", "After"), (recipe.baseline, recipe), strict=True):
    after, grid = stage == "After", None
    if has_boundary:
        grid = jobs.result(f"Fitting {shown.label}", resampled_table.score_grid, task, shown, view.plan, axes)
    with column:
        st.subheader(f"{stage}: {describe_sizes(picture, after)}", anchor=False)
        chart(resampled.scatter(task, picture, after, grid, view.cut), f"{stage} resampling")
with st.container(key="slot-notes"):
    notes(picture_notes(picture))

left, right = st.columns(2, gap="large")
with left:
    st.subheader("What a class weight does instead", anchor=False)
    if recipe.weights is None:
        aside("No weight is set, so here is the one that would balance the original table.")
        weight = relative_weight("balanced", task.labels, task.counts)
    else:
        weight = relative_weight(recipe.weights, task.labels, picture.after)
    say(describe_loss(weight, task.positive_name))
    chart(curves.weighted_loss(weight, task.positive_name, task.negative_name), "The loss of one row")
with right:
    st.subheader("Download the resampled table", anchor=False)
    counts = picture.counts.set_axis(task.class_names).map("{:,}".format).rename(columns=str.capitalize)
    st.html(result_table(counts.reset_index(names="Class"), "Rows by origin"))
    say(
        "Never test on it: copied and synthetic rows are near copies of real ones, so any split of this table leaks, "
        "and its class shares are not the real ones."
    )

    def as_csv() -> bytes:
        rows = resampled_table.source_rows(task, recipe.sampling, view.plan.seed)
        return csv_bytes(
            beside(beside(task.identifiers(rows), resample(task, recipe, view.plan.seed)), rows.to_frame())
        )

    downloads.button("Download as CSV", "resampled.csv", "Every row, with its origin.", as_csv)
    aside(
        'In original units. "origin" marks each row; those marked "removed" are not trained on. "row" is its place in '
        "your table, from 0, or that of the row that it copies."
    )
