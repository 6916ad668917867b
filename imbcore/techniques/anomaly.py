"""Imbalance as anomaly detection: learn the majority class alone, and score how strange a row is."""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_regressor

from imbcore.values import Array, Matrix


class AnomalyScorer(ClassifierMixin, BaseEstimator):
    """Wraps an outlier detector, or a regressor that is trained to reproduce its input.

    Strangeness is squashed into 0..1 so that 0.5 flags as many training rows as are outside the `normal`
    class. The order of the scores means something; their values are not probabilities.
    """

    def __init__(self, detector: BaseEstimator, normal: int = 0) -> None:
        self.detector = detector
        self.normal = normal

    def fit(self, X: Matrix, y: Array) -> Self:
        self.classes_ = np.unique(y)
        usual = X[y == self.normal]
        self.detector_ = clone(self.detector)
        # scikit-learn wants a single output as a vector.
        self.detector_.fit(usual, (usual.squeeze() if is_regressor(self.detector) else None))
        strangeness = self._strangeness(X)
        self.centre_ = np.quantile(strangeness, np.mean(y == self.normal))
        self.spread_ = strangeness.std() or 1.0
        return self

    def _strangeness(self, X: Matrix) -> Array:
        if is_regressor(self.detector):
            return np.log(np.mean((self.detector_.predict(X).reshape(X.shape) - X) ** 2, axis=1) + 1e-12)
        return -self.detector_.score_samples(X)

    def predict_proba(self, X: Matrix) -> Array:
        strange = expit((self._strangeness(X) - self.centre_) / self.spread_)[:, None]
        return np.where(self.classes_ == self.normal, 1 - strange, strange)
