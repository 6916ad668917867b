import streamlit as st

from imbcore import Recipe, Task, Validation, evaluate
from pages.ui.controls import RATIOS, WEIGHTS
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, slider
from pages.ui.view import View

TECHNIQUES = {"SMOTE": Recipe("smote"), "Undersampling": Recipe("random_under"), "Class weight": Recipe()}


def explore(task: Task) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = pick("Technique", TECHNIQUES, "All with logistic regression.")
        twin = st.toggle(
            "Threshold twin",
            help="Lowers the baseline's threshold until it finds as many.",
            key="lesson twin",
            persist_state="session",
        )
    amount = slider(recipe, "weights", 20.0, WEIGHTS) if recipe == Recipe() else slider(recipe, "ratio", 1.0, RATIOS)
    shown = {"twin": twin, "metrics": ("recall", "precision"), "charts": ("roc", "precision_recall")}
    panel(task, amount.recipe, Recipe(), Validation(), [amount], **shown)


def measure(task: Task) -> Facts:
    smote, plain = evaluate(task, TECHNIQUES["SMOTE"]).curve.at(0.5), evaluate(task).curve
    at = int(plain.matching_recall(smote.tp))
    twin = {"twin_threshold": plain.threshold_of(at), "twin_fp": plain.entry(at).fp}
    return {"plain_tp": plain.at(0.5).tp, "tp": smote.tp, "fp": smote.fp, **twin}


STEP = Step(
    question="SMOTE raises the frauds found from {plain_tp} to {tp}. If we lower the baseline's threshold "
    "until it finds {tp} too, how many false alarms does it raise?",
    answers=("No more than SMOTE", "About twice as many as SMOTE", "It cannot find that many"),
    try_this="Switch the twin on. The ring is the baseline and the dot is the technique. Then drag the ratio, and "
    "watch the dot slide along a curve that hardly moves.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["tp"] > 3 * f["plain_tp"] and f["twin_fp"] <= f["fp"],
    explanation="At threshold {twin_threshold:.2g} the baseline finds as many, with {twin_fp} false alarms to "
    "SMOTE's {fp}. SMOTE did not rank the rows any better. It raised all the scores, which is the same as lowering the "
    "threshold. To judge a technique, compare it with its twin, not with the baseline at 0.5.",
)
LESSON = Lesson("threshold-twin", 6, "The threshold twin", View(recipe=TECHNIQUES["SMOTE"], twin=True), (STEP,))
