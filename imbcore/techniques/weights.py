"""Class and row weights, worked out from the rows that resampling left."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from imbcore.data.labels import find_column
from imbcore.data.target import Classes
from imbcore.errors import ImbcoreError
from imbcore.techniques.resampling import Resampled
from imbcore.values import Array, Label

Weights: TypeAlias = str | float | Mapping[Label, float] | None


def class_weights(weights: Weights, classes: Classes, counts: Array) -> Array:
    """One weight for each class, given the training rows' `counts`."""
    each = np.ones(len(counts))
    if weights == "balanced":
        each[counts > 0] = counts.sum() / (np.count_nonzero(counts) * counts[counts > 0])
    elif isinstance(weights, Mapping):
        each[classes.codes_of(list(weights))] = list(weights.values())
    elif weights is not None:
        each[classes.positive] = weights
    return each


def relative_weight(weights: Weights, classes: Classes, counts: Array) -> float:
    """How many rows of the largest other class one positive row counts for."""
    each = class_weights(weights, classes, counts)
    others = np.where(np.arange(len(counts)) == classes.positive, -1, counts)
    return float(each[classes.positive] / each[others.argmax()])


def holds_amounts(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and values.max() > 0 and values.min() >= 0


def amounts(frame: pd.DataFrame, column: str) -> Array:
    """A column of weights or costs. A row with no value takes the median."""
    if not holds_amounts(values := frame[find_column(frame, column)]):
        raise ImbcoreError(
            f'"{column}" cannot give each row a weight or a cost: that takes numbers that are zero or more, '
            "and not all zero. Choose another column."
        )
    return values.fillna(values.median()).to_numpy(dtype=float)


def row_weights(own: Array, y: Array, resampled: Resampled) -> Array:
    """The training rows' `own` weights after resampling, averaging one. A synthetic row takes its class's mean."""
    means = np.bincount(y, own) / np.maximum(np.bincount(y), 1)
    real = resampled.rows < len(y)
    weights = np.where(real, own[np.where(real, resampled.rows, 0)], means[resampled.y])
    if np.count_nonzero(np.bincount(resampled.y, weights)) < 2:
        raise ImbcoreError("The weight column is zero for a whole class. Choose another column.")
    return weights / weights.mean()


def row_loss(score: Array, weight: float) -> tuple[Array, Array]:
    """The cross-entropy of one positive row with that weight, and of one negative row, at each score."""
    return -weight * np.log(score), -np.log1p(-score)
