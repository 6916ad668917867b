"""A table as read from a file, and the options that steer the reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves the choice to the reader.

    The separator " " means runs of spaces. `header_row` is a line or sheet row counted from 1,
    and 0 means that there is no header.
    """

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None


AUTOMATIC = ReadOptions()


@dataclass(frozen=True, eq=False)
class Table:
    """A tidy frame with the story of how it was read.

    `source` holds the file's bytes, `options` what the caller asked for and `decided` what was used.
    `notes` are plain sentences on what the reader mended or left out. `meanings` gives better names to
    classes that go by their column, as in {"TenYearCHD = 1": "heart disease"}.
    """

    name: str
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    source: bytes = b""
    options: ReadOptions = AUTOMATIC
    decided: ReadOptions = AUTOMATIC
    sheets: tuple[str, ...] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
