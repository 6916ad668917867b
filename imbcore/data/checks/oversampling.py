"""Rows that were made from other rows before the table was saved: copies, jittered copies and SMOTE's blends.

Each test is run on another class too, since coarse or clumped columns can pass it by chance.
"""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from imbcore.data.checks.identifiers import is_whole
from imbcore.data.labels import distinct
from imbcore.runtime import checkpoint
from imbcore.values import Array

FEWEST_ROWS = 20
NEIGHBOURS = 30
PROBES = 120  # rows that are tested before a whole class is
CHUNK = 6000  # rows that are searched together
MOST_COLUMNS = 16


def find_made_rows(numbers: pd.DataFrame, y: Array, copies: Array | None) -> tuple[Array, dict[int, str]]:
    """Marks the rows that oversampling made, and names its method for each class that has any."""
    made, methods, counts = np.zeros(len(y), dtype=bool), {}, np.bincount(y)
    repeats = made.copy() if copies is None else pd.Series(copies * len(counts) + y).duplicated().to_numpy()
    repeated = np.bincount(y, repeats) / counts
    # The largest class was grown only if another is about as large.
    suspects = [c for c, n in enumerate(counts) if FEWEST_ROWS <= n <= 2 * np.delete(counts, c).max()]
    columns = _measurements(numbers)

    def points(label: int, most: int | None = None) -> tuple[Array, Array]:
        rows = np.flatnonzero((y == label) & ~repeats & ~made)
        rows = rows if most is None else np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)
        return rows, _as_points(numbers[columns].iloc[rows])

    for label in suspects:
        others = [c for c in np.argsort(-counts)[:4] if c != label and counts[c] >= FEWEST_ROWS]
        if repeated[label] > max(0.3, 3 * repeated[counts >= FEWEST_ROWS].min() + 0.05):
            methods[label] = "copying"
        elif len(columns) >= 2 and others and len((own := points(label))[0]) >= FEWEST_ROWS:
            controls = [points(other, min(5 * CHUNK, 20 * len(own[0])))[1] for other in others]
            if found := _test_class(own[1], [X for X in controls if len(X) >= FEWEST_ROWS]):
                made[own[0][found[0]]], methods[label] = True, found[1]
        made |= repeats & (y == label) & (label in methods)
    return made, methods


def _test_class(X: Array, controls: list[Array]) -> tuple[Array, str] | None:
    def stands_out(share: float, least: float, others: Iterable[float]) -> bool:
        return share > least and any(share > min(3 * it + 0.05, it + 0.35) for it in others)

    for control in controls:
        if (marks := _extra_digits(X, control)).any():
            return marks, "SMOTE or copying with noise"
    # Among values with few digits, up to a fifth of real rows lie on such a line by chance.
    is_coarse = (_in_last_digits(X).std(axis=0) > 500).sum() < 3
    if stands_out(
        _share_between(X), 0.4 if is_coarse else 0.1, (_share_between(it[: max(len(X), 200)]) for it in controls)
    ):
        return _blends(X), "SMOTE or a relative of it"
    if stands_out((marks := _repeats(_clumps(X))).mean(), 0.1, (_repeats(_clumps(it)).mean() for it in controls)):
        return marks, "copying with noise"
    return None


def _last_digits(X: Array) -> Array:
    """The step between each column's possible values, such as 0.01; 0 if it has over six decimals."""
    sample, steps = X[:: max(1, len(X) // 500)], np.zeros(X.shape[1])
    for digits in range(6, -1, -1):
        steps[np.abs(sample - sample.round(digits)).max(axis=0) < 1e-9] = 10.0**-digits
    return steps


def _extra_digits(X: Array, control: Array) -> Array:
    """Marks rows with more decimals than any row of the control has, if there are many, with all sorts of values."""
    steps = _last_digits(control)
    values, steps = X[:, steps > 1e-6], steps[steps > 1e-6]
    is_finer = np.abs(values / steps - (values / steps).round()) > 1e-4
    varied = [
        len(np.unique(it[at])) > max(15, 0.05 * len(X), at.sum() / 3)
        for it, at in zip(values.T, is_finer.T, strict=True)
    ]
    marks = np.asarray(is_finer[:, varied].any(axis=1))
    # One finer column may be a finer instrument; a class with no coarse row at all comes from another source.
    return marks & (sum(varied) >= 2 and 0.1 * len(X) < marks.sum() <= len(X) - 5)


def _standardised(X: Array) -> Array:
    return (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-300)


def _neighbours(Z: Array, rows: Array | slice, k: int) -> tuple[Array, Array]:
    """The distances and positions of those rows' nearest other rows."""
    search = NearestNeighbors(n_neighbors=min(k + 1, len(Z)), algorithm="brute").fit(Z)
    distances, found = search.kneighbors(Z[rows])
    return distances[:, 1:], found[:, 1:]


def _in_last_digits(X: Array) -> Array:
    """Each column in units of its last digit, so that rounding moves no value by more than about 1."""
    return (X - X.mean(axis=0)) / np.maximum(_last_digits(X), 2e-6 * np.abs(X).max(axis=0) + 1e-300)


def _lines_through(Z: Array, fine: Array, rows: Array) -> Array:
    """For each row, the direction of a line between two of its neighbours that it lies on; zeros if there is none."""
    directions, width = [], Z.shape[1]
    near = _neighbours(Z, rows, NEIGHBOURS)[1]
    for part in np.array_split(np.arange(len(rows)), 1 + len(rows) // 500):
        offsets = fine[near[part]] - fine[rows[part], None]
        dots = offsets @ offsets.mT
        squares = np.einsum("ijj->ij", dots)
        a, b = squares[:, :, None], squares[:, None, :]
        # The squared distance from the line is (ab - dots²) over the squared length of the line.
        is_on_line = a * b - dots**2 <= 0.4 * width * (a + b - 2 * dots)
        is_end = (is_on_line & (dots < 0) & (np.minimum(a, b) > 4 * width)).any(axis=2)
        ends = near[part, np.argmax(is_end * squares, axis=1)]
        directions.append((Z[ends] - Z[rows[part]]) * is_end.any(axis=1, keepdims=True))
    return np.vstack(directions)


def _share_between(X: Array) -> float:
    """The share of rows that lie between two others, beyond what the columns' own relations give."""
    fine, probes = _in_last_digits(X), np.arange(0, len(X), 1 + len(X) // PROBES)
    # SMOTE may have chosen its neighbours in the columns' own units, or after scaling.
    Z, lines = max(
        ((Z, _lines_through(Z, fine, probes)) for Z in (_standardised(X), X)), key=lambda it: it[1].any(axis=1).sum()
    )
    if not len(lines := lines[lines.any(axis=1)]):
        return 0.0
    # A relation such as total = price puts rows on one line, or on parallel ones. Blends lie in every direction.
    lines = lines / np.maximum(Z.std(axis=0), 1e-300)
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    scattered = ((np.abs(lines @ lines.T) > 0.995).mean(axis=1) < max(0.2, 2.5 / len(lines))).sum()
    return float(scattered / len(probes))


def _blends(X: Array) -> Array:
    """Blends crowd a row's own two ends out of its neighbours, so those found are removed and the search repeated."""
    spaces, fine, left, random = (X, _standardised(X)), _in_last_digits(X), np.arange(len(X)), np.random.default_rng(0)
    sizes = [len(X)]
    while len(sizes) < 3 or (len(left) < 0.98 * sizes[-3] and len(left) > 3):
        Z, parts = spaces[len(sizes) % 2], [left]
        while len(parts[0]) > CHUNK:  # Halving along any direction keeps most neighbours together.
            orders = (part[np.argsort(Z[part] @ random.normal(size=Z.shape[1]))] for part in parts)
            parts = [half for order in orders for half in np.array_split(order, 2)]
        checkpoint()
        kept = np.concatenate(
            [part[~_lines_through(Z[part], fine[part], np.arange(len(part))).any(axis=1)] for part in parts]
        )
        sizes.append(len(left := kept))
    return ~np.isin(np.arange(len(X)), left)


def _repeats(blocks: Array) -> Array:
    return pd.Series(blocks).duplicated().to_numpy()


def find_near_copies(numbers: pd.DataFrame, is_rare: Array) -> Array | None:
    """A block number for each row, if the rows of every class come in tight clumps, as repeated measurements do."""
    columns = _measurements(numbers)
    if len(columns) < 3 or not _repeats(_clumps(_as_points(numbers[is_rare][columns]))).any():
        return None
    return blocks if _repeats(blocks := _clumps(_as_points(numbers[columns]))).mean() > 0.3 else None


def _measurements(numbers: pd.DataFrame) -> list[str]:
    names = list(islice((name for name, values in numbers.items() if distinct(values, 10) > 10), MOST_COLUMNS))
    # A whole number that never repeats may be an id given after the rows were made, which would take them off any line.
    sure = [name for name in names if not (is_whole(it := numbers[name]) and it.iloc[:CHUNK].is_unique)]
    return sure if len(sure) >= 3 else names


def _as_points(numbers: pd.DataFrame) -> Array:
    X = numbers.to_numpy(dtype=float)
    return np.where(np.isnan(X), np.nan_to_num(np.fmax.reduce(X, axis=0)), X).clip(-1e30, 1e30)


def _closeness(Z: Array) -> float:
    return float(np.quantile(_neighbours(Z, slice(None, None, 1 + len(Z) // PROBES), 1)[0], 0.25))


def _clumps(X: Array) -> Array:
    """A number for each row, shared within a clump if the rows fall into many tight clumps that lie well apart."""
    none = np.arange(len(X))
    X = X[:, (X % 1 > 0).any(axis=0)]  # Noise leaves no column of whole numbers.
    if X.shape[1] < 3 or not FEWEST_ROWS <= len(X) <= 10 * CHUNK:
        return none
    close = _closeness(Z := _standardised(X))
    if not 0 < close < 0.2 * np.sqrt(Z.shape[1]):
        return none
    # Long tails crowd the other rows together, and still do when each column is shuffled by itself.
    if close > 0.6 * _closeness(np.random.default_rng(0).permuted(Z, axis=0)):
        return none
    distances, found = _neighbours(Z, slice(None), 8)
    for reach in (6 * close, 4 * close, 2.8 * close, 2 * close):
        rows, at = np.nonzero(distances < reach)
        links = sparse.coo_matrix((np.ones(len(rows)), (rows, found[rows, at])), (len(Z),) * 2)
        blocks = connected_components(links, directed=False)[1]
        _, firsts, sizes = np.unique(blocks, return_index=True, return_counts=True)
        twins = np.flatnonzero(distances[:, 0] < reach)
        # Noise changes every value, whereas real rows that are close often share some.
        is_noise = len(twins) > FEWEST_ROWS and (X[twins] == X[found[twins, 0]]).mean() < 0.3
        is_clumped = is_noise and (sizes > 1).sum() >= 8 and sizes.max() < 0.25 * len(Z)
        if is_clumped and np.median(_neighbours(Z[firsts], slice(None), 1)[0]) > max(1.8 * reach, 5 * close):
            return blocks
    return none
