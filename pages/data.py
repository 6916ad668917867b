"""Was my file read correctly, how imbalanced is it, and what in it will mislead me?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import splits
from imbcore.data.examples import examples
from imbcore.evaluation.cross_validation import coded_rows
from imbcore.figures import classes
from imbcore.summaries.tables import describe_distribution
from imbcore.techniques.own_scores import likely_score_columns
from imbcore.wording import counted, listed
from pages.ui import controls, jobs, shell, state, tables, uploads, widgets
from pages.ui.charts import chart
from pages.ui.data import questions, reading, setup, validation
from pages.ui.navigation import frame
from pages.ui.text import aside, say
from pages.ui.view import UPLOAD

PREVIEW_ROWS = 200

view, known = state.view(), examples()
names = {key: entry.label for key, entry in known.items()}
if file := state.get().workspace_of(UPLOAD).files.get("table"):
    names = {UPLOAD: f"Your upload: {file.name}", **names}
elif view.source.example == UPLOAD:
    names = {UPLOAD: "Your upload (not here yet)", **names}

st.caption("Drop in your file as it is. It is not saved, and no other visitor can see it.")
left, right = st.columns(2, gap="medium")
with left:
    shell.table_uploader()
with right:
    about = "Examples, and your latest upload."
    widgets.menu("Or choose a table", "example", view.source.example, names, about, tables.choose_example)
    if view.source.example in known:
        aside(known[view.source.example].about)
    elif file:
        st.button("Remove this upload", on_click=uploads.remove_upload, icon=":material/delete:", type="tertiary")
with st.container(key="slot-unread"):
    if unread := state.get().refused:
        reading.another_try(unread)

task = shell.task(on_data_page=True)
with st.container(key="slot-questions"):
    questions.show(task)
with frame().sidebar:
    if view.source.example == "shapes":
        controls.generator()
    validation.validation(task)
    validation.final_test(task)

left, right = st.columns([1, 2], gap="medium")
with left:
    setup.target_and_class(task)
with right.container(border=True):
    say(f"{task.table.name}: {counted(len(task.y), 'row')}, {counted(len(task.features), 'column')} in use.")
    chart(classes.distribution(task), "Class distribution")
    say(describe_distribution(task))
    if view.source.example == UPLOAD and (scored := likely_score_columns(task)):
        aside(f"{listed(scored)} may be ready-made scores. To judge them, choose one under Scores from, on Decide.")
    st.page_link(navigation.page("lab"), label="See what techniques do, in the Lab", icon=":material/arrow_forward:")
with st.container(key="slot-reader"):
    if task.table.notes:
        aside(f"How it was read: {' '.join(task.table.notes)}")
    if task.final:
        aside(f"{counted(len(task.final.y), 'row')} ({task.final.source}) are set aside, and shown nowhere.")
st.subheader("What could mislead you", anchor=False)
setup.findings(task)

preview, columns, labels, by_class, rereading = st.tabs(
    ["Preview", "Columns", "Labels", "A column by class", "Reading options"], key="data tab", on_change="rerun"
)
if preview.open:
    preview.dataframe(task.frame.head(PREVIEW_ROWS), height=320)
if columns.open:
    with columns:
        setup.columns(task)
if labels.open:
    with labels:
        questions.labels(task)
if by_class.open:
    with by_class:
        name = st.selectbox(
            "Column to chart", list(task.kinds), help="Where the classes' bars differ, the column tells them apart."
        )
        chart(classes.column_by_class(task, name), "The column's values, by class")
if rereading.open:
    with rereading:
        if view.source.example != UPLOAD:
            st.caption("These apply to a file that you upload.")
        elif not unread:
            reading.options(state.get().workspace.files["table"], view.source.options, task.table)

with frame().messages, shell.explaining():
    # What would stop every other page is better said here.
    splits(task, state.view().plan)
    jobs.result("Checking the columns", coded_rows, task)
