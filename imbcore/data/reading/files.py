"""From a file, in any format, to a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import pandas as pd

import imbcore.data.reading.containers as containers
import imbcore.data.reading.libsvm as libsvm
import imbcore.data.reading.limits as limits
from imbcore.data.labels import match_labels
from imbcore.data.reading.arff import is_arff, read_arff
from imbcore.data.reading.columns import as_text, column_names, tidy_columns, type_columns
from imbcore.data.reading.dates import parse_declared_dates
from imbcore.data.reading.decoding import as_utf8, non_ascii_words
from imbcore.data.reading.delimited import read_delimited
from imbcore.data.reading.layout import NO_DATA, LocatedTable, locate_table
from imbcore.data.reading.orange import split_orange_header
from imbcore.data.reading.statistical import is_statistical, read_statistical
from imbcore.data.reading.workbooks import read_sheet
from imbcore.data.table import AUTOMATIC, UNDECLARED, Declared, ReadOptions, Table
from imbcore.errors import ImbcoreError


@dataclass(frozen=True)
class Content:
    """A table's cells (text, unless the format has types), and what was learned in finding them."""

    cells: LocatedTable | pd.DataFrame
    decided: ReadOptions = AUTOMATIC
    declared: Declared = UNDECLARED
    sheets: tuple[str, ...] = ()
    decoded_words: tuple[str, ...] = ()
    is_libsvm: bool = False

    def frame(self, needed: Sequence[str]) -> pd.DataFrame:
        """The cells as they were typed, but for what only this file can say: its date formats, and unwritten zeros."""
        cells = self.cells
        frame = cells.set_axis(column_names(cells), axis=1) if isinstance(cells, pd.DataFrame) else cells.frame()
        for name, form in self.declared.formats.items():
            if form.pattern:
                frame[name] = parse_declared_dates(as_text(frame[name]), form)
        if self.is_libsvm:
            unwritten = [name for name in needed if name.startswith(libsvm.FEATURE) and name not in frame]
            return frame.reindex(columns=[*frame, *unwritten], fill_value=0.0)
        return frame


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
        content = read_content(containers.unpack(data, notes), options, notes)
        cells, decided = content.cells, content.decided
        if isinstance(cells, pd.DataFrame):
            typed = tidy_columns(cells, options)
        else:
            known = replace(options, separator=decided.separator, decimal=decided.decimal or options.decimal)
            typed = type_columns(cells.names, cells.columns, known, content.declared)
    except MemoryError as error:
        raise ImbcoreError(f"This host ran out of memory while reading the file. {limits.ADVICE}.") from error
    if typed.frame.empty:
        raise ImbcoreError(NO_DATA)
    limits.check_shape(*typed.frame.shape)
    if typed.doubts:
        raise ImbcoreError(typed.doubts[0])
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    decided = replace(decided, decimal=typed.decimal, day_first=typed.day_first)
    return Table(
        name,
        typed.frame,
        (*notes, *typed.notes),
        data,
        options,
        decided,
        content.sheets,
        formats=typed.formats,
        kinds={column: kind for column, kind in typed.kinds.items() if column in typed.frame},
        target=content.declared.target if content.declared.target in typed.frame else None,
        decoded_words=content.decoded_words,
    )


def read_cells(data: bytes, name: str, options: ReadOptions) -> Table:
    """The table without its `source`, for a caller in another process that has the file already."""
    return replace(read_table(data, name, options), source=b"")


def table_of_frame(frame: pd.DataFrame) -> Table:
    typed = tidy_columns(frame)
    decided = ReadOptions(decimal=typed.decimal, day_first=typed.day_first)
    return Table(
        "table", typed.frame, decided=decided, formats=typed.formats, kinds=typed.kinds, given=frame.copy(deep=False)
    )


def read_like(
    source: str | Path | bytes, first: ReadOptions, needed: Sequence[str], notes: list[str] | None = None
) -> pd.DataFrame:
    """A second file's cells as they were typed, read with the `first` file's options.

    An option gives way only where it does not yield the `needed` columns. No column's type is guessed.
    What had to be mended or left out is added to `notes`.
    """
    data, errors, found = containers.unpack(load(source), []), [], list[pd.DataFrame]()
    # Text in another encoding is almost never valid UTF-8, whereas UTF-8 is valid nonsense in most others.
    encodings = ["utf-8", first.encoding, None]
    header_rows = [1, 0] if first.header_row == 0 else [None, first.header_row, 1]
    for encoding, separator, sheet, header_row in dict.fromkeys(
        product(encodings, [first.separator, None], [first.sheet, None], header_rows)
    ):
        mended: list[str] = []
        try:
            content = read_content(data, ReadOptions(separator, first.decimal, header_row, encoding, sheet), mended)
        except ImbcoreError as error:
            errors.append(error)
            continue
        frame = content.frame(needed)
        limits.check_shape(*frame.shape)
        if (match_labels(needed, list(frame)) >= 0).all():
            if notes is not None:
                notes += mended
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
        with path.open("rb") as file:
            return load(file.read(size or limits.MAX_FILE_BYTES + 1))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ImbcoreError(f"Cannot open {path}: {reason}. Give the path of a file on this computer.") from error


def read_content(data: bytes, options: ReadOptions, notes: list[str]) -> Content:
    if data.startswith(containers.PARQUET):
        return Content(containers.read_parquet(data, notes))
    if is_statistical(data):
        return Content(read_statistical(data, options.encoding), ReadOptions(encoding=options.encoding))
    if containers.is_workbook(data):
        grid, merged, sheet, sheets = read_sheet(data, options.sheet, options.decimal, notes)
        grid, declared = split_orange_header(grid, notes)
        cells = locate_table(grid, options.header_row, None, notes, merged)
        return Content(cells, ReadOptions(header_row=cells.header_line, sheet=sheet), declared, sheets)
    text, encoding = as_utf8(data, options.encoding)
    words = () if encoding.startswith("utf-8") else non_ascii_words(text)
    if is_arff(text):
        cells, declared = read_arff(text)
        return Content(cells, ReadOptions(decimal=".", encoding=encoding), declared, decoded_words=words)
    if not options.separator and libsvm.is_libsvm(text):
        frame, decided = libsvm.read_libsvm(text), ReadOptions(encoding=encoding)
        return Content(frame, decided, Declared(target=libsvm.LABEL), is_libsvm=True)
    grid, separator = read_delimited(text, options.separator, notes)
    grid, declared = split_orange_header(grid, notes)
    header_row = 1 if options.header_row is None and declared is not UNDECLARED else options.header_row
    cells = locate_table(grid, header_row, separator, notes)
    decided = ReadOptions(separator, header_row=cells.header_line, encoding=encoding)
    return Content(cells, decided, declared, decoded_words=words)
