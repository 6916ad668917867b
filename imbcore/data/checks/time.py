"""Labels that cluster in time, so that a row's neighbours in time would give its class away."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from imbcore.data.labels import name_words
from imbcore.data.signal import as_numbers
from imbcore.data.table import Kind
from imbcore.values import Array

TIME_WORDS = {"time", "timestamp", "ts", "date", "day", "week", "month", "hour", "step", "period", "epoch"}
LIFETIME = 40 * 365 * 86_400  # seconds; unsorted dates that span more are dates of birth
SURE = 5  # a z-score


def find_time_column(frame: pd.DataFrame, kinds: Mapping[str, Kind], is_rare: Array, rows: Array) -> str | None:
    """The date, or the number that counts time, along which the labels of `rows` cluster most."""
    strengths = {}
    for name, kind in kinds.items():
        if not (kind == "date" or (kind == "number" and TIME_WORDS & set(name_words(name)))):
            continue
        times = as_numbers(frame[name])[rows]
        known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
        if len(known) < max(100, 0.9 * len(rows)) or len(different := np.unique(times[known])) < 6:
            continue
        is_sorted = np.ptp(np.sign(np.diff(times[np.sort(known)]))) <= 1
        labels = is_rare[rows][known[np.argsort(times[known], kind="stable")]]
        sizes = np.unique(np.geomspace(5, len(labels) // 10, 5).astype(int))
        by_scale = [_clustering(labels, size) for size in sizes]
        if kind == "date" and (is_sorted or np.ptp(different) < LIFETIME):
            strengths[name] = max(by_scale)
        elif kind == "number" and (is_sorted or (len(different) >= 100 and not (different % 1).any())):
            # A number with a smooth effect may be a duration or an age. Only bursts show that it counts time.
            strengths[name] = (
                by_scale[0] if by_scale[0] > max(0.05, 3 * _share_explained(labels, sizes[-1] // 2)) else 0
            )
    return max((it for it in strengths if strengths[it] > 0.01), key=strengths.__getitem__, default=None)


def _share_explained(labels: Array, size: int) -> float:
    """The share of the labels' variance that lies between windows of that many rows, beyond chance."""
    windows = labels[: len(labels) // size * size].reshape(-1, size)
    return float((windows.sum(axis=1).var(ddof=1) / size / max(windows.var(), 1e-12) - 1) / (size - 1))


def _clustering(labels: Array, size: int) -> float:
    """`_share_explained`, or 0 where luck could have given it."""
    share, rarer = _share_explained(labels, size), max(min(labels.mean(), 1 - labels.mean()), 1e-12)
    luck = np.sqrt((2 + 1 / (size * rarer)) / (len(labels) // size))
    return share if share * (size - 1) > SURE * luck else 0.0
