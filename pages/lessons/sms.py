import streamlit as st

from imbcore import Recipe, Task, Validation, evaluate, splits
from imbcore.data.task import Choices
from imbcore.evaluation.cross_validation import training_set
from imbcore.figures import classes
from pages.ui import controls, jobs
from pages.ui.charts import chart
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, showing
from pages.ui.view import Source, View

PLAN = Validation(kind="split", test_share=0.3, seed=1)
TECHNIQUES = {"Oversampling": Recipe("random_over"), "Undersampling": Recipe("random_under")}
HALF = Recipe("random_over", ratio=0.5)


def words(task: Task) -> Facts:
    _, X = training_set(task, splits(task, PLAN)[0]).encode()
    return {"columns": X.shape[1], "each": X.nnz / X.shape[0]}


def techniques(task: Task) -> Facts:
    runs = {"plain": Recipe(), "over": TECHNIQUES["Oversampling"], "under": TECHNIQUES["Undersampling"]}
    return {
        f"{key}_{name}": value for key, it in runs.items() for name, value in evaluate(task, it, PLAN).metrics().items()
    }


def explore_ratio(task: Task) -> None:
    ratio = pick("Ratio", {f"{it:g}": it for it in (0.5, 0.25, 1.0)}, "Spam rows for each ham row after oversampling.")
    showing(recipe=Recipe("random_over", ratio))
    with st.columns(2)[0]:
        controls.class_counts(task, jobs.run_of(task, Recipe("random_over", ratio), PLAN))


def halves(task: Task) -> Facts:
    counts = evaluate(task, HALF, PLAN).balance.after
    return {
        "ratio": HALF.ratio,
        "ham": counts.max(),
        "spam": counts.min(),
        "share": counts.min() / counts.sum(),
    }


STEPS = (
    Step(
        title="Text to TF-IDF",
        question="To feed a model, each message becomes a row of numbers. How many columns does that take?",
        answers=("Thousands", "One", "About as many as a message has words"),
        try_this="These words are in the largest share of a class's messages. Ham is whatever is not spam.",
        explore=lambda task: chart(classes.column_by_class(task, task.features[0]), "Words by class"),
        measure=words,
        holds=lambda f: f["columns"] > 2000 and f["each"] < 20,
        explanation="There is a column for every word, {columns:,} in all, and a message fills about {each:.0f} of "
        "them. TF-IDF gives more weight to words that few messages use. Like everything else, it is learned from "
        "the training rows alone.",
    ),
    Step(
        title="Accurate, but missing spam",
        question="The filter is {plain_accuracy:.0%} accurate. How much spam gets through?",
        answers=("A fifth to a quarter", "About as much as its error rate", "None"),
        try_this="Read the top row of the matrix, then lower the threshold.",
        explore=lambda task: panel(task, Recipe(), None, PLAN, charts=("histogram", "precision_recall"), matrices=True),
        measure=techniques,
        holds=lambda f: f["plain_accuracy"] > 0.95 and 0.65 < f["plain_recall"] < 0.82,
        explanation="It misses {plain_fn} spam messages, for a recall of {plain_recall:.0%}. Nearly all of its "
        "errors are misses, and spam is too rare for them to lower the accuracy much.",
    ),
    Step(
        title="Under and over",
        question="Oversampling lifts recall from {plain_recall:.0%} to {over_recall:.0%}. Did the ranking improve as "
        "much?",
        answers=("No, it hardly moved", "Yes", "It got much worse"),
        try_this="Try both techniques, and compare recall with ROC AUC.",
        explore=lambda task: panel(
            task,
            pick("Technique", TECHNIQUES, "Both to equal classes."),
            Recipe(),
            PLAN,
            metrics=("recall", "precision", "roc_auc"),
            charts=("roc", "precision_recall"),
        ),
        measure=techniques,
        holds=lambda f: (
            f["over_recall"] > f["plain_recall"] + 0.1 and abs(f["over_roc_auc"] - f["plain_roc_auc"]) < 0.01
        ),
        explanation="ROC AUC is {plain_roc_auc:.3f} for the baseline, {over_roc_auc:.3f} oversampled and "
        "{under_roc_auc:.3f} undersampled. The baseline already ranked well; 0.5 was the wrong threshold.",
    ),
    Step(
        title="What the ratio means",
        question="We oversample to a ratio of {ratio}. What share of the training rows is then spam?",
        answers=("A third", "A half", "A quarter"),
        try_this="Change the ratio, and read the counts.",
        explore=explore_ratio,
        measure=halves,
        holds=lambda f: abs(f["share"] - 1 / 3) < 0.001,
        explanation="The ratio is spam to ham, not spam to all rows. In training, {ham:,.0f} ham gets {spam:,.0f} "
        "spam, which is {share:.0%}.",
    ),
)
VIEW = View(Source("sms", choices=Choices(stop_words=True)), TECHNIQUES["Oversampling"], PLAN, twin=True)
LESSON = Lesson("sms", 102, "SMS spam", VIEW, STEPS)
