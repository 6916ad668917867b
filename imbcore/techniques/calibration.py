"""Repairing scores that resampling or weights have pushed away from real probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from imbcore.values import Array

CALIBRATIONS = {
    "none": ("None", "Leave the scores as the model gives them."),
    "prior": ("Prior correction", "Undo the shift in class shares by formula. Needs no extra fit."),
    "sigmoid": ("Sigmoid", "Fit an S-curve to scores from three inner folds."),
    "isotonic": (
        "Isotonic",
        "Fit a rising staircase to scores from three inner folds. Needs many positives.",
    ),
}


def _shares(scores: Array) -> Array:
    totals = scores.sum(axis=1, keepdims=True)
    return np.divide(scores, totals, out=np.full_like(scores, 1 / scores.shape[1]), where=totals > 0)


@dataclass(frozen=True)
class PriorCorrection:
    """Bayes' rule, from the class shares that the model was shown to the real ones."""

    real: Array
    shown: Array

    def __call__(self, scores: Array) -> Array:
        return _shares(scores * self.real / np.where(self.shown > 0, self.shown, 1))


class LearnedCalibration:
    """A curve for each class, learned from scores on rows that their model had not seen."""

    def __init__(self, method: str, scores: Array, y: Array) -> None:
        self.method = method
        self.curves = {label: self._curve().fit(self._input(scores[:, label]), y == label) for label in np.unique(y)}

    def _curve(self) -> Any:
        if self.method == "isotonic":
            return IsotonicRegression(y_min=0, y_max=1, out_of_bounds="clip")
        return LogisticRegression(C=100)

    def _input(self, scores: Array) -> Array:
        # On the log-odds scale, the shift that resampling causes is exactly an intercept.
        return scores if self.method == "isotonic" else logit(1e-4 + scores * (1 - 2e-4))[:, None]

    def __call__(self, scores: Array) -> Array:
        repaired = np.zeros_like(scores)
        for label, curve in self.curves.items():
            given = self._input(scores[:, label])
            repaired[:, label] = curve.predict(given) if given.ndim == 1 else curve.predict_proba(given)[:, 1]
        return _shares(repaired)
