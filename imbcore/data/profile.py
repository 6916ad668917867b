"""A one-line summary of each column."""

import numpy as np
import pandas as pd

from imbcore.data.labels import distinct
from imbcore.data.schema import guess_kind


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
