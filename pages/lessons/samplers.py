import plotly.graph_objects as go
import streamlit as st

from imbcore import SAMPLERS, Recipe, Task
from imbcore.data.generated import Shape
from imbcore.evaluation.resampled_table import Picture, picture
from imbcore.figures import resampled
from imbcore.summaries.tables import describe_resampling
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, slider
from pages.ui.text import say
from pages.ui.view import Source, View

SHOWN = ("random_under", "random_over", "smote", "tomek")
RATIOS = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def pictured(task: Task, recipe: Recipe) -> Picture:
    return picture(task, recipe.sampling, ("x", "y"))


def scatter(task: Task, recipe: Recipe, stage: str = "After") -> dict[str, go.Figure]:
    return {stage: resampled.scatter(task, pictured(task, recipe), stage == "After", None, 0.5, 340)}


def explore(task: Task) -> None:
    sampler = pick("Sampler", {SAMPLERS[it].label: it for it in SHOWN}, "Tomek links has no ratio to set.")
    ratio = [slider(Recipe(sampler), "ratio", 1.0, RATIOS, figures=scatter)] if SAMPLERS[sampler].takes_ratio else []
    recipe = ratio[0].recipe if ratio else Recipe(sampler)
    panel(task, recipe, Recipe(), sliders=ratio, metrics=("recall", "precision"), charts=())
    for column, stage in zip(st.columns(2), ("Before", "After"), strict=True):
        with column:
            st.markdown(f"**{stage} resampling**")
            chart(scatter(task, recipe, stage)[stage], f"{stage} resampling", stage)
    say(describe_resampling(task, pictured(task, recipe), SAMPLERS[sampler].label))


def measure(task: Task) -> Facts:
    totals = {it: pictured(task, Recipe(it)).counts.sum() for it in SHOWN}
    return {f"{it}_{origin}": int(rows) for it, counts in totals.items() for origin, rows in counts.items()}


STEP = Step(
    question="Which of these puts minority rows where the table had none?",
    answers=("SMOTE", "Random oversampling", "Tomek links"),
    try_this="Go through the four samplers, and drag the sampling ratio. Crosses were removed, rings are copies and "
    "diamonds are synthetic.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["smote_synthetic"] > 0 == f["random_over_synthetic"] and 0 < f["tomek_removed"] < 40,
    explanation="At ratio 1, it made {smote_synthetic} rows between neighbouring minority rows, even among the "
    "majority class. Oversampling added {random_over_copied} copies of the rows that exist. Undersampling "
    "removed {random_under_removed} real rows. Tomek links removed only {tomek_removed}, all on the border. None "
    "of them adds information: they only change which rows count most in training.",
)
VIEW = View(Source("shapes", Shape("moons", 500, 0.08, 0.45)), Recipe("smote"))
LESSON = Lesson("samplers", 4, "What samplers do", VIEW, (STEP,), ends_on="resampling")
