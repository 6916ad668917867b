from imbcore import Recipe, Task, evaluate
from pages.ui.lesson import Facts, Lesson, Step, panel
from pages.ui.view import View

LOW = 0.05


def measure(task: Task) -> Facts:
    run = evaluate(task, Recipe())
    return {
        "low": LOW,
        **run.metrics(0.5),
        **{f"low_{name}": value for name, value in run.metrics(LOW).items()},
    }


STEP = Step(
    question="A model gives each payment a score. What happens if we flag from {low} instead of from 0.5?",
    answers=(
        "Recall rises and precision falls",
        "Recall and precision both rise",
        "The model has to be trained again",
    ),
    try_this="Drag the threshold left and right. Watch the line cut the histogram, and the dot slide along the curve.",
    explore=lambda task: panel(task, Recipe(), charts=("histogram", "precision_recall")),
    measure=measure,
    holds=lambda f: f["low_recall"] > 3 * f["recall"] and f["low_precision"] < f["precision"],
    explanation="At 0.5 the model finds {tp} frauds, and {precision:.0%} of its alarms are real. At {low} it finds "
    "{low_tp}, but only {low_precision:.0%} are real. The model and its scores never changed. Nothing makes 0.5 "
    "special: the right threshold depends on what a miss and a false alarm cost you.",
)
LESSON = Lesson("threshold", 2, "The threshold is a choice", View(threshold=LOW), (STEP,))
