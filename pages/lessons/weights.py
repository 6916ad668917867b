import streamlit as st

from imbcore import Recipe, Task, evaluate
from imbcore.figures import curves
from imbcore.summaries.runs import describe_loss
from pages.ui.charts import chart, place
from pages.ui.lesson import Facts, Lesson, Step, panel, pick
from pages.ui.text import say
from pages.ui.view import View


def explore(task: Task) -> None:
    times = pick(
        "Weight, and number of copies",
        {str(n): n for n in (2, 5, 20)},
        "Each fraud row counts, or appears, this many times.",
    )
    panel(task, Recipe(weights=times), Recipe("random_over", grow=times))
    with st.columns(2)[0]:
        say(describe_loss(times, task.positive_name))
        loss = curves.weighted_loss(times, task.positive_name, task.negative_name).update_yaxes(range=(0, 40))
        chart(loss, "The loss of one row", at=place("loss"))


def measure(task: Task) -> Facts:
    plain, weighted, copied = (
        evaluate(task, it) for it in (Recipe(), Recipe(weights=2), Recipe("random_over", grow=2))
    )
    gap = (weighted.scores["score"] - copied.scores["score"]).abs().max()
    return {
        "gap": gap,
        "plain": plain.metrics()["tp"],
        "weighted": weighted.metrics()["tp"],
        "copied": copied.metrics()["tp"],
    }


STEP = Step(
    question="One logistic regression gives fraud rows weight 2. Another sees each fraud row twice. How do they "
    "compare?",
    answers=("They are the same model", "The weighted one finds more", "The one with copies finds more"),
    try_this="Compare the two matrices while you drag. Then raise the weight, and watch the loss of a missed fraud "
    "grow.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["gap"] < 1e-4 and f["weighted"] == f["copied"] > f["plain"],
    explanation="Training minimises a sum of one loss for each row. Doubling a row's loss and adding it twice give the "
    "same sum, so both give every row the same score. At 0.5 both find {weighted} frauds, where the baseline "
    "finds {plain}. The weight does it without the extra rows.",
)
LESSON = Lesson("weights", 5, "Class weights and the loss", View(recipe=Recipe(weights=2)), (STEP,))
