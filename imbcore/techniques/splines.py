"""Logistic regression in which each measurement may act through a smooth curve."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from imbcore.values import Array

FEWEST_VALUES, MOST_CURVES = 6, 100


class SplineLogistic(ClassifierMixin, BaseEstimator):
    """Cubic splines of each column's ranks, so that ties and long tails cannot misplace the knots."""

    def __init__(self, C: float = 0.3, n_knots: int = 4) -> None:
        self.C, self.n_knots = C, n_knots

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        self.ranks_: dict[int, tuple[Array, Array]] = {}
        for column, values in enumerate(X[:: 1 + len(X) // 5000].T):
            levels, counts = np.unique(values, return_counts=True)
            if len(levels) >= FEWEST_VALUES and len(self.ranks_) < MOST_CURVES:
                self.ranks_[column] = levels, (counts.cumsum() - counts / 2) / len(values)
        self.splines_ = SplineTransformer(self.n_knots).fit([[0.0], [1.0]])
        self.linear_ = LogisticRegression(C=self.C, max_iter=1000, tol=3e-4)
        self.classes_ = self.linear_.fit(self._expand(X), y, sample_weight).classes_
        return self

    def predict_proba(self, X: Array) -> Array:
        return self.linear_.predict_proba(self._expand(X))

    def predict(self, X: Array) -> Array:
        return self.linear_.predict(self._expand(X))

    def _expand(self, X: Array) -> Array:
        ranks = [np.interp(X[:, column], *known) for column, known in self.ranks_.items()]
        if not ranks:
            return X
        curves = self.splines_.transform(np.column_stack(ranks).reshape(-1, 1)).reshape(len(X), -1)
        return np.hstack([X.clip(-5, 5), 2 * curves])
