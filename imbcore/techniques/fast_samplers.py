"""Small variations on imbalanced-learn's samplers: the same rows sooner, and exact copying."""

from itertools import pairwise
from typing import Any

import numpy as np
from imblearn.base import BaseSampler
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, RandomOverSampler
from imblearn.under_sampling import CondensedNearestNeighbour, NearMiss, OneSidedSelection, TomekLinks
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import check_random_state

from imbcore.cache import Memo
from imbcore.techniques.neighbours import FastNeighbours
from imbcore.values import Array, Matrix


class CopyEvenly(RandomOverSampler):
    """Copies every row of a class equally often; only the remainder is drawn at random."""

    def _fit_resample(self, X: Matrix, y: Array) -> tuple[Matrix, Array]:
        random = check_random_state(self.random_state)
        copies = [
            np.resize(random.permutation(np.flatnonzero(y == label)), added)
            for label, added in self.sampling_strategy_.items()
        ]
        self.sample_indices_ = np.concatenate([np.arange(len(y)), *copies])
        return X[self.sample_indices_], y[self.sample_indices_]


class _DenseDecoder(OneHotEncoder):
    """Decoding a sparse matrix loops over its rows in Python."""

    def inverse_transform(self, X: Matrix) -> Array:
        return super().inverse_transform(X.astype(np.int8).toarray())


class _FastSMOTENC(SMOTENC):
    """SMOTENC counts the neighbours' votes afresh for every new row. This counts them once for each real row."""

    def _generate_samples(
        self, X: Matrix, nn_data: Matrix, nn_num: Array, rows: Array, cols: Array, steps: Array, y_type: int, y: object
    ) -> Matrix:
        plain, random = self.continuous_features_.size, check_random_state(self.random_state)
        levels = X[:, plain:].toarray() > 0 if self.median_std_[y_type] else self._X_categorical_minority_encoded
        votes, numbers = levels[nn_num].sum(axis=1), X[:, :plain].toarray()
        edges = np.cumsum([0, *map(len, self.categorical_encoder_.categories_)])
        chosen = np.empty((len(rows), len(edges) - 1), dtype=np.int32)
        for at, (start, end) in enumerate(pairwise(edges)):
            new, level = np.nonzero((votes[:, start:end] == votes[:, start:end].max(axis=1, keepdims=True))[rows])
            # A tie goes to the level that comes first in a shuffle, drawn as the library draws it.
            order, first = random.permutation(len(new)), np.full(len(rows), len(new))
            np.minimum.at(first, new[order], np.arange(len(new)))
            chosen[:, at] = start + level[order[first]]
        blended = SMOTE._generate_samples(self, numbers, numbers, nn_num, rows, cols, steps)
        starts = np.arange(0, chosen.size + 1, chosen.shape[1])
        one_hot = sparse.csr_matrix((np.ones(chosen.size), chosen.ravel(), starts), (len(rows), edges[-1]))
        return sparse.hstack([sparse.csr_matrix(blended), one_hot], format="csr")


class _FastTomekLinks(TomekLinks):
    """TomekLinks takes no neighbour estimator."""

    memo = Memo()

    def _fit_resample(self, X: Matrix, y: Array) -> tuple[Matrix, Array]:
        self.sample_indices_ = np.flatnonzero(
            ~self.is_tomek(y, nearest_other(X, y, self.memo), self.sampling_strategy_)
        )
        return X[self.sample_indices_], y[self.sample_indices_]


def nearest_other(X: Matrix, y: Array, memo: Memo) -> Array:
    """The nearest neighbour of each row that could be in a Tomek link. Any other row is given itself.

    A link has an end outside the largest class, so of that class only those ends' neighbours need a search.
    The others are asked class by class, as ENN asks, so that the two share one search.
    """
    search = FastNeighbours(n_neighbors=2).sharing(memo).fit(X)
    nearest, largest = np.arange(len(y)), np.bincount(y).argmax()
    for label in np.setdiff1d(y, largest):
        nearest[y == label] = search.kneighbors(X[y == label], return_distance=False)[:, 1]
    reached = np.unique(nearest[y != largest])
    if len(reached := reached[y[reached] == largest]):
        nearest[reached] = search.kneighbors(X[reached], return_distance=False)[:, 1]
    return nearest


def accelerate(sampler: BaseSampler, memo: Memo = Memo()) -> BaseSampler:
    """A sampler that returns the same rows as this one, sooner."""
    settings = sampler.get_params(deep=False)
    if isinstance(sampler, SMOTEN | CondensedNearestNeighbour | OneSidedSelection):
        return type(sampler)(**settings)
    if isinstance(sampler, SMOTENC):
        settings["categorical_encoder"] = _DenseDecoder()
    itself = 0 if isinstance(sampler, NearMiss) else 1
    for name in settings.keys() & {"k_neighbors", "m_neighbors", "n_neighbors"}:
        settings[name] = FastNeighbours(n_neighbors=settings[name] + itself).sharing(memo)
    fast: Any = {SMOTENC: _FastSMOTENC, TomekLinks: _FastTomekLinks}.get(type(sampler), type(sampler))(**settings)
    fast.memo = memo
    return fast
