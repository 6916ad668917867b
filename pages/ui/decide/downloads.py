"""What the visitor takes away. Each file is built only when its button is clicked."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from imbcore import Task, compare, deploy, report, script
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.runs import Run
from imbcore.export.csv import beside, csv_bytes
from imbcore.export.model import model_zip
from imbcore.export.predict import score_file
from imbcore.export.script import APPENDIX
from imbcore.metrics import METRICS
from imbcore.summaries.decisions import describe_at_threshold
from pages.ui import jobs, journal, state
from pages.ui.decide import panels
from pages.ui.tables import MOST_UPLOAD_MB
from pages.ui.text import say


def _button(label: str, name: str, build: Callable[[], bytes | str], about: str) -> None:
    st.download_button(label, build, name, on_click="ignore", icon=":material/download:", help=about)


def scores_table(task: Task, run: Run) -> pd.DataFrame:
    """The out-of-fold scores, after the identifier columns by which the user knows the rows."""
    scores = run.scores
    return beside(task.table.frame[task.left_out("identifier")].iloc[scores["row"]].reset_index(drop=True), scores)


def buttons(task: Task, decision: Decision, threshold: float) -> None:
    # The builders run outside the script, so whatever they need from the session is read here.
    view, record = state.view(), journal.of(task)
    recipe, plan = decision.run.recipe, view.plan
    final, tried = record.final_test(task, decision, threshold), list(record.tried)
    compared = panels.comparison_of(task, recipe)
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
            lambda: script(task, recipe, plan, threshold, view.goal.beta, view.goal),
            "Reproduces the panel's numbers: python script.py DATA_FILE",
        )
        _button(
            "Model",
            "model.zip",
            lambda: model_zip(deploy(task, recipe, plan, threshold), describe_at_threshold(decision, threshold)),
            "Fitted on all training rows, with its threshold. Unzip it, then: python predict.py NEW.csv OUT.csv",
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
    settings = (decision.run.recipe, view.plan, threshold, view.goal.beta, view.goal)
    text, has_appendix, _ = jobs.result("Writing the script", script, task, *settings).partition(APPENDIX)
    if has_appendix:
        st.caption("The download also holds the source of the steps that this imports from imbalance_model.")
    st.code(text)


def score_another_file(task: Task, decision: Decision, threshold: float) -> None:
    file = st.file_uploader(
        "A table to score",
        max_upload_size=MOST_UPLOAD_MB,
        help="It needs the columns that the model sees. New categories are fine, and no labels are needed.",
    )
    if file is None:
        return
    contents = file.getvalue()

    def scored() -> list[pd.DataFrame]:
        model = deploy(task, decision.run.recipe, decision.run.plan, threshold)
        return [score_file(model, contents)]

    table = jobs.follow("Scoring", (task.token, file.file_id), scored)
    say(f"{(table['score'] >= threshold).sum():,} of its {len(table):,} rows are flagged at threshold {threshold}.")
    _button("Scored table", "scored.csv", lambda: csv_bytes(table), "Your rows, with a score and a prediction each.")
    st.dataframe(table.head(200), column_order=["score", "prediction", *table.columns[:-2]], height=280)
