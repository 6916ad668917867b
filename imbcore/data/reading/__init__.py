"""Reads the file that a user has, unedited, into a tidy table.

Text and sheets become a grid of cells (`delimited`, `containers`), the table is found in the grid
(`layout`, `header`), and its columns get their types (`columns`, `numbers`, `dates`).
"""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import charset_normalizer

from imbcore.data.reading import containers, limits
from imbcore.data.reading.arff import is_arff, read_arff
from imbcore.data.reading.columns import Typed, tidy_columns, type_columns, unique_names
from imbcore.data.reading.delimited import read_delimited
from imbcore.data.reading.grid import Grid
from imbcore.data.reading.layout import NO_DATA, lay_out
from imbcore.data.table import AUTOMATIC, ReadOptions, Table
from imbcore.errors import ImbcoreError
from imbcore.memory import require_memory
from imbcore.values import quoted

__all__ = ["read_table"]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FORMATS = "Save the table as CSV, Excel, Parquet or ARFF."
MARKUP = rb'(?i)\s*(<\?xml|<!doctype|<html|<table|%PDF-|(\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[)'


def read_table(source: str | Path | bytes, name: str | None = None, options: ReadOptions = AUTOMATIC) -> Table:
    """Read a local file, or a file's bytes. The format is told from the content, never from the name.

    Raises ImbcoreError if the file is unreadable, over a limit, or ambiguous in a way that changes values.
    """
    check_options(options)
    data = source if isinstance(source, bytes) else load(Path(source))
    limits.check_file_size(len(data))
    notes: list[str] = []
    try:
        typed, decided, sheets = read_content(containers.unpack(data, notes), options, notes)
    except MemoryError as error:
        raise ImbcoreError(f"This host ran out of memory while reading the file. {limits.MEND}.") from error
    if typed.frame.empty:
        raise ImbcoreError(NO_DATA)
    limits.check_shape(*typed.frame.shape)
    if typed.doubts:
        raise ImbcoreError(typed.doubts[0])
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    decided = replace(decided, day_first=typed.day_first)
    return Table(name, typed.frame, (*notes, *typed.notes), data, options, decided, sheets)


def check_options(options: ReadOptions) -> None:
    if options.separator is not None and (len(options.separator) != 1 or options.separator in '"\r\n'):
        raise ImbcoreError("The separator must be one character, and not a quote or a line end.")
    if options.decimal not in (None, ".", ","):
        raise ImbcoreError("The decimal mark must be a point or a comma.")
    if options.header_row is not None and options.header_row < 0:
        raise ImbcoreError("The header row is counted from 1. Choose 0 if there is no header.")


def load(path: Path) -> bytes:
    try:
        limits.check_file_size(size := path.stat().st_size)
        require_memory(size, "Reading this file", limits.MEND)
        with path.open("rb") as file:
            return file.read(size or limits.MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ImbcoreError(f"Cannot open {path}: {reason}. Give the path of a file on this computer.") from error


def read_content(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[Typed, ReadOptions, tuple[str, ...]]:
    """The typed table, the options that were used, and a workbook's sheets."""
    if data.startswith(containers.PARQUET):
        return tidy_columns(containers.read_parquet(data, notes), options), AUTOMATIC, ()
    if containers.is_workbook(data):
        grid, sheet, sheets = containers.read_sheet(data, options.sheet, options.decimal, notes)
        return *read_grid(grid, options, ReadOptions(sheet=sheet), notes), sheets
    text, encoding = as_utf8(data, options.encoding)
    if is_arff(text):
        names, grid = read_arff(text)
        if not len(grid):
            raise ImbcoreError(NO_DATA)
        typed = type_columns(unique_names(names), grid.columns, replace(options, decimal="."))
        return typed, ReadOptions(encoding=encoding), ()
    grid, separator = read_delimited(text, options.separator, notes)
    return *read_grid(grid, options, ReadOptions(separator=separator, encoding=encoding), notes), ()


def read_grid(grid: Grid, options: ReadOptions, decided: ReadOptions, notes: list[str]) -> tuple[Typed, ReadOptions]:
    layout = lay_out(grid, options.header_row, decided.separator, notes)
    typed = type_columns(layout.names, layout.columns, replace(options, separator=decided.separator))
    return typed, replace(decided, header_row=layout.header_line, decimal=typed.decimal)


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """A text file's bytes as UTF-8, and the encoding that they were in."""
    is_ascii = data.isascii()
    require_memory(0 if is_ascii else 4 * len(data), "Decoding this file", limits.MEND)
    if not encoding:
        sample = data[: 2**16] if is_ascii else data
        found = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1.0)
        if (best := found.best()) is None:
            raise ImbcoreError(
                f"The file is not text in a usual encoding. {FORMATS} "
                "If it is text, choose its encoding in the reading options."
            )
        encoding = best.encoding
    try:
        encoding = codecs.lookup(encoding).name
        text = data if is_ascii and encoding == "utf-8" else data.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise ImbcoreError(
            f"The file is not in the encoding {quoted(encoding)}. Choose another in the reading options."
        ) from error
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:4096]
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) / 100 or re.match(MARKUP, start):
        raise ImbcoreError(f"The file is not a table in a format that can be read. {FORMATS}")
    return text, encoding
