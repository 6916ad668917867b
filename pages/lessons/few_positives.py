import numpy as np
import pandas as pd
import streamlit as st
from sklearn.model_selection import KFold

from imbcore import Goal, Recipe, Task, Validation, evaluate, learning_curve
from imbcore.data.generated import Shape
from imbcore.evaluation.runs import curve_of
from imbcore.figures import classes, compared
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, panel
from pages.ui.tables import example_task
from pages.ui.view import Source, View

FOLDS, SHUFFLES = 5, 20
RANKING = Goal("average_precision")


def unstratified(task: Task, seed: int) -> list[int]:
    cuts = KFold(FOLDS, shuffle=True, random_state=seed).split(task.y)
    return [int(np.sum(task.y[test] == task.positive_code)) for _, test in cuts]


def shuffle() -> int:
    return st.slider("Shuffle", 1, SHUFFLES, help="Each value puts the same rows into other folds.") - 1


def explore_folds(task: Task) -> None:
    seed = shuffle()
    stratified = [curve_of(task, [fold]).positives for fold in evaluate(task, None, Validation(seed=seed)).folds]
    chart(
        classes.positives_by_fold({"Plain folds": unstratified(task, seed), "Stratified folds": stratified}),
        "Positives in each fold",
    )


def measure_folds(task: Task) -> Facts:
    empty = np.mean([min(unstratified(task, seed)) == 0 for seed in range(500)])
    return {"positives": task.counts[task.positive_code], "folds": FOLDS, "empty": float(empty)}


def measure_luck(task: Task) -> Facts:
    values = [evaluate(task, None, Validation(seed=seed)).curve.average_precision for seed in range(SHUFFLES)]
    return {"shuffles": SHUFFLES, "lowest": min(values), "highest": max(values)}


def curve_of_payments() -> pd.DataFrame:
    return learning_curve(example_task(Source()), Recipe(), Validation(repeats=3), RANKING)


def measure_data(_: Task) -> Facts:
    first, *__, last = curve_of_payments().itertuples()
    return {"few": first.value, "many": last.value, "before": first.tuned, "after": last.tuned}


STEPS = (
    Step(
        title="Why stratify",
        question="{positives} positives are split at random into {folds} folds. How often does some fold get none?",
        answers=("Often", "Almost never", "Always"),
        try_this="Try several shuffles, and count the positives in each fold.",
        explore=explore_folds,
        measure=measure_folds,
        holds=lambda f: 0.25 < f["empty"] < 0.9,
        explanation="It happens in {empty:.0%} of shuffles, and such a fold has no recall at all. Stratified folds "
        "share each class out evenly, so it never does.",
    ),
    Step(
        title="Why repeat",
        question="The same model on the same rows, in other stratified folds. Does its average precision change?",
        answers=("Yes, by more than most techniques gain", "Only in the third decimal", "Not at all"),
        try_this="Change only the shuffle, and watch the average precision.",
        explore=lambda task: panel(
            task, Recipe(), None, Validation(seed=shuffle()), metrics=("average_precision", "roc_auc", "f1")
        ),
        measure=measure_luck,
        holds=lambda f: f["highest"] - f["lowest"] > 0.05,
        explanation="Over {shuffles} shuffles it runs from {lowest:.2f} to {highest:.2f}, by luck alone. So repeat the "
        "folds, and compare recipes on the same ones. The Compare page does both.",
    ),
    Step(
        title="What more data gives",
        question="Back to the card payments. What does going from {few} frauds to {many} do to the ranking?",
        answers=("It improves", "It stays the same", "It gets worse"),
        try_this="Follow the curve from left to right. The band is its uncertainty.",
        explore=lambda _: chart(compared.learning(curve_of_payments(), Recipe(), RANKING.aim), "Learning curve"),
        table="Card fraud (generated)",
        measure=measure_data,
        holds=lambda f: f["after"] > f["before"] + 0.04,
        explanation="Average precision goes from {before:.2f} to {after:.2f}. Real positives carry information; copies "
        "and synthetic rows do not. What hurts is having few positives, more than their share being small.",
    ),
)
LESSON = Lesson(
    "few-positives",
    9,
    "Few positives",
    View(Source("shapes", Shape("blobs", 400, 0.025, 0.5))),
    STEPS,
    "compare",
)
