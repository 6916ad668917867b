import streamlit as st

from imbcore import SAMPLERS, Recipe, Task
from imbcore.data.generated import Shape
from imbcore.evaluation.resampled_table import Picture, picture
from imbcore.figures import resampled
from imbcore.summaries.tables import describe_resampling, describe_sizes
from pages.ui.charts import chart, place
from pages.ui.lesson import Facts, Lesson, Step, pick, showing
from pages.ui.text import say
from pages.ui.view import Source, View

SHOWN = ("random_under", "random_over", "smote", "tomek")


def pictured(task: Task, sampler: str) -> Picture:
    return picture(task, Recipe(sampler).sampling, ("x", "y"))


def explore(task: Task) -> None:
    sampler = pick(
        "Sampler",
        {SAMPLERS[it].label: it for it in SHOWN},
        "Each aims for equal classes, except Tomek links.",
    )
    showing(recipe=Recipe(sampler))
    drawn = pictured(task, sampler)
    say(describe_resampling(task, drawn, SAMPLERS[sampler].label))
    for column, stage in zip(st.columns(2), ("Before", "After"), strict=True):
        with column:
            st.markdown(f"**{stage}:** {describe_sizes(drawn, stage == 'After')}")
            chart(resampled.scatter(task, drawn, stage == "After", None, 0.5), stage, stage, place(stage))


def measure(task: Task) -> Facts:
    totals = {it: pictured(task, it).counts.sum() for it in SHOWN}
    return {f"{it}_{origin}": int(rows) for it, counts in totals.items() for origin, rows in counts.items()}


STEP = Step(
    question="Which of these puts rare rows where the table had none?",
    answers=("SMOTE", "Random oversampling", "Tomek links"),
    try_this="Go through the four samplers. Crosses were removed, rings are copies and diamonds are synthetic.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["smote_synthetic"] > 0 == f["random_over_synthetic"] and 0 < f["tomek_removed"] < 40,
    explanation="It made {smote_synthetic} rows on the lines between neighbouring rare rows, even where those lines "
    "cross the common class. Oversampling piled {random_over_copied} copies on the rows that exist. Undersampling "
    "threw away {random_under_removed} real rows. Tomek links removed only {tomek_removed}, all on the border. None "
    "of them adds information: they only change what the model attends to.",
)
VIEW = View(Source("shapes", Shape("moons", 500, 0.08, 0.45)), Recipe("smote"))
LESSON = Lesson("samplers", 4, "What samplers do", VIEW, (STEP,), ends_on="resampling")
