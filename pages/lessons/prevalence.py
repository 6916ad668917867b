from imbcore import Recipe, Task, evaluate
from imbcore.data.generated import Shape
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, showing
from pages.ui.tables import example_task
from pages.ui.view import Source, View

PREVALENCES = (0.3, 0.1, 0.03, 0.01, 0.005)


def source(prevalence: float) -> Source:
    return Source("shapes", Shape("blobs", 20_000, prevalence, 0.8))


def explore(_: Task) -> None:
    prevalence = pick("Prevalence", {f"{it:.1%}": it for it in PREVALENCES}, "Each class keeps its shape.")
    metrics = ("roc_auc", "average_precision")
    showing(source=source(prevalence))
    panel(example_task(source(prevalence)), Recipe(), metrics=metrics, charts=("roc", "precision_recall"))


def measure(task: Task) -> Facts:
    high, low = evaluate(task).curve, evaluate(example_task(source(PREVALENCES[-1]))).curve
    return {
        "high": high.prevalence,
        "low": low.prevalence,
        "high_auc": high.roc_auc,
        "low_auc": low.roc_auc,
        "high_ap": high.average_precision,
        "low_ap": low.average_precision,
    }


STEP = Step(
    question="The minority class shrinks from {high:.0%} of the rows to {low:.1%}, and nothing else changes. Which "
    "curve falls?",
    answers=("The precision-recall curve", "The ROC curve", "Both curves"),
    try_this="Lower the prevalence one step at a time, and watch both curves.",
    explore=explore,
    measure=measure,
    holds=lambda f: abs(f["high_auc"] - f["low_auc"]) < 0.03 and f["low_ap"] < f["high_ap"] / 3,
    explanation="ROC AUC goes from {high_auc:.2f} to {low_auc:.2f}, because both of its axes are shares within one "
    "class. Average precision falls from {high_ap:.2f} to {low_ap:.2f}: the same false positive rate, among far more "
    "negatives, gives many more false positives than true ones. A good ROC curve does not mean that the alarms can be "
    "trusted.",
)
LESSON = Lesson("prevalence", 3, "Lowering the prevalence", View(source(PREVALENCES[0])), (STEP,))
