"""Small variations on imbalanced-learn's samplers: the same rows sooner, and exact copying."""

from typing import Any

import numpy as np
from imblearn.base import BaseSampler
from imblearn.over_sampling import SMOTEN, SMOTENC, RandomOverSampler
from imblearn.under_sampling import CondensedNearestNeighbour, NearMiss, OneSidedSelection, TomekLinks
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import check_random_state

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


class _DenseSMOTENC(SMOTENC):
    """SMOTENC spends much of its time assigning into a sparse matrix; the same code takes dense ones."""

    def _generate_samples(self, X: Matrix, nn_data: Matrix, *args: Any, **named: Any) -> Matrix:
        return sparse.csr_matrix(super()._generate_samples(X.toarray(), nn_data.toarray(), *args, **named))


class _FastTomekLinks(TomekLinks):
    """TomekLinks takes no neighbour estimator."""

    def _fit_resample(self, X: Matrix, y: Array) -> tuple[Matrix, Array]:
        self.sample_indices_ = np.flatnonzero(~self.is_tomek(y, nearest_other(X, y), self.sampling_strategy_))
        return X[self.sample_indices_], y[self.sample_indices_]


def nearest_other(X: Matrix, y: Array) -> Array:
    """Each row's nearest neighbour. Asked class by class, as ENN asks, so that they share one search."""
    search, nearest = FastNeighbours(n_neighbors=2).fit(X), np.empty(len(y), dtype=int)
    for label in np.unique(y):
        nearest[y == label] = search.kneighbors(X[y == label], return_distance=False)[:, 1]
    return nearest


def hastened(sampler: BaseSampler) -> BaseSampler:
    """A sampler that returns the same rows as this one, sooner."""
    settings = sampler.get_params(deep=False)
    if isinstance(sampler, SMOTEN | CondensedNearestNeighbour | OneSidedSelection):
        return sampler
    if isinstance(sampler, SMOTENC):
        settings["categorical_encoder"] = _DenseDecoder()
    itself = 0 if isinstance(sampler, NearMiss) else 1
    for name in settings.keys() & {"k_neighbors", "m_neighbors", "n_neighbors"}:
        settings[name] = FastNeighbours(n_neighbors=settings[name] + itself)
    return {SMOTENC: _DenseSMOTENC, TomekLinks: _FastTomekLinks}.get(type(sampler), type(sampler))(**settings)
