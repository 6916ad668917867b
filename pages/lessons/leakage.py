"""The only place in the app that resamples before splitting, in order to show why not to."""

import streamlit as st

from imbcore import Recipe, Task, Validation, evaluate, resample
from imbcore.cache import results
from imbcore.figures import curves
from imbcore.figures.style import GREY, POSITIVE
from imbcore.metrics import Curve
from pages.ui import jobs, shell, state
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, pick, showing
from pages.ui.text import say
from pages.ui.view import Source, View

SAMPLERS = {"SMOTE": "smote", "Random oversampling": "random_over"}


@results
def wrong_order(task: Task, sampler: str) -> Curve:
    leaky = resample(task, Recipe(sampler)).iloc[:, :-1]
    kinds = dict(zip(leaky.columns, task.kinds_in_use.values(), strict=False))
    split_afterwards = Task.from_table(leaky, leaky.columns[-1], task.positive, kinds=kinds, copies_together=False)
    return evaluate(split_afterwards, Recipe(model="forest"), Validation()).curve


def explore(task: Task) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sampler = pick("Sampler", SAMPLERS, "Both with a random forest.")
        if st.toggle("On my own table", help="The table that the other pages are using."):
            task = shell.task()
            say(task.table.name)
            showing(source=state.view().source)
    showing(recipe=Recipe(sampler, model="forest"))
    right = jobs.run_of(task, Recipe(sampler, model="forest"), Validation()).curve
    wrong = jobs.result("Fitting in the wrong order", wrong_order, task, sampler)
    sides = (
        (st.error, "WRONG: resample, then split", POSITIVE, wrong),
        (st.success, "Right: split, then resample", GREY, right),
    )
    for column, (banner, title, colour, curve) in zip(st.columns(2), sides, strict=True):
        with column:
            banner(f"**{title}.** ROC AUC {curve.roc_auc:.2f}")
            chart(curves.roc([curves.Series(title, colour, curve)]).update_layout(height=340), title)


def measure(task: Task) -> Facts:
    return {
        "wrong": wrong_order(task, "smote").roc_auc,
        "right": evaluate(task, Recipe("smote", model="forest")).curve.roc_auc,
    }


STEP = Step(
    question="This table is pure noise. Someone applies SMOTE to all of it, then cross-validates a forest. What ROC "
    "AUC do they report?",
    answers=("Nearly perfect", "About that of guessing", "Worse than guessing"),
    try_this="Compare the two orders, then see how much the wrong one would inflate the score on your own table.",
    explore=explore,
    measure=measure,
    holds=lambda f: f["wrong"] > 0.9 and abs(f["right"] - 0.5) < 0.07,
    explanation="On the noise they report {wrong:.2f}, where the right order gives {right:.2f}. Each synthetic row "
    "lies between two real ones, so after the split nearly every rare test row has close relatives among the training "
    "rows, and the forest only has to recognise them. Resample inside each training fold, as every other page here "
    "does.",
)
LESSON = Lesson("leakage", 8, "Leakage", View(Source("noise"), Recipe("smote", model="forest")), (STEP,))
