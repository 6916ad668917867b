"""Why the model scores as it does, and for whom it fails."""

import pandas as pd
import streamlit as st

from imbcore import Task, deploy, importance, subgroups
from imbcore.evaluation.decision import Decision, worst_errors
from imbcore.evaluation.inspection import partial_dependence
from imbcore.evaluation.subgroups import breakdown_columns, worst_subgroup
from imbcore.figures import inspection
from imbcore.metrics import METRICS
from imbcore.summaries.decisions import describe_importance
from imbcore.wording import percent
from pages.ui import jobs
from pages.ui.charts import chart
from pages.ui.result_table import result_table
from pages.ui.text import aside, say


def why(task: Task, decision: Decision, threshold: float) -> None:
    recipe, plan = decision.run.recipe, decision.run.plan
    shown = dict.fromkeys([recipe, recipe.baseline])
    tables = {it: jobs.result(f"Shuffling columns: {it.technique}", importance, task, it, plan) for it in shown}
    say(describe_importance(tables[recipe]))
    left, right = st.columns(2, gap="large")
    with left:
        chart(inspection.importances(tables), "Permutation importance")
        aside("Permutation importance on held-out rows, with 95% intervals. Columns that say the same share credit.")
    if columns := [name for name in tables[recipe]["column"] if task.kinds[name] != "text"]:
        with right:
            column = st.selectbox("How the score moves with", columns, help="Known as partial dependence.")
            table = jobs.result("Varying the column", partial_dependence, task, recipe, plan, column)
            chart(inspection.dependence(table, column), "Partial dependence")
            aside("The mean score when every row is given that value. It describes the model, and is no cause.")
    about = "Its position in the table, from 0. At first, the row with the highest score."
    top = int(decision.run.scores.nlargest(1, "score")["row"].iloc[0])
    row = st.number_input("Explain row", 0, int(task.frame.index.max()), top, width=160, help=about)
    if row not in task.frame.index:
        aside("That row is not among the training rows.")
        return
    model = jobs.result("Fitting on all the training rows", deploy, task, recipe, plan, threshold)
    score, reasons = model.score_table(cells := task.frame.loc[[row]])["score"].iloc[0], model.reasons(cells).iloc[0]
    say(f"The deployed model scores it {score:.3g}. What raised that most: {reasons or 'nothing'}.")


def for_whom(task: Task, decision: Decision, threshold: float) -> None:
    run = decision.run
    if columns := breakdown_columns(task):
        worst = worst_subgroup(task, run.recipe, run.plan, threshold)
        about = "Any column, also one that the model does not see. Numbers are binned."
        column = st.selectbox("Results by", columns, columns.index(worst.column) if worst else 0, width=280, help=about)
        table = subgroups(task, run.recipe, threshold, run.plan, [column])
        shown = pd.DataFrame({"Group": table["group"], "Rows": table["rows"], "Positives": table["positives"]})
        for name in ("recall", "precision", "false_positive_rate"):
            shares = table[[name, f"{name}_low", f"{name}_high"]].map(percent).to_numpy()
            shown[METRICS[name].label] = [it if it == "undefined" else f"{it} ({a} to {b})" for it, a, b in shares]
        st.html(result_table(shown, "Results by group"))
        aside("In brackets, 95% intervals. The rows are held out, and counted as they are in the table.")
    titles = ("The worst misses (FN)", "The worst false alarms (FP)")
    for title, rows in zip(titles, worst_errors(task, run, threshold), strict=True):
        st.markdown(f"**{title}**")
        st.dataframe(rows, height=220, hide_index=True)
