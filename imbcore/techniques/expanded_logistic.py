"""Logistic regression on derived features: smooth curves of each column, or likeness to landmark rows."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from imbcore.values import Array

FEWEST_VALUES, MOST_CURVES = 6, 100
LANDMARKS, RELEVANCE_ROWS = 200, 1000


class ExpandedLogistic(ClassifierMixin, BaseEstimator):
    C: float

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        self.linear_ = LogisticRegression(C=self.C, max_iter=1000, tol=3e-4)
        self.classes_ = self.linear_.fit(self._expand(X), y, sample_weight).classes_
        return self

    def predict_proba(self, X: Array) -> Array:
        return self.linear_.predict_proba(self._expand(X))

    def predict(self, X: Array) -> Array:
        return self.linear_.predict(self._expand(X))

    def _expand(self, X: Array) -> Array:
        raise NotImplementedError


class SplineLogistic(ExpandedLogistic):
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
        return super().fit(X, y, sample_weight)

    def _expand(self, X: Array) -> Array:
        ranks = [np.interp(X[:, column], *known) for column, known in self.ranks_.items()]
        if not ranks:
            return X
        curves = self.splines_.transform(np.column_stack(ranks).reshape(-1, 1)).reshape(len(X), -1)
        return np.hstack([X.clip(-5, 5), 2 * curves])


class KernelLogistic(ExpandedLogistic):
    """An RBF kernel by the Nyström method, whose distances weight each column by its importance in a few trees.

    Without those weights, columns that say nothing would drown the others. Rows are drawn evenly from the classes,
    so that the landmarks cover the rare one.
    """

    def __init__(self, C: float = 50.0, gamma: float = 0.25, random_state: int | None = None) -> None:
        self.C, self.gamma, self.random_state = C, gamma, random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        waits = np.random.default_rng(self.random_state).exponential(size=len(y)) * counts[codes]
        drawn = np.argsort(waits)[:RELEVANCE_ROWS]
        some = _shorten_tails(X[drawn])
        trees = ExtraTreesClassifier(
            10, max_features=0.5, min_samples_leaf=5, max_leaf_nodes=24, random_state=self.random_state
        )
        relevance = trees.fit(some, y[drawn]).feature_importances_ + 0.1 / X.shape[1]
        self.scales_ = np.sqrt(relevance / relevance.sum()) / _shorten_tails(X).std(axis=0).clip(0.3)
        landmarks = some[:LANDMARKS] * self.scales_
        self.kernel_ = Nystroem(gamma=self.gamma, n_components=len(landmarks), random_state=0).fit(landmarks)
        return super().fit(X, y, sample_weight)

    def _expand(self, X: Array) -> Array:
        X = _shorten_tails(X)
        return np.hstack([self.kernel_.transform(X * self.scales_), 0.1 * X])


def _shorten_tails(X: Array) -> Array:
    return 2 * np.arcsinh(X / 2)
