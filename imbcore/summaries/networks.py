"""Sentences on a network's training, and on a grid search."""

import pandas as pd

from imbcore.evaluation.network_training import Training
from imbcore.metrics import METRICS


def describe_training(training: Training) -> str:
    losses, last = training.history["val_loss"], training.history.iloc[-1]
    course = (
        f"validation loss was lowest at epoch {losses.idxmin()} ({losses.min():.3f}) and ended at {losses.iloc[-1]:.3f}"
    )
    if training.recipe.model_options.get("early_stopping") and training.is_complete:
        ending = (
            f"Early stopping ended training at epoch {training.stopped_epoch}"
            if training.stopped_epoch
            else "The epochs ran out"
        )
        verdict = f"{ending}, and the weights of epoch {training.best_epoch} were restored: {course}."
        last = training.history.loc[training.best_epoch]
    elif training.overfits:
        verdict = f"It overfits: {course}, while training loss kept falling."
    else:
        verdict = f"It does not clearly overfit: {course}."
    stage = "" if training.is_complete else f"After {len(training.history)} of {training.epochs} epochs: "
    return (
        f"{stage}{verdict} On the validation rows it is {last['val_accuracy']:.1%} accurate (always guessing the "
        f"majority: {training.majority:.1%}), with a recall of {last['val_recall']:.1%}."
    )


def describe_grid(table: pd.DataFrame, metric: str) -> str:
    best = table.loc[(METRICS[metric].sign * table[metric]).idxmax()]
    return (
        f"The best {METRICS[metric].in_text} is {best[metric]:.3f} (outlined), with {best['optimiser']}, batch "
        f"{best['batch_size']} and {best['epochs']} epochs; the grid spans {table[metric].min():.3f} to "
        f"{table[metric].max():.3f}. It was picked on these same folds, so only a final test set can score it "
        "honestly."
    )
