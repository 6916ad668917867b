import streamlit as st

from imbcore import Goal, Recipe, Task, Validation, decide, evaluate
from imbcore.data.profile import summarise
from imbcore.evaluation.network_training import PRESETS, Trainer, Training
from imbcore.metrics import Counts
from pages.ui.lesson import Facts, Lesson, Step, panel, pick, showing
from pages.ui.network import training
from pages.ui.view import Source, View

BALANCED, FLOOR = Recipe(weights="balanced"), Goal("recall", floor=0.8)


def gaps(task: Task) -> Facts:
    missing = task.frame[task.features].isna()
    rows = missing.any(axis=1)
    return {
        "cells": missing.sum().sum(),
        "rows": rows.sum(),
        "share": rows.mean(),
        "positives": rows[task.y == task.positive_code].sum(),
    }


def trained(task: Task, preset: str) -> Training:
    *_, last = Trainer(task, PRESETS[preset], Validation()).run()
    return last


def explore_network(task: Task) -> None:
    showing(recipe=(recipe := pick("Preset", PRESETS, "Each differs from Plain in one way.")))
    training.watch(task, recipe, Validation(), curves=("loss", "accuracy", "recall"))


def overfitting(task: Task) -> Facts:
    plain, penalised = trained(task, "Plain").history, trained(task, "L2 + dropout").history.iloc[-1]
    weighted = trained(task, "Balanced weights")
    return {
        "accuracy": plain["val_accuracy"].iloc[-1],
        "recall": plain["val_recall"].iloc[-1],
        "best": plain["val_loss"].idxmin(),
        "lowest": plain["val_loss"].min(),
        "last": plain["val_loss"].iloc[-1],
        "weighted_recall": weighted.history["val_recall"].iloc[-1],
        "weighted_overfits": weighted.overfits,
        "penalised": penalised["val_loss"],
        "penalised_recall": penalised["val_recall"],
    }


def weighting(task: Task) -> Facts:
    return evaluate(task, BALANCED).metrics() | {
        f"plain_{name}": value for name, value in evaluate(task).metrics().items()
    }


def for_recall(task: Task) -> Facts:
    decision = decide(task, Recipe(), FLOOR)
    return decision.curve.at(decision.threshold).summary() | {"floor": FLOOR.floor, "threshold": decision.threshold}


def inverted(task: Task) -> Facts:
    right = evaluate(task).curve.at(0.4)
    wrong = Counts(right.fn, right.tn, right.tp, right.fp, 0).summary()
    return wrong | {"right_recall": right.summary()["recall"], "prevalence": task.prevalence}


STEPS = (
    Step(
        title="Missing values",
        question="{cells} cells are empty. What would dropping every row with a gap cost?",
        answers=("Over a tenth of the patients", "A handful of patients", "Nothing"),
        try_this="See which columns have gaps.",
        explore=lambda task: st.dataframe(
            summarise(task.frame).sort_values("missing", ascending=False), hide_index=True
        ),
        measure=gaps,
        holds=lambda f: f["share"] > 0.1,
        explanation="It would lose {rows} patients ({share:.0%}), and {positives} of them are scarce positives. The "
        "app fills each gap with the median of the training fold instead, so test rows never help to choose it.",
    ),
    Step(
        title="The network",
        question="A small network is {accuracy:.0%} accurate on held-out patients. How many of the sick does it find?",
        answers=("Few of them", "About half", "Most of them"),
        try_this="Watch the validation loss of the plain network turn upwards. Then try the other presets: which "
        "stop that, and which raise recall?",
        explore=explore_network,
        measure=overfitting,
        holds=lambda f: (
            max(f["recall"], f["penalised_recall"]) < 0.2
            and f["last"] > max(1.03 * f["lowest"], f["penalised"])
            and f["weighted_overfits"] > 0
            and f["weighted_recall"] > 0.4
        ),
        explanation="The plain network finds {recall:.0%}. It also overfits: validation loss is {lowest:.3f} at "
        "epoch {best}, and {last:.3f} at the end. L2 with dropout holds that to {penalised:.3f}, but finds "
        "{penalised_recall:.0%}. Regularisers reduce overfitting, not imbalance. Balanced weights find "
        "{weighted_recall:.0%}, and overfit.",
    ),
    Step(
        title="Class weights",
        question="Balanced weights lift logistic regression's recall from {plain_recall:.0%} to {recall:.0%}. What "
        "happens to its ROC AUC?",
        answers=("It stays the same", "It rises a lot", "It falls a lot"),
        try_this="Look at where the ring and the dot sit on the ROC curve.",
        explore=lambda task: panel(
            task,
            BALANCED,
            Recipe(),
            metrics=("recall", "precision", "roc_auc"),
            charts=("roc", "histogram"),
        ),
        measure=weighting,
        holds=lambda f: abs(f["roc_auc"] - f["plain_roc_auc"]) < 0.005 and f["recall"] > 0.6,
        explanation="It goes from {plain_roc_auc:.3f} to {roc_auc:.3f}. The weights moved the model along the same "
        "curve, and precision fell: {plain_precision:.0%} became {precision:.0%}.",
    ),
    Step(
        title="A threshold for recall",
        question="A screening test must find {floor:.0%} of the sick. Can the baseline do that?",
        answers=("Yes, with many false alarms", "Yes, at no cost", "No, it needs resampling"),
        try_this="Drag the threshold until recall reaches {floor:.0%}.",
        explore=lambda task: panel(task, Recipe(), charts=("by_threshold", "histogram")),
        measure=for_recall,
        holds=lambda f: abs(f["recall"] - f["floor"]) < 0.03 and f["precision"] < 0.3,
        explanation="A threshold of {threshold} does it. There, recall is "
        "{recall:.0%} and precision {precision:.0%}: {fp:,} healthy people are called back.",
    ),
    Step(
        title="A faked recall",
        question="Someone reports {recall:.0%} recall, by flagging patients whose score is *below* 0.4. What would "
        "reveal that?",
        answers=("The precision", "The recall", "Nothing would"),
        try_this='Set the threshold to 0.4, and read the "Not flagged" column as if it were the flagged one.',
        explore=lambda task: panel(task, Recipe(), presets=(("0.4", 0.4),)),
        measure=inverted,
        holds=lambda f: f["recall"] > 0.8 and f["precision"] < f["prevalence"],
        explanation="The inverted rule flags nearly everyone. Its precision is {precision:.1%}, below the "
        "{prevalence:.1%} of a random pick, and it is {accuracy:.0%} accurate. The real recall at 0.4 is "
        "{right_recall:.0%}. Never read recall without the whole matrix.",
    ),
)
LESSON = Lesson("heart", 101, "heart disease", View(Source("heart"), goal=FLOOR), STEPS, "decide")
