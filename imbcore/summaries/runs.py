"""Sentences on one run: what its samplers did, and how to read its scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from imbcore.display import describe, list_notes, tabulate
from imbcore.evaluation.runs import Fold, Run
from imbcore.metrics import METRICS, Curve
from imbcore.techniques.pipeline import MOST_DENSE_WORDS
from imbcore.techniques.resampling import TUNABLE, SamplerStep
from imbcore.techniques.weights import row_loss
from imbcore.values import Array
from imbcore.wording import counted, percent, ratio_text


@describe.register
def describe_curve(curve: Curve) -> str:
    return f"{counted(curve.rows, 'row')} were scored, {curve.positives:,} of them positive. The threshold is 0.5."


@describe.register
def describe_run(run: Run) -> str:
    return f"{run.recipe.label}, pooled over {run.plan.once.description}. {describe_curve(run.curve)}"


@tabulate.register
def tabulate_curve(curve: Curve) -> pd.DataFrame:
    values = curve.summary(0.5)
    counts = {name.upper(): values[name] for name in ("tp", "fp", "fn", "tn")}
    shown = ("recall", "precision", "f1", "roc_auc", "average_precision")
    return pd.DataFrame([counts | {METRICS[name].label: values[name] for name in shown}], [""])


tabulate.register(Run, lambda run: tabulate_curve(run.curve))


def sampler_notes(steps: Sequence[SamplerStep]) -> list[str]:
    notes = []
    for step in steps:
        entry = step.sampling.entry
        if step.spared_lone_class:
            notes.append(
                "A class with a single training row has no neighbour to interpolate with, so it was left as it is."
            )
        if step.skipped:
            notes.append(f"{entry.label} had nothing to do: the classes already meet the amount asked for.")
        elif step.unchanged:
            notes.append(f"{entry.label} found no rows to {'add' if entry.family == 'Adds' else 'remove'}.")
        elif step.missed_amount:
            notes.append(f"{entry.label} does not hit the amount asked for. The counts shown are those achieved.")
        if step.neighbours_cut_from:
            notes.append(
                f"The sampler used fewer than the {step.neighbours_cut_from} neighbours asked for, because a "
                "class has too few rows in some training folds."
            )
    return list(dict.fromkeys(notes))


def fold_notes(folds: Sequence[Fold]) -> list[str]:
    notes = sampler_notes([step for fold in folds for step in fold.steps])
    if any(fold.dropped_words for fold in folds):
        name = folds[0].recipe.model_entry.label
        notes.append(f"{name} takes no sparse input, so it sees the {MOST_DENSE_WORDS} commonest words.")
    return notes + [fold.remark for fold in folds if fold.remark][-1:]


@list_notes.register
def run_notes(run: Run) -> list[str]:
    recipe, model, balance, notes = run.recipe, run.recipe.model_entry, run.balance, fold_notes(run.folds)
    if run.plan.given and (withheld := len(run.plan.given.pairs[0][0]) - len(run.folds[0].split.train)) > 0:
        notes.append(f"Copies of test rows were not trained on: {counted(withheld, 'row')} in the first fold.")
    if recipe.weights == "balanced" and np.ptp(balance.after) <= 0.02 * balance.after.max():
        notes.append("Balanced weights have no effect here: the training classes are already equal in size.")
    if recipe.tune:
        chosen = (f"{getattr(fold.recipe, recipe.tune) or 1:g}" for fold in run.first_repeat)
        notes.append(f"The {TUNABLE[recipe.tune]} chosen in each fold: {', '.join(chosen)}.")
    if model.majority_only and balance.after.sum() > balance.before.sum():
        notes.append(f"{model.label} learns from the majority class alone, so added rows only rescale its scores.")
    if recipe.calibration == "prior" and any(fold.learned_calibration for fold in run.folds):
        notes.append("Prior correction's formula does not hold here, so the correction was learned from inner folds.")
    if run.advised.column and (run.plan.kind, run.plan.column) != (run.advised.kind, run.advised.column):
        notes.append(f"These scores may be too optimistic: this table calls for {run.advised.description}.")
    if recipe.score_column:
        notes.append(
            f"Nothing is trained. {'Low' if run.curve.direction < 0 else 'High'} values are flagged; gaps rank last."
        )
    if not model.gives_probabilities and recipe.calibration == "none":
        notes.append(f"{model.label} gives scores that rank the rows, but are not probabilities.")
    return notes


def effective_ratio(run: Run, sizes: Array) -> str:
    """Negative to positive, for one of the rows of `run.balance`."""
    return ratio_text(sizes.sum() - sizes[run.labels.positive], sizes[run.labels.positive])


def describe_calibration(curve: Curve) -> str:
    if curve.direction:
        return "These scores rank the rows in their own units. They are not probabilities."
    near = abs(curve.mean_score - curve.prevalence) < 0.2 * min(curve.prevalence, 1 - curve.prevalence)
    verdict = "The scores are about right on average." if near else "Do not read these scores as probabilities."
    return (
        f"It predicts {percent(curve.mean_score)} on average; the real rate is {percent(curve.prevalence)}. {verdict}"
    )


def describe_loss(weight: float, positive: str) -> str:
    rare, common = row_loss(np.array(0.3), weight)[0], row_loss(np.array(0.7), weight)[1]
    return (
        f"A weight adds no rows: it makes errors cost more. At weight {weight:.3g}, a {positive} row scored 0.3 costs "
        f"{rare:.2f}, while a row of another class scored 0.7, which is just as wrong, costs {common:.2f}."
    )
