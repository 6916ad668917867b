import plotly.graph_objects as go
import streamlit as st

from imbcore import Recipe, Task, evaluate
from imbcore.figures import curves
from imbcore.summaries.runs import describe_loss
from imbcore.techniques.weights import relative_weight
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, panel, slider
from pages.ui.text import say
from pages.ui.view import View

LOSS, TIMES = "The loss of one row", (1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0)


def copied(times: float) -> Recipe:
    return Recipe("random_over", grow=times) if times > 1 else Recipe()


def loss(task: Task, recipe: Recipe) -> dict[str, go.Figure]:
    weight = relative_weight(recipe.weights, task.labels, task.counts)
    return {LOSS: curves.weighted_loss(weight, task.positive_name, task.negative_name).update_yaxes(range=(0, 40))}


def explore(task: Task) -> None:
    weight = slider(Recipe(), "weights", 2.0, TIMES, beside=copied, figures=loss)
    panel(task, weight.recipe, copied(weight.value), sliders=[weight])
    with st.columns(2)[0]:
        say(describe_loss(weight.value, task.positive_name))
        chart(loss(task, weight.recipe)[LOSS], LOSS)


def measure(task: Task) -> Facts:
    plain, weighted, twice = (evaluate(task, it) for it in (Recipe(), Recipe(weights=2), Recipe("random_over", grow=2)))
    gap = (weighted.scores["score"] - twice.scores["score"]).abs().max()
    return {
        "gap": gap,
        "plain": plain.metrics()["tp"],
        "weighted": weighted.metrics()["tp"],
        "copied": twice.metrics()["tp"],
    }


STEP = Step(
    question="One logistic regression gives fraud rows weight 2. Another sees each fraud row twice. How do they "
    "compare?",
    answers=("They are the same model", "The weighted one finds more", "The one with copies finds more"),
    try_this="Drag the class weight. The other model gets that many copies of each fraud row. Compare the two "
    "matrices, and watch the loss of a missed fraud grow.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["gap"] < 1e-4 and f["weighted"] == f["copied"] > f["plain"],
    explanation="Training minimises a sum of one loss for each row. Doubling a row's loss and adding it twice give the "
    "same sum, so both give every row the same score. At 0.5 both find {weighted} frauds, where the baseline "
    "finds {plain}. The weight does it without the extra rows.",
)
LESSON = Lesson("weights", 5, "Class weights and the loss", View(recipe=Recipe(weights=2)), (STEP,))
