"""Repairing scores that resampling or weights have pushed away from real probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV

from imbcore.values import Array

CALIBRATIONS = {
    "none": ("None", "Leave the scores as the model gives them."),
    "prior": (
        "Prior correction",
        "Undo the shift in class shares: by formula for logistic regression, or else by a sigmoid.",
    ),
    "sigmoid": ("Sigmoid", "Fit an S-curve to scores from three inner folds."),
    "isotonic": (
        "Isotonic",
        "Fit a rising step function to scores from three inner folds. Needs many positives.",
    ),
}


@dataclass(frozen=True)
class PriorCorrection:
    """Bayes' rule, from the class shares that the model was shown to the real ones."""

    real: Array
    shown: Array

    def __call__(self, scores: Array) -> Array:
        scores = scores * self.real / np.where(self.shown > 0, self.shown, 1)
        return scores / scores.sum(axis=1, keepdims=True)


class _Scores(ClassifierMixin, BaseEstimator):
    """Passes scores through, so that scikit-learn's calibrator can learn from scores that exist already."""

    def __init__(self, log_odds: bool) -> None:
        self.log_odds = log_odds

    def fit(self, scores: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, scores: Array) -> Array:
        scores = scores[:, self.classes_[1] if len(self.classes_) == 2 else self.classes_]
        # On the log-odds scale, the shift that resampling causes is exactly an intercept.
        return logit(1e-4 + scores * (1 - 2e-4)) if self.log_odds else scores


class LearnedCalibration:
    """A curve for each class, learned from scores on rows that their model had not seen."""

    def __init__(self, method: str, scores: Array, y: Array) -> None:
        every_row = [(np.arange(len(y)),) * 2]
        self.curves = CalibratedClassifierCV(_Scores(method == "sigmoid"), method=method, cv=every_row).fit(scores, y)
        self.curves.cv = None  # It is as long as the training rows.

    def __call__(self, scores: Array) -> Array:
        calibrated = np.zeros_like(scores)
        calibrated[:, self.curves.classes_] = self.curves.predict_proba(scores)
        return calibrated
