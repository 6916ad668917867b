"""A nearest-neighbour search that gives scikit-learn's answers sooner, and is shared between samplers.

Float32 matrix products shortlist each row's neighbours, and float64 ranks the shortlist. Wherever that
could differ from scikit-learn (a tie, or a shortlist that rounding may have cut short), scikit-learn decides.
Large sets of texts are the exception: most have several rows equally near, and any of those is taken.
"""

import copy
import hashlib
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import row_norms

from imbcore.cache import Memo
from imbcore.runtime import checkpoint
from imbcore.techniques.preprocessing import dense
from imbcore.values import Array, Matrix

SHARED_DEPTH = 4  # serves Tomek links and ENN alike
SPARE = 2
WIDEST_DENSE = 500
MANY_TEXTS = 2000
CELLS_AT_ONCE = 2**21


class FastNeighbours(NearestNeighbors):
    """What imbalanced-learn's samplers need of a neighbour estimator. Searches that `memo` has seen are free."""

    memo = Memo()

    def sharing(self, memo: Memo) -> Self:
        self.memo = memo
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def fit(self, X: Matrix, y: object = None) -> Self:
        self.rows_ = X
        return self

    def kneighbors(self, X: Matrix, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        k, rows = n_neighbors or self.n_neighbors, self.rows_
        depth = max(k, SHARED_DEPTH) + SPARE
        (size, width), is_text = rows.shape, sparse.issparse(rows) and rows.shape[1] > WIDEST_DENSE
        # A k-d tree wins in few dimensions, and a few texts take no time.
        if width <= 6 or depth > min(30, size) or (is_text and size < MANY_TEXTS):
            return NearestNeighbors(n_neighbors=k).fit(rows).kneighbors(X, return_distance=return_distance)
        search = (rows, X, depth) if is_text else (dense(rows), dense(X), depth)
        squares, found, slack = self.memo(_contents(*search), lambda: _shortlist(*search))
        tied = (np.diff(squares[:, : k + 1]) <= 1e-5 * slack[:, None]).any(axis=1)
        unsure = np.flatnonzero((tied | (squares[:, -1] - squares[:, k - 1] <= slack)) & (not is_text))
        distances, found = np.sqrt(squares[:, :k]), found[:, :k].astype(np.intp)
        if len(unsure):
            distances[unsure], found[unsure] = NearestNeighbors(n_neighbors=k).fit(rows).kneighbors(X[unsure])
        return (distances, found) if return_distance else found


def _contents(rows: Matrix, queries: Matrix, depth: int) -> tuple[object, ...]:
    arrays = (it for X in (rows, queries) for it in ((X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)))
    return (*(hashlib.sha256(np.ascontiguousarray(it).data).digest() for it in arrays), rows.shape, depth)


def _shortlist(rows: Matrix, queries: Matrix, depth: int) -> tuple[Array, Array, Array]:
    """Each query's likely nearest rows with their exact squared distances, and how far float32 may be off."""
    size, count = rows.shape[0], queries.shape[0]
    # The nearest rows lie in the groups with the smallest minima, and a minimum is far cheaper than a sort.
    members = max(1, int(np.sqrt(size / depth)))
    groups = -(-size // members)
    product = _rough_distances(rows, members * groups)
    step = int(np.clip(CELLS_AT_ONCE // max(rows.shape), 64, 1024))
    found = np.empty((count, depth), dtype=np.int32)
    for start in range(0, count, step):
        checkpoint()
        rough = product(queries[start : start + step])
        each = np.arange(len(rough))[:, None]
        best = rough.reshape(-1, members, groups).min(axis=1).argpartition(depth - 1)[:, :depth]
        near = (best[:, :, None] + groups * np.arange(members)).reshape(len(rough), -1)
        found[start : start + step] = near[each, rough[each, near].argpartition(depth - 1)[:, :depth]]
    squares = np.column_stack([row_norms(rows[near] - queries, squared=True) for near in found.T])
    squares, found = (np.take_along_axis(part, squares.argsort(), axis=1) for part in (squares, found))
    return squares, found, 1e-5 * (row_norms(queries, squared=True) + squares[:, -1])


def _rough_distances(rows: Matrix, padded: int) -> Callable[[Matrix], Array]:
    """Gives a line for each query: |row|² − 2 row·query, which orders rows as distance does. Padding is far."""
    norms = np.full((padded, 1), np.finfo(np.float32).max / 4, dtype=np.float32)
    norms[: rows.shape[0], 0] = row_norms(rows, squared=True)
    if not sparse.issparse(rows):
        right = np.hstack([np.pad(-2 * rows.astype(np.float32), [(0, padded - len(rows)), (0, 0)]), norms]).T
        return lambda queries: np.column_stack([queries, np.ones(len(queries))]).astype(np.float32) @ right
    doubled = -2 * rows.astype(np.float32)
    doubled.resize(padded, rows.shape[1])
    left = sparse.hstack([doubled, sparse.csr_matrix(norms)], format="csr")

    def product(queries: Matrix) -> Array:
        # Sparse times dense costs a row's few words for each pair, and runs along memory.
        columns = np.zeros((left.shape[1], queries.shape[0]), dtype=np.float32)
        queries.astype(np.float32).T.toarray(out=columns[:-1])
        columns[-1] = 1
        return (left @ columns).T

    return product
