"""What kind of thing each column holds, and a summary of it."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from imbcore.data.cells import to_dates, to_numbers
from imbcore.data.labels import distinct, merge_spellings

Kind = Literal["number", "category", "text", "date", "ignored"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def guess_kind(values: pd.Series) -> Kind:
    """Two-valued numbers are categories (flags); strings are text when they are varied sentences."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return "date"
    if pd.api.types.is_numeric_dtype(values):
        return "category" if distinct(values, 2) == 2 else "number"
    present = values.dropna()
    sample = present.iloc[:: max(1, len(present) // 2000)]
    different = sample.drop_duplicates()
    varied = len(different) > max(0.2 * len(sample), 15) or len(different) > 300
    return "text" if varied and different.str.count(r"\s+").mean() >= 2 else "category"


def as_kind(values: pd.Series, kind: Kind) -> pd.Series:
    """The column converted to hold that kind. Categories that differ only in spelling become one."""
    numeric = pd.api.types.is_numeric_dtype(values)
    if kind == "number" and not numeric:
        return to_numbers(values)
    if kind == "date" and not pd.api.types.is_datetime64_any_dtype(values):
        return to_dates(values)
    if kind == "text":
        return values.astype("str")
    if kind == "category" and not numeric:
        codes, levels = merge_spellings(values)
        merged = pd.array([str(level) for level in levels], dtype="str").take(codes, allow_fill=True)
        return pd.Series(merged, index=values.index, name=values.name)
    return values


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    """One row a column: how many cells are missing, how many values it has, and their spread."""
    rows = [(name, values.isna().sum(), values.nunique(), _spread(values)) for name, values in frame.items()]
    return pd.DataFrame(rows, columns=["column", "missing", "distinct", "spread"])


def _spread(values: pd.Series) -> str:
    present = values.dropna()
    if present.empty:
        return "empty"
    if pd.api.types.is_datetime64_any_dtype(present):
        return f"{present.min().date()} to {present.max().date()}"
    if pd.api.types.is_numeric_dtype(present) and distinct(present, 2) > 2:
        low, middle, high = (f"{value:,.6g}" for value in np.percentile(present, [0, 50, 100]))
        return f"{low} to {high}, median {middle}"
    if guess_kind(present) == "text":
        return f"about {present.str.count(' ').mean() + 1:.0f} words a row"
    shares = present.value_counts(normalize=True).head(3)
    return ", ".join(f"{str(level).removesuffix('.0')[:30]}: {share:.0%}" for level, share in shares.items())
