"""Columns that name a row, and say nothing about it."""

import numpy as np
import pandas as pd

from imbcore.data.checks.copies import equal_rows
from imbcore.data.labels import name_words
from imbcore.data.signal import Signal
from imbcore.data.table import Kind

# A name never decides alone. These settle a column of unique values; the weaker ones, one that also predicts nothing.
ID_WORDS = {"id", "uid", "udi", "uuid", "guid", "rownumber", "rowid", "unnamed"}
WEAK_ID_WORDS = {"index", "idx", "key", "no", "nr", "num", "number", "ref"}


def is_named_as_id(name: object, words: set[str] = ID_WORDS) -> bool:
    found = name_words(str(name))
    return bool(found) and (found[0] in words or found[-1] in words)


def is_whole(values: pd.Series) -> bool:
    if values.dtype.kind != "f":
        return values.dtype.kind in "iu"
    numbers = values.to_numpy()
    return not (numbers[:100] % 1 > 0).any() and not (numbers % 1 > 0).any()


def is_identifier(frame: pd.DataFrame, name: str, kind: Kind, signal: Signal) -> bool:
    values = frame[name]
    if kind == "date" or (values.dtype.kind != "O" and not is_whole(values)) or len(present := values.dropna()) < 10:
        return False
    if kind == "text":
        return _is_name_or_address(values, signal)
    named, count = is_named_as_id(name), present.nunique()
    if values.dtype.kind == "O":
        return bool(count > (0.5 if named or is_named_as_id(name, WEAK_ID_WORDS) else 0.9) * len(present))
    numbers = present.to_numpy(dtype=float)
    steps = np.diff(numbers)
    if count > 60 and (step := np.median(steps)) and (steps == step).mean() > 0.7:
        # A counter that restarts, such as a machine's cycle, is a measurement, unless nothing says what it counts.
        is_anonymous = named or name_words(name)[:1] in (["column"], ["index"])
        if is_anonymous or (steps * step < 0).sum() < 2:
            return True
    if count < 0.98 * len(numbers):
        return bool(named and count > 0.5 * len(numbers))
    if named or np.ptp(numbers) < 1.2 * len(numbers):
        return True
    if _hides_copies(frame):
        return True
    digits = np.bincount(np.log10(np.abs(numbers) + 0.5).clip(0).astype(int))
    same_width = digits.argmax() >= 4 and digits.max() > 0.98 * len(numbers)
    # Measured values that often lie 1 apart would also be equal now and then.
    never_equal = count == len(numbers) and (np.diff(np.sort(numbers)) == 1).sum() > 15
    return bool(same_width or never_equal or is_named_as_id(name, WEAK_ID_WORDS)) and not signal.informs(values)


def _hides_copies(frame: pd.DataFrame) -> bool:
    """Whether many rows are equal in several fine measurements, so that only a fresh number tells them apart."""
    fine = [it for it, dtype in frame.dtypes.items() if dtype.kind == "f" and not is_whole(frame[it])][:5]
    blocks = equal_rows(frame[fine]) if len(fine) >= 2 else np.arange(len(frame))
    different = blocks.max() + 1
    return bool(different < 0.9 * len(frame) and min(frame[fine].nunique()) > 0.3 * different)


def _is_name_or_address(values: pd.Series, signal: Signal) -> bool:
    sample = values.iloc[signal.rows].dropna()
    if sample.nunique() < 0.9 * len(sample) or sample.str.count(" ").mean() > 8:
        return False
    # A sentence has words in lower case; a name or an address has hardly any.
    is_label = ~sample.str.contains(r"(?:^| )[a-z]{4}") & sample.str.contains(r"[A-Z]") | sample.str.match(r"\d+ ")
    return bool(is_label.mean() > 0.9) and not signal.informs(values, is_text=True)
