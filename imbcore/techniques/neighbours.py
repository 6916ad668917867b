"""A nearest-neighbour search that gives scikit-learn's answers sooner, and is shared between samplers.

Float32 matrix products shortlist each row's neighbours, and float64 ranks the shortlist. Wherever that
could differ from scikit-learn (a tie, or a shortlist that rounding may have cut short), scikit-learn decides.
"""

import hashlib
from typing import Any, Self

import numpy as np
from cachetools import cached
from sklearn.neighbors import NearestNeighbors

from imbcore.cache import resamplings
from imbcore.techniques.encoding import dense
from imbcore.values import Array, Matrix
from imbcore.workers import checkpoint

SHARED_DEPTH = 4  # serves Tomek links and ENN alike
SPARE = 2
CELLS_AT_ONCE = 2**21


class FastNeighbours(NearestNeighbors):
    """What imbalanced-learn's samplers need of a neighbour estimator."""

    def fit(self, X: Matrix, y: object = None) -> Self:
        self.rows_ = X
        return self

    def kneighbors(self, X: Matrix, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        k, rows = n_neighbors or self.n_neighbors, self.rows_
        depth = max(k, SHARED_DEPTH) + SPARE
        # A k-d tree wins in few dimensions, and text is too wide to make dense.
        if not (6 < rows.shape[1] <= 500 and depth <= min(30, rows.shape[0])):
            return NearestNeighbors(n_neighbors=k).fit(rows).kneighbors(X, return_distance=return_distance)
        squares, found, slack = _shortlist(dense(rows), dense(X), depth)
        tied = (np.diff(squares[:, : k + 1]) <= 1e-5 * slack[:, None]).any(axis=1)
        unsure = np.flatnonzero(tied | (squares[:, -1] - squares[:, k - 1] <= slack))
        distances, found = np.sqrt(squares[:, :k]), found[:, :k].astype(np.intp)
        if len(unsure):
            distances[unsure], found[unsure] = NearestNeighbors(n_neighbors=k).fit(rows).kneighbors(X[unsure])
        return (distances, found) if return_distance else found


def _contents(rows: Array, queries: Array, depth: int) -> tuple[object, ...]:
    digests = (hashlib.sha256(np.ascontiguousarray(part).data).digest() for part in (rows, queries))
    return (*digests, rows.shape, depth)


@cached(resamplings.entries, key=_contents, condition=resamplings.condition)
def _shortlist(rows: Array, queries: Array, depth: int) -> tuple[Array, Array, Array]:
    """Each query's likely nearest rows with their exact squared distances, and how far float32 may be off."""
    # The nearest rows lie in the groups with the smallest minima, and a minimum is far cheaper than a sort.
    members = max(1, int(np.sqrt(len(rows) / depth)))
    groups = -(-len(rows) // members)
    right = np.zeros((members * groups, rows.shape[1] + 1), dtype=np.float32)
    right[:, -1] = np.finfo(np.float32).max / 4
    right[: len(rows), :-1], right[: len(rows), -1] = -2 * rows, np.einsum("ij,ij->i", rows, rows)
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    step = int(np.clip(CELLS_AT_ONCE // len(right), 64, 1024))
    buffer = np.empty((step, len(right)), dtype=np.float32)
    squares, found = np.empty((len(queries), depth)), np.empty((len(queries), depth), dtype=np.int32)
    for start in range(0, len(queries), step):
        checkpoint()
        at = slice(start, start + step)
        rough = np.matmul(left[at], right.T, out=buffer[: len(left[at])])
        each = np.arange(len(rough))[:, None]
        best = rough.reshape(-1, members, groups).min(axis=1).argpartition(depth - 1)[:, :depth]
        near = (best[:, :, None] + groups * np.arange(members)).reshape(len(rough), -1)
        near = near[each, rough[each, near].argpartition(depth - 1)[:, :depth]]
        gaps = rows[near] - queries[at, None]
        exact = np.einsum("ijk,ijk->ij", gaps, gaps)
        order = exact.argsort()
        squares[at], found[at] = exact[each, order], near[each, order]
    return squares, found, 1e-5 * (np.einsum("ij,ij->i", queries, queries) + squares[:, -1])
