"""What the visitor takes away. Each file is built only when its button is clicked."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from imbcore import Task, compare, deploy, report, script
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.metrics import METRICS
from imbcore.export.files import csv_bytes, model_bytes, scored_table, scores_table
from pages.ui import deciding, jobs, journal, state
from pages.ui.tables import MOST_UPLOAD_MB, read_like
from pages.ui.text import say


def _button(label: str, name: str, build: Callable[[], bytes | str], about: str) -> None:
    st.download_button(label, build, name, on_click="ignore", icon=":material/download:", help=about)


def buttons(task: Task, decision: Decision, threshold: float) -> None:
    # The builders run outside the script, so whatever they need from the session is read here.
    view, record = state.view(), journal.of(task)
    recipe, plan = decision.run.recipe, view.plan
    final, tried = record.final_test(task, decision, threshold), list(record.tried)
    compared = deciding.comparison_of(task, recipe)
    metric = METRICS[compared[2].aim].label

    with st.container(horizontal=True):
        _button(
            "Report",
            "report.html",
            lambda: report(task, decision, compare(task, *compared), threshold, tried, final),
            "One HTML file that opens offline and prints.",
        )
        _button(
            "Script",
            "script.py",
            lambda: script(task, recipe, plan, threshold, view.goal.beta),
            "Reproduces the panel's numbers: python script.py DATA_FILE",
        )
        _button(
            "Model",
            "model.pkl",
            lambda: model_bytes(deploy(task, recipe, plan, threshold)),
            "Fitted on all training rows, with its threshold. Open it with pickle where imbcore is installed.",
        )
        _button(
            "Scores", "scores.csv", lambda: csv_bytes(scores_table(task, decision.run)), "Each row's out-of-fold score."
        )
        _button(
            "Comparison",
            "comparison.csv",
            lambda: csv_bytes(compare(task, *compared).table.assign(metric=metric)),
            "This recipe, and those last shown on the Compare page.",
        )
        if not task.table.source:
            _button(
                "Data", "data.csv", lambda: csv_bytes(task.table.frame), "The example itself, to give to the script."
            )


def show_script(task: Task, decision: Decision, threshold: float) -> None:
    view = state.view()
    st.code(jobs.result("Writing the script", script, task, decision.run.recipe, view.plan, threshold, view.goal.beta))


def score_another_file(task: Task, decision: Decision, threshold: float) -> None:
    file = st.file_uploader(
        "A table to score",
        max_upload_size=MOST_UPLOAD_MB,
        help="It needs the columns that the model sees. New categories are fine, and no labels are needed.",
    )
    if file is None:
        return
    contents, name = file.getvalue(), file.name

    def scored() -> list[pd.DataFrame]:
        model = deploy(task, decision.run.recipe, decision.run.plan, threshold)
        return [scored_table(model, read_like(task.table, contents, name).frame)]

    table = jobs.follow("Scoring", (task.token, file.file_id), scored)
    say(f"{(table['score'] >= threshold).sum():,} of its {len(table):,} rows are flagged at threshold {threshold}.")
    _button("Scored table", "scored.csv", lambda: csv_bytes(table), "Your rows, with a score and a prediction each.")
    st.dataframe(table.head(200), column_order=["score", "prediction", *table.columns[:-2]], height=280)
