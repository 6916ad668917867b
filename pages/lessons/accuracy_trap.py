from imbcore import Recipe, Task, evaluate
from imbcore.data.generated import Shape
from pages.ui.lesson import Facts, Lesson, Step, panel
from pages.ui.view import Source, View

ALWAYS_NO, TRYING = Recipe(model="dummy"), Recipe(weights=10)


def measure(task: Task) -> Facts:
    lazy, trying = (evaluate(task, recipe).metrics() for recipe in (ALWAYS_NO, TRYING))
    return {
        "prevalence": task.prevalence,
        **{f"lazy_{name}": value for name, value in lazy.items()},
        **trying,
    }


STEP = Step(
    question='Only {prevalence:.0%} of these rows are positive. How does a model that always says "no" compare with '
    "one "
    "that tries?",
    answers=("It is more accurate", "It is far less accurate", "It is right half the time"),
    try_this="Read the accuracy of both models, then their recall and F1. Then raise the threshold, and see how little "
    "accuracy moves while recall falls to nothing.",
    explore=lambda task: panel(task, TRYING, ALWAYS_NO, metrics=("accuracy", "recall", "f1", "balanced_accuracy")),
    measure=measure,
    holds=lambda f: f["lazy_accuracy"] == 0.99 > f["accuracy"] and f["f1"] > 0.2 and f["lazy_f1"] == 0,
    explanation='"Always no" is {lazy_accuracy:.1%} accurate and finds no one. At 0.5 the real model finds '
    "{recall:.0%} of the positives, yet is only {accuracy:.1%} accurate: accuracy mostly counts the majority class. "
    "F1 ({lazy_f1:.2f} against {f1:.2f}) and balanced accuracy ({lazy_balanced_accuracy:.0%} against "
    "{balanced_accuracy:.0%}) show the difference.",
)
LESSON = Lesson(
    "accuracy-trap",
    1,
    "The accuracy trap",
    View(Source("shapes", Shape("blobs", 5000, 0.01, 0.5)), TRYING),
    (STEP,),
)
