"""One fold's work, in the order that keeps it honest: preprocess, resample, weight, fit, calibrate."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from imbcore.cache import matrices, resamplings
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError, first_sentence
from imbcore.evaluation.folds import Split, held_back, inner_splits
from imbcore.memory import require_memory
from imbcore.techniques.calibration import LearnedCalibration, PriorCorrection
from imbcore.techniques.encoding import Coded, Coder, Encoder, dense
from imbcore.techniques.models import MODELS, Brief, class_scores
from imbcore.techniques.network import Rows, train_together
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.resampling import Resampled, Sampling, Step, apply_step
from imbcore.techniques.weights import amounts, class_weights, row_weights
from imbcore.values import Array, Matrix
from imbcore.workers import checkpoint

MOST_DENSE_WORDS = 500


@matrices
def coded(task: Task) -> tuple[Coder, Coded, Array]:
    """The task's coder, its coded rows, and which number columns have gaps."""
    coder, rows = Coder.of(task)
    return coder, rows, np.asarray(np.isnan(rows.numbers).any(axis=0))


@matrices
def prepared(task: Task, split: Split) -> tuple[Encoder, Matrix]:
    """Preprocessing fitted on the split's training rows, and those rows as a matrix."""
    coder, rows, gaps = coded(task)
    training = rows.take(split.train)
    encoder = Encoder(coder, training, gaps | split.for_new_rows)
    return encoder, encoder.transform(training)


@resamplings
def resampled(task: Task, split: Split, sampling: Sampling) -> Resampled:
    before = sampling.before
    start = Resampled.untouched(task.y[split.train]) if before is None else resampled(task, split, before)
    encoder, X = prepared(task, split)
    return apply_step(sampling, X, start, encoder.layout, split.plan.seed, task.class_names)


@dataclass(frozen=True)
class Balance:
    """For each class: its training rows before and after resampling, and their total weight."""

    before: Array
    after: Array
    weighted: Array


@dataclass(frozen=True)
class Fitted:
    """Everything between coded rows and their scores. `columns` is what a dense model keeps of text."""

    encoder: Encoder
    columns: Array | None
    model_id: str
    model: BaseEstimator
    balance: Balance
    steps: tuple[Step, ...]
    notes: tuple[str, ...]
    calibrate: Callable[[Array], Array] | None = None

    def matrix(self, rows: Coded) -> Matrix:
        X = self.encoder.transform(rows)
        return X if self.columns is None else dense(X[:, self.columns])

    def scores(self, rows: Coded) -> Array:
        """A column for each class."""
        with explained(self.model_id):
            scores = class_scores(self.model, self.matrix(rows), len(self.balance.before))
            if not np.isfinite(scores).all():
                raise ValueError("its scores are not numbers")
            return np.clip(self.calibrate(scores) if self.calibrate else scores, 0, 1)


def untrained(task: Task, recipe: Recipe, split: Split) -> tuple[BaseEstimator, Array | None]:
    """The recipe's model, and the columns to keep for it if it cannot take all the words."""
    entry, (encoder, X) = MODELS[recipe.model], prepared(task, split)
    layout, counts = encoder.layout, np.bincount(task.y[split.train])
    options, classes = entry.settings(recipe.model_options), np.flatnonzero(counts).tolist()
    model = entry.make(Brief(options, split.plan.seed, layout, classes, task.positive_code, int(counts.argmax())))
    if not layout.words or get_tags(model).input_tags.sparse:
        return model, None
    commonest = np.argsort(-X[:, layout.first_word :].getnnz(axis=0), kind="stable")[:MOST_DENSE_WORDS]
    return model, np.concatenate([np.arange(layout.first_word), layout.first_word + np.sort(commonest)])


def set_up(task: Task, recipe: Recipe, split: Split) -> tuple[Fitted, Rows]:
    """The recipe with its model not yet trained, and the rows that it is to be trained on."""
    entry, y = MODELS[recipe.model], task.y[split.train]
    encoder, X = prepared(task, split)
    model, columns = untrained(task, recipe, split)
    rows = resampled(task, split, recipe.sampling)
    before, after = (np.bincount(labels, minlength=len(task.classes)) for labels in (y, rows.y))
    weights = class_weights(recipe.weights, task, after)[rows.y]
    if recipe.weight_column is not None:
        weights *= row_weights(amounts(task.frame, recipe.weight_column)[split.train], y, rows)
    balance, notes = Balance(before, after, np.bincount(rows.y, weights, len(after))), rows.notes
    if columns is not None and encoder.layout.words > MOST_DENSE_WORDS:
        notes += (f"{entry.label} takes no sparse input, so it sees the {MOST_DENSE_WORDS} commonest words.",)

    width = encoder.layout.first_word if columns is None else len(columns)
    row_bytes = 20 * width + entry.bytes_per_row(entry.settings(recipe.model_options))
    require_memory(row_bytes * len(rows.y), f"{entry.label} on this table", "Use a sample")
    X = rows.matrix(X) if columns is None else dense(rows.matrix(X)[:, columns])
    training = Rows(X, rows.y, None if (weights == 1).all() else weights)
    return Fitted(encoder, columns, entry.id, model, balance, rows.steps, notes), training


def watched_rows(task: Task, fitted: Fitted, held: Split) -> Rows:
    """A network's validation rows: never resampled, but weighted so that both losses mean the same."""
    y, balance = task.y[held.test], fitted.balance
    weights = (balance.weighted / np.maximum(balance.before, 1))[y]
    return Rows(fitted.matrix(coded(task)[1].take(held.test)), y, weights)


def set_up_networks(
    task: Task, recipe: Recipe, splits: Sequence[Split], watched: bool
) -> tuple[list[Fitted], Iterator[int]]:
    """A network for each split, and the generator that trains them all. Validation rows are split off first."""
    parts = [held_back(task, split) for split in splits] if watched else splits
    fits, training = zip(*(set_up(task, recipe, part) for part in parts), strict=True)
    validation = [watched_rows(task, *pair) for pair in zip(fits, parts, strict=True)] if watched else None
    return list(fits), train_together([fitted.model for fitted in fits], training, validation)


def fit(task: Task, recipe: Recipe, splits: Sequence[Split]) -> list[Fitted]:
    """The recipe trained on each split's training rows."""
    if recipe.model == "network":
        fits, epochs = set_up_networks(task, recipe, splits, bool(recipe.model_options.get("early_stopping")))
        for epoch in epochs:
            checkpoint(epoch / fits[0].model.epochs)
    else:
        fits = [_trained(recipe, *set_up(task, recipe, split)) for split in splits]
    return [calibrated(task, recipe, *pair) for pair in zip(splits, fits, strict=True)]


def _trained(recipe: Recipe, fitted: Fitted, rows: Rows) -> Fitted:
    with explained(recipe.model):
        fitted.model.fit(rows.X, rows.y, **({} if rows.weights is None else {"sample_weight": rows.weights}))
    remark = MODELS[recipe.model].remark(fitted.model)
    return replace(fitted, notes=(*fitted.notes, remark)) if remark else fitted


def calibrated(task: Task, recipe: Recipe, split: Split, fitted: Fitted) -> Fitted:
    """The calibrator wraps sampler and model together, so it learns from rows at their real shares."""
    if recipe.calibration == "none":
        return fitted
    if recipe.calibration == "prior":
        return replace(fitted, calibrate=PriorCorrection(fitted.balance.before, fitted.balance.weighted))
    inner = inner_splits(task, split)
    fits = fit(task, replace(recipe, calibration="none"), inner)
    scores = np.vstack([held_out_scores(task, *pair) for pair in zip(inner, fits, strict=True)])
    y = task.y[np.concatenate([part.test for part in inner])]
    with explained(recipe.model):
        return replace(fitted, calibrate=LearnedCalibration(recipe.calibration, scores, y))


def held_out_scores(task: Task, split: Split, fitted: Fitted) -> Array:
    return fitted.scores(coded(task)[1].take(split.test))


@contextmanager
def explained(model_id: str) -> Iterator[None]:
    """Turn a model's own complaint into a message with a mend."""
    try:
        with np.errstate(all="ignore"):
            yield
    except ImbcoreError:
        raise
    except ValueError as error:
        entry = MODELS[model_id]
        raise ImbcoreError(
            f"{entry.label} cannot work on these rows ({first_sentence(error)}). {entry.mend}"
        ) from error
