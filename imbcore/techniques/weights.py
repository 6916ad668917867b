"""Class and row weights, worked out from the rows that resampling left."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.labels import find_column, match_labels
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.techniques.recipe import Weights
from imbcore.techniques.resampling import Resampled
from imbcore.values import Array, listed


def class_weights(weights: Weights, task: Task, counts: Array) -> Array:
    """One weight for each of the task's classes, given the training rows' `counts`."""
    each = np.ones(len(counts))
    if weights == "balanced":
        each[counts > 0] = counts.sum() / (np.count_nonzero(counts) * counts[counts > 0])
    elif isinstance(weights, Mapping):
        codes = match_labels(list(weights), task.classes)
        if unknown := [label for label, code in zip(weights, codes, strict=True) if code < 0]:
            raise ImbcoreError(f"There is no class {listed(unknown)} to weight. Use {listed(task.classes)}.")
        each[codes] = list(weights.values())
    elif weights is not None:
        each[task.positive_code] = weights
    return each


def relative_weight(weights: Weights, task: Task, counts: Array) -> float:
    """How many rows of the largest other class one positive row counts for."""
    each = class_weights(weights, task, counts)
    others = np.where(np.arange(len(counts)) == task.positive_code, -1, counts)
    return float(each[task.positive_code] / each[others.argmax()])


def _holds_amounts(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and values.max() > 0 and values.min() >= 0


@results
def amount_columns(task: Task) -> list[str]:
    """The columns that could give each row a weight or a cost."""
    return [name for name in task.kinds if _holds_amounts(task.frame[name])]


def amounts(frame: pd.DataFrame, column: str) -> Array:
    """A column of weights or costs. A row with no value takes the median."""
    if not _holds_amounts(values := frame[find_column(frame, column)]):
        raise ImbcoreError(
            f'"{column}" cannot give each row a weight or a cost: that takes numbers that are zero or more, '
            "and not all zero. Choose another column."
        )
    return values.fillna(values.median()).to_numpy(dtype=float)


def row_weights(own: Array, y: Array, resampled: Resampled) -> Array:
    """The training rows' `own` weights after resampling, averaging one. A made row takes its class's mean."""
    means = np.bincount(y, own) / np.maximum(np.bincount(y), 1)
    real = resampled.rows < len(y)
    weights = np.where(real, own[np.where(real, resampled.rows, 0)], means[resampled.y])
    if np.count_nonzero(np.bincount(resampled.y, weights)) < 2:
        raise ImbcoreError("The weight column is zero for a whole class. Choose another column.")
    return weights / weights.mean()


def row_loss(score: Array, weight: float) -> tuple[Array, Array]:
    """The cross-entropy of one positive row with that weight, and of one negative row, at each score."""
    return -weight * np.log(score), -np.log1p(-score)
