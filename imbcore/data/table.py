"""A table as read from a file, and the options that steer the reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import pandas as pd

from imbcore.display import Result

Kind = Literal["number", "category", "text", "date", "ignored"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves a choice to the reader.

    Parameters
    ----------
    separator : str, optional
        One character. " " means runs of spaces.
    decimal : {".", ","}, optional
    header_row : int, optional
        The line or sheet row of the column names, counted from 1. 0 means that there is no header.
    encoding : str, optional
        Any encoding that Python knows.
    sheet : str, optional
        The name of a workbook's sheet.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    """

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None


AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class ColumnFormat:
    """How one column's cells became values."""

    type: Literal["number", "boolean", "time", "date", "text"]  # a time of day is a number of hours
    decimal: str = "."  # the mark of a cell that fits both
    strict: bool = False  # a cell that fits only the other mark is unreadable
    unit: str = ""
    day_first: bool | None = None  # None where no cell showed the order
    loose: bool = False  # years, months and day numbers are dates too
    missing: frozenset[str] = frozenset()  # words that were taken as missing, beyond the usual ones
    pattern: str = ""  # the date format that the file declares, as strptime writes it


@dataclass(frozen=True)
class Declared:
    """What a file says of its own columns. It is believed before anything is inferred from the cells."""

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    target: str | None = None


UNDECLARED = Declared()


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """A tidy frame, with a record of how it was read.

    Attributes
    ----------
    name : str
    frame : DataFrame
        Numbers, booleans, dates and text, under unique names.
    notes : tuple of str
        What the reader repaired or left out.
    source : bytes
        The file, if the table came from one.
    options, decided : ReadOptions
        What the caller asked for, and what was used.
    sheets : tuple of str
        All of a workbook's sheets.
    meanings : mapping
        Better names for classes that go by their column, as in ``{"TenYearCHD = 1": "heart disease"}``.
    formats : mapping of str to ColumnFormat
        For each column that needed more than a plain conversion.
    kinds : mapping
        The kinds of column that the file declares.
    target : str or None
        The target that the file declares.
    decoded_words : tuple of str
        A few words with letters beyond ASCII from a file that is not UTF-8, to check its encoding by.
    """

    name: str
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    source: bytes = b""
    options: ReadOptions = AUTOMATIC
    decided: ReadOptions = AUTOMATIC
    sheets: tuple[str, ...] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    target: str | None = None
    decoded_words: tuple[str, ...] = ()
    given: pd.DataFrame | None = None  # the DataFrame that the table was made from, before it was tidied

    def __repr__(self) -> str:
        return f"Table({self.name!r}, rows={len(self.frame)}, columns={self.frame.shape[1]})"

    @cached_property
    def all_formats(self) -> dict[str, ColumnFormat]:
        """A column that showed no decimal mark or date order of its own has the file's."""
        found = {}
        for name, dtype in self.frame.dtypes.items():
            form = self.formats.get(name)
            if dtype.kind == "M" and (form is None or form.day_first is None):
                form = replace(form or ColumnFormat("date"), day_first=self.decided.day_first)
            elif dtype.kind in "iuf" and form is None:
                by_comma = self.decided.decimal == "," and not (self.frame[name] % 1 > 0).any()
                form = ColumnFormat("number", "," if by_comma else ".")
            found[name] = form or ColumnFormat("boolean" if dtype.kind == "b" else "text")
        return found
