"""Tables as CSV that a spreadsheet will not execute."""

import io

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from imbcore.data.reading.numbers import NUMBER

FORMULA = "[ \u00a0]*[-=+@\t\r\n\uff1d\uff0b\uff0d\uff20]"  # the last four are the full-width forms


def _inert(texts: pd.Series) -> pd.Series:
    """A leading apostrophe makes a spreadsheet read a would-be formula as text."""
    formulas = [text for text in texts[texts.str.match(FORMULA)].unique() if not NUMBER.fullmatch(text)]
    return texts.mask(texts.isin(formulas), "'" + texts) if formulas else texts


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index."""
    names = _inert(pd.Series(frame.columns).astype("str")).tolist()
    columns = [values if values.dtype.kind in "iuf" else _inert(values.astype("str")) for _, values in frame.items()]
    out = io.BytesIO()
    csv.write_csv(pa.table([pa.array(values, from_pandas=True) for values in columns], names=names), out)
    return out.getvalue()


def beside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then ours. One of theirs makes way if it has the name of one of ours."""
    return pd.concat([theirs.rename(columns={name: f"{name} (table)" for name in ours}), ours], axis=1)
