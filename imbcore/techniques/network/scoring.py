"""What one network's weights predict, and how well."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from imbcore.metrics import Curve

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Epoch:
    """Scores after one epoch, without dropout. Only the losses are weighted, and they omit the penalty."""

    loss: float
    accuracy: float
    recall: float
    average_precision: float
    val_loss: float
    val_accuracy: float
    val_recall: float
    val_average_precision: float


@dataclass(frozen=True)
class Encoded:
    """Checked rows: one-hot `targets`, a column a class, and `weights` that average one."""

    X: Floats
    targets: Floats
    weights: Floats


def log_probabilities(layers: Sequence[Floats], X: Floats) -> Floats:
    """A row a class and a column a row of X. Each layer is a kernel with the biases as its last row."""
    # With the long axis last, NumPy's inner loops are long too.
    signal = X.T
    for depth, layer in enumerate(layers):
        signal = layer[:-1].T @ (np.maximum(signal, 0, out=signal) if depth else signal)
        signal += layer[-1][:, None]
    if len(signal) == 1:  # A sigmoid is a softmax whose first logit is zero.
        signal = np.vstack([np.zeros_like(signal), signal])
    signal -= signal.max(axis=0)
    return signal - np.log(np.exp(signal).sum(axis=0))


def score(layers: Sequence[Floats], rows: Encoded, positive: int) -> tuple[float, float, float, float]:
    """Loss, accuracy, recall and average precision. Without a positive row, the last two are zero."""
    logs = log_probabilities(layers, rows.X)
    loss = -float(np.mean((logs * rows.targets.T).sum(axis=0) * rows.weights))
    right = rows.targets[np.arange(len(rows.X)), logs.argmax(axis=0)]
    wanted = rows.targets[:, positive] == 1
    if not wanted.any():
        return loss, float(right.mean()), 0.0, 0.0
    return loss, float(right.mean()), float(right[wanted].mean()), Curve.of(logs[positive], wanted).average_precision
