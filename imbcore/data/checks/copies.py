"""Rows that are copies of each other, as opposed to rows that happen to be equal."""

import numpy as np
import pandas as pd

from imbcore.data.checks.findings import Finding
from imbcore.values import Array
from imbcore.wording import counted

FEW_VALUES = 20
LARGEST_BLOCK = 0.05  # of the rows: a quarter of one of five folds


def find_copies(features: pd.DataFrame, y: Array) -> tuple[Array | None, list[Finding]]:
    """A block number for each row (None where there are no copies), and the findings."""
    # Rows that all differ in their first few columns need no look at the rest.
    if features.shape[1] > 6 and equal_rows(features.iloc[:, :3]).max() == len(y) - 1:
        return None, []
    blocks = equal_rows(features)
    sizes = np.bincount(blocks)
    if sizes.max() == 1:
        return None, []
    found = _conflicts(blocks, y)
    large = _natural_blocks(blocks, sizes, y)[blocks]
    if large.any():
        message = (
            f"{counted(large.sum(), 'row')} share the same few sets of values. Such a block would fill "
            "a fold by itself, so these are split like any other rows."
        )
        found.append(Finding("equal_rows", (), message))
        blocks, _ = pd.factorize(np.where(large, len(y) + np.arange(len(y)), blocks))
    repeats = len(y) - int(blocks.max()) - 1
    if not repeats or _by_chance(features[~large], blocks[~large], y[~large]):
        return None, found
    message = (
        f"{counted(repeats, 'row')} repeat{'s' * (repeats == 1)} an earlier row. A copy in the training "
        "rows lets a model memorise the answer for the same row in the test rows, unless both stay in one fold."
    )
    return blocks, [Finding("copies", (), message), *found]


def equal_rows(features: pd.DataFrame) -> Array:
    """The same number for rows with the same values."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False).to_numpy())[0]


def in_conflict(blocks: Array, y: Array) -> Array:
    """Marks the rows that equal a row of another class."""
    one_label = np.empty(blocks.max() + 1, dtype=y.dtype)
    one_label[blocks] = y
    return np.isin(blocks, blocks[one_label[blocks] != y])


def _conflicts(blocks: Array, y: Array) -> list[Finding]:
    rows = in_conflict(blocks, y).sum()
    message = (
        f"{counted(rows, 'row')} look exactly like a row of another class. No model can get all of them "
        "right: check the labels, or add a column that tells them apart."
    )
    return [Finding("conflicts", (), message)] if rows else []


def _natural_blocks(blocks: Array, sizes: Array, y: Array) -> Array:
    """Blocks too large for a fold, unless their class is little else, which is what oversampling leaves."""
    natural = sizes > max(LARGEST_BLOCK * len(y), 20)
    for block in np.flatnonzero(natural):
        labels = np.bincount(y[blocks == block])
        in_class = blocks[y == labels.argmax()]
        if labels.max() == labels.sum() and (sizes[in_class] == 1).mean() < 0.1:
            natural[block] = False
    return natural


def _by_chance(features: pd.DataFrame, blocks: Array, y: Array) -> bool:
    """Whether columns with so few values would make this many equal rows anyway."""
    most_values = max(values.nunique() for _, values in features.items())
    # A column that tells the rows apart by itself, as text does, would only be compared with its own repeats.
    if most_values > max(FEW_VALUES, 0.9 * len(np.unique(blocks))):
        return False
    rates, surprises, expected_pairs = [], [], 0.0
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        pairs = len(rows) * (len(rows) - 1) / 2
        sizes = np.bincount(blocks[rows])
        equal = (sizes * (sizes - 1) / 2).sum()
        expected = pairs
        for _, values in features.iloc[rows[:: max(1, len(rows) // 5000)]].items():
            expected *= (values.value_counts(normalize=True, dropna=False) ** 2).sum()
        expected_pairs += expected
        rates.append((len(rows), equal / max(pairs, 1)))
        surprises.append(equal / (expected + 3 * np.sqrt(expected) + 1e-9))
    if expected_pairs < 0.01:
        return False
    if most_values > FEW_VALUES:
        return max(surprises) < 2
    # Related columns collide more often than independent ones, but then in every class alike.
    shares = [rate for size, rate in rates if size >= 20] or [0.0]
    lopsided = max(shares) > 3 * min(shares)
    return max(surprises) < 3 or (expected_pairs >= 1 and not lopsided)
