"""What the visitor takes away."""

from functools import partial

import pandas as pd
import streamlit as st

from imbcore import Task, deploy, report, script
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.runs import Run
from imbcore.export.csv import beside, csv_bytes
from imbcore.export.model import model_zip
from imbcore.export.predict import score_file
from imbcore.export.script import APPENDIX
from imbcore.runtime import compute
from imbcore.summaries.comparisons import name_metric
from imbcore.summaries.decisions import describe_at_threshold
from pages.ui import downloads, jobs, state, widgets
from pages.ui.decide import panels
from pages.ui.text import plain, say


def scores_table(task: Task, run: Run) -> pd.DataFrame:
    """The out-of-fold scores, after the identifier columns by which the user knows the rows."""
    scores = run.scores
    return beside(task.identifiers(scores["row"]), scores)


def buttons(task: Task, decision: Decision, threshold: float) -> None:
    view, log, look = state.view(), state.get().workspace.log, panels.current_look(task, threshold)
    recipe, plan, (judge, _) = decision.run.recipe, view.plan, panels.comparison_of(task, decision.run.recipe)

    def comparison_table() -> bytes:
        comparison = judge()
        return csv_bytes(comparison.table.assign(metric=name_metric(comparison)))

    with st.container(horizontal=True, key="downloads"):
        downloads.button(
            "Report",
            "report.html",
            "One HTML file that opens offline and prints.",
            lambda: report(task, decision, judge(), threshold, log, look, view.threshold_from),
        )
        if not recipe.score_column:
            downloads.button(
                "Script",
                "script.py",
                "Reproduces the panel's numbers: python script.py DATA_FILE",
                lambda: script(task, recipe, plan, threshold, view.goal.beta, view.goal),
            )
            downloads.button(
                "Model",
                "model.zip",
                "Fitted on all training rows, with its threshold. Unzip it, then: python predict.py NEW.csv OUT.csv",
                lambda: model_zip(deploy(task, recipe, plan, threshold), describe_at_threshold(decision, threshold)),
            )
        about = "Each row's out-of-fold score."
        downloads.button("Scores", "scores.csv", about, lambda: csv_bytes(scores_table(task, decision.run)))
        about = "This recipe, and those that finished on the Compare page."
        downloads.button("Comparison", "comparison.csv", about, comparison_table)
        if not task.table.source:
            about = "The example itself, to give to the script."
            downloads.button("Data", "data.csv", about, lambda: csv_bytes(task.table.frame))


def show_script(task: Task, decision: Decision, threshold: float) -> None:
    view = state.view()
    settings = (decision.run.recipe, view.plan, threshold, view.goal.beta, view.goal)
    text, has_appendix, _ = jobs.result("Writing the script", script, task, *settings).partition(APPENDIX)
    if has_appendix:
        st.caption("The download also holds the source of the steps that this imports from imbalance_model.")
    st.code(text)


def score_another_file(task: Task, decision: Decision, threshold: float) -> None:
    files = state.get().workspace.files
    about = "It needs the columns that the model sees. They are checked against the training rows."
    widgets.uploader("A table to score", "to score", about, partial(files.__setitem__, "to_score"))
    if (file := files.get("to_score")) is None:
        return
    st.button(
        plain(f"Remove {file.name}"),
        on_click=state.discard,
        args=(files, "to_score"),
        icon=":material/delete:",
        type="tertiary",
    )

    def scored() -> list[tuple[pd.DataFrame, list[str]]]:
        model = deploy(task, decision.run.recipe, decision.run.plan, threshold)
        return [compute(partial(score_file, model, file.contents))]

    table, drift = jobs.follow("Scoring", (task.token, file), scored)
    for sentence in drift:
        st.warning(plain(sentence), icon=":material/warning:")
    say(f"{(table['score'] >= threshold).sum():,} of its {len(table):,} rows are flagged at threshold {threshold}.")
    downloads.button(
        "Scored table", "scored.csv", "Your rows, with a score, a prediction and reasons.", lambda: csv_bytes(table)
    )
    st.dataframe(table.head(200), column_order=["score", "prediction", "reasons", *table.columns[:-3]], height=280)
