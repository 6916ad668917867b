"""The reader's conversions, for values that are already in pandas."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from imbcore.data.reading.columns import as_text, tidy_columns
from imbcore.data.reading.dates import date_orders, parse_dates
from imbcore.data.reading.numbers import Numerals

# Spellings that are as likely to be numbers or codes, and so are dates only when the user says so.
LOOSE_DATES = (
    (r"^([12]\d{3})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^([12]\d{3})(?:[-/](\d\d?)|(\d\d))$", r"\1-\2\3-01"),
    (r"^([12]\d{3})$", r"\1-01-01"),
    (r"^([A-Za-z]+[- ]\d{4})$", r"1 \1"),
)
# Least and most value, origin, and seconds a step: a spreadsheet's days, then Unix seconds and milliseconds.
COUNTED_DATES = (
    (1e4, 1e5, "1899-12-30", 86_400),
    (1e8, 1e10, "1970-01-01", 1),
    (1e11, 1e13, "1970-01-01", 1e-3),
)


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
    for pattern, replacement in LOOSE_DATES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    dates = parse_dates(text, date_orders(text)[0] is True if day_first is None else day_first)
    if np.isnat(dates).any():
        numbers = Numerals.find(text).read(".")
        for least, most, origin, seconds in COUNTED_DATES:
            counts = (least <= numbers) & (numbers < most)
            steps = np.rint(numbers[counts] * seconds * 1000).astype("timedelta64[ms]")
            dates[counts] = np.datetime64(origin) + steps
    return pd.Series(dates, index=values.index, name=values.name)


def tidy_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Give any frame the guarantees of `Table.frame`, keeping every row and column in its place.

    Text that could be read as two different numbers or dates stays text. `frame` is not changed.
    """
    return tidy_columns(frame).frame
