"""From a file, in any format, to a table."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import charset_normalizer
import pandas as pd

import imbcore.data.reading.containers as containers
import imbcore.data.reading.limits as limits
from imbcore.data.labels import match_labels
from imbcore.data.reading.arff import is_arff, read_arff
from imbcore.data.reading.columns import column_names, tidy_columns, type_columns, unique_names
from imbcore.data.reading.delimited import read_delimited
from imbcore.data.reading.layout import NO_DATA, LocatedTable, locate_table
from imbcore.data.table import AUTOMATIC, ReadOptions, Table
from imbcore.errors import ImbcoreError
from imbcore.memory import require_memory
from imbcore.wording import quoted

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FORMATS = "Save the table as CSV, Excel, Parquet or ARFF."
MARKUP = rb'(?i)\s*(<\?xml|<!doctype|<html|<table|%PDF-|(\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[)'


def read_table(source: str | Path | bytes, name: str | None = None, options: ReadOptions = AUTOMATIC) -> Table:
    """Read a file into a tidy table. The format is told from the content, never from the name.

    Parameters
    ----------
    source : str, Path or bytes
        A local file, or a file's bytes.
    name : str, optional
        What to call the table. By default, the file's name.
    options : ReadOptions, optional
        Overrides what the reader would decide.

    Returns
    -------
    Table

    Raises
    ------
    ImbcoreError
        If the file is unreadable, over a limit, or ambiguous in a way that changes values.
    """
    check_options(options)
    data, notes = load(source), list[str]()
    try:
        cells, decided, sheets = read_content(containers.unpack(data, notes), options, notes)
        if isinstance(cells, pd.DataFrame):
            typed = tidy_columns(cells, options)
        else:
            known = replace(options, separator=decided.separator, decimal=decided.decimal or options.decimal)
            typed = type_columns(cells.names, cells.columns, known)
    except MemoryError as error:
        raise ImbcoreError(f"This host ran out of memory while reading the file. {limits.ADVICE}.") from error
    if typed.frame.empty:
        raise ImbcoreError(NO_DATA)
    limits.check_shape(*typed.frame.shape)
    if typed.doubts:
        raise ImbcoreError(typed.doubts[0])
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    decided = replace(decided, decimal=typed.decimal, day_first=typed.day_first)
    return Table(name, typed.frame, (*notes, *typed.notes), data, options, decided, sheets, formats=typed.formats)


def table_of_frame(frame: pd.DataFrame) -> Table:
    typed = tidy_columns(frame)
    decided = ReadOptions(decimal=typed.decimal, day_first=typed.day_first)
    return Table("table", typed.frame, decided=decided, formats=typed.formats, given=frame.copy(deep=False))


def read_like(source: str | Path | bytes, first: ReadOptions, needed: Sequence[str]) -> pd.DataFrame:
    """A second file's cells as they were typed, read with the `first` file's options.

    An option gives way only where it does not yield the `needed` columns. No column's type is guessed.
    """
    data, errors, found = containers.unpack(load(source), []), [], list[pd.DataFrame]()
    # Text in another encoding is almost never valid UTF-8, whereas UTF-8 is valid nonsense in most others.
    encodings = ["utf-8", first.encoding, None]
    header_rows = [1, 0] if first.header_row == 0 else [None, first.header_row, 1]
    for encoding, separator, sheet, header_row in dict.fromkeys(
        product(encodings, [first.separator, None], [first.sheet, None], header_rows)
    ):
        try:
            cells = read_content(data, ReadOptions(separator, first.decimal, header_row, encoding, sheet), [])[0]
        except ImbcoreError as error:
            errors.append(error)
            continue
        frame = cells.set_axis(column_names(cells), axis=1) if isinstance(cells, pd.DataFrame) else cells.frame()
        limits.check_shape(*frame.shape)
        if (match_labels(needed, list(frame)) >= 0).all():
            return frame
        found.append(frame)
    if not found:
        raise errors[-1]
    return max(
        found, key=lambda it: (match_labels(needed, list(it)) >= 0).sum()
    )  # Whoever reads it names what it lacks.


def check_options(options: ReadOptions) -> None:
    if options.separator is not None and (len(options.separator) != 1 or options.separator in '"\r\n'):
        raise ImbcoreError("The separator must be one character, and not a quote or a line end.")
    if options.decimal not in (None, ".", ","):
        raise ImbcoreError("The decimal mark must be a point or a comma.")
    if options.header_row is not None and options.header_row < 0:
        raise ImbcoreError("The header row is counted from 1. Choose 0 if there is no header.")


def load(source: str | Path | bytes) -> bytes:
    if isinstance(source, bytes):
        limits.check_file_size(len(source))
        return source
    path = Path(source)
    try:
        limits.check_file_size(size := path.stat().st_size)
        require_memory(size, "Reading this file", limits.ADVICE)
        with path.open("rb") as file:
            return load(file.read(size or limits.MAX_FILE_BYTES + 1))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ImbcoreError(f"Cannot open {path}: {reason}. Give the path of a file on this computer.") from error


def read_content(
    data: bytes, options: ReadOptions, notes: list[str]
) -> tuple[LocatedTable | pd.DataFrame, ReadOptions, tuple[str, ...]]:
    """The table's cells (text, unless the format has types), the options that were used, and a workbook's sheets."""
    if data.startswith(containers.PARQUET):
        return containers.read_parquet(data, notes), AUTOMATIC, ()
    if containers.is_workbook(data):
        grid, sheet, sheets = containers.read_sheet(data, options.sheet, options.decimal, notes)
        cells = locate_table(grid, options.header_row, None, notes)
        return cells, ReadOptions(header_row=cells.header_line, sheet=sheet), sheets
    text, encoding = as_utf8(data, options.encoding)
    if is_arff(text):
        names, grid = read_arff(text)
        if not len(grid):
            raise ImbcoreError(NO_DATA)
        return LocatedTable(unique_names(names), grid.columns, 0), ReadOptions(decimal=".", encoding=encoding), ()
    grid, separator = read_delimited(text, options.separator, notes)
    cells = locate_table(grid, options.header_row, separator, notes)
    return cells, ReadOptions(separator, header_row=cells.header_line, encoding=encoding), ()


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """A text file's bytes as UTF-8, and the encoding that they were in."""
    is_ascii = data.isascii()
    require_memory(0 if is_ascii else 4 * len(data), "Decoding this file", limits.ADVICE)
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
