import streamlit as st

from imbcore import Recipe, Task, evaluate
from imbcore.figures import curves
from imbcore.figures.panel import series_of
from imbcore.summaries.runs import describe_calibration
from imbcore.techniques.calibration import CALIBRATIONS
from pages.ui import jobs
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, pick, showing
from pages.ui.text import say
from pages.ui.view import View

BROKEN, REPAIRED = Recipe("random_over"), Recipe("random_over", calibration="prior")


def explore(task: Task) -> None:
    repair = pick(
        "Calibration",
        {label: name for name, (label, _) in CALIBRATIONS.items()},
        "Each is fitted inside the training folds.",
    )
    recipes = {"Baseline": Recipe(), "Oversampled": Recipe("random_over", calibration=repair)}
    showing(recipe=recipes["Oversampled"])
    each = [series_of(jobs.run_of(task, recipe, View().plan), name) for name, recipe in recipes.items()]
    say(describe_calibration(each[1].curve))
    with st.columns([2, 1])[0]:
        chart(curves.reliability(each).update_layout(height=420), "Reliability curve")


def measure(task: Task) -> Facts:
    broken, repaired = evaluate(task, BROKEN).curve, evaluate(task, REPAIRED).curve
    return {
        "real": broken.prevalence,
        "broken": broken.mean_score,
        "repaired": repaired.mean_score,
        "broken_brier": broken.brier,
        "repaired_brier": repaired.brier,
    }


STEP = Step(
    question="{real:.0%} of these payments are fraud. After oversampling to equal classes, what is the model's "
    "average score?",
    answers=("Many times too high", "About the real rate", "Too low"),
    try_this="Calibrated scores lie on the diagonal. See where the oversampled model's lie, then try each calibration "
    "method.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["broken"] > 5 * f["real"] and abs(f["repaired"] - f["real"]) < 0.005,
    explanation="The model was shown a world where half of all payments are fraud, so it predicts {broken:.0%} on "
    "average. Prior correction divides that shift back out: the average becomes {repaired:.1%}, and the Brier score "
    "goes from {broken_brier:.3f} to {repaired_brier:.3f}. If anyone will read a score as a risk, calibrate it or do "
    "not resample.",
)
LESSON = Lesson("calibration", 7, "Resampling and probabilities", View(recipe=REPAIRED), (STEP,))
