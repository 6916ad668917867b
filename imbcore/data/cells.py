"""The reader's conversions, for values that are already in pandas."""

import numpy as np
import pandas as pd

from imbcore.data.reading.columns import as_text, tidy_columns
from imbcore.data.reading.dates import date_orders, parse_dates
from imbcore.data.reading.numbers import Numerals


def to_numbers(values: pd.Series, decimal: str | None = None) -> pd.Series:
    """Force `values` to float64. Unreadable cells and infinities become NaN.

    Without `decimal`, the mark is the one that most cells prove, or else the point.
    """
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
    else:
        numerals = Numerals.find(as_text(values, decimal), decimal)
        numbers = numerals.read(decimal or numerals.mark or ".")
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan), index=values.index, name=values.name)


def to_dates(values: pd.Series, day_first: bool | None = None) -> pd.Series:
    """Force `values` to naive datetime64, in UTC where they have a time zone. Unreadable cells become NaT.

    Without `day_first`, the order is the one that reads more cells, or else month first.
    """
    text = as_text(values)
    dates = parse_dates(text, date_orders(text)[0] is True if day_first is None else day_first)
    return pd.Series(dates, index=values.index, name=values.name)


def tidy_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Give any frame the guarantees of `Table.frame`, keeping every row and column in its place.

    Text that could be read as two different numbers or dates stays text. `frame` is not changed.
    """
    return tidy_columns(frame).frame
