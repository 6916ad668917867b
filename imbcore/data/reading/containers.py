"""The binary formats: archives, workbooks and Parquet. Each is measured before it is unpacked."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from string import ascii_uppercase
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

import imbcore.data.reading.limits as limits
from imbcore.data.reading.columns import spell
from imbcore.data.reading.grid import CellGrid, grid_of
from imbcore.errors import ImbcoreError
from imbcore.memory import MB, require_memory
from imbcore.wording import listed, quoted

ZIP, XLS, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
COMPRESSORS = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
FILLED_CELL = re.compile(rb' r="([A-Z]{1,3}\d{1,9})"[^<>/]*>')
TABLE_SUFFIXES = {".csv", ".tsv", ".data", ".dat", ".arff", ".xlsx", ".xls", ".parquet", ".gz", ".zip"}
# Calamine holds every cell between a sheet's first and last, however empty.
BYTES_PER_SHEET_CELL = 40


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Libraries fail on damaged bytes in many ways, and a Rust panic is not even an Exception."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ImbcoreError | MemoryError) or not (
            isinstance(error, Exception) or type(error).__name__ == "PanicException"
        ):
            raise
        raise ImbcoreError(
            f"This {kind} cannot be opened: it is damaged, cut short or protected by a password. "
            "Save it again, or export the table as CSV."
        ) from error


def is_workbook(data: bytes) -> bool:
    if not data.startswith(ZIP):
        return data.startswith(XLS)
    with damage_reported("zip archive or workbook"):
        return "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def check_unpacking(size: int) -> None:
    limits.check_unpacked_size(size)
    require_memory(2 * size, "Unpacking this file", limits.ADVICE)


def unzip(data: bytes, notes: list[str]) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    files = [m for m in archive.infolist() if not m.is_dir() and not re.search(r"(^|/)\.[^./]", m.filename)]
    if not files:
        raise ImbcoreError("The zip archive holds no files. Put the table in it, or upload the table itself.")
    best = max(files, key=lambda m: (PurePosixPath(m.filename).suffix.lower() in TABLE_SUFFIXES, m.file_size))
    if others := [member.filename for member in files if member is not best]:
        notes.append(f"Read {quoted(best.filename)}, the largest table in the archive, not {listed(others)}.")
    check_unpacking(best.file_size)
    return archive.open(best).read(best.file_size)


def unpack(data: bytes, notes: list[str]) -> bytes:
    """The table inside an archive, or `data` itself if it is not one."""
    for _ in range(3):
        module = next((module for magic, module in COMPRESSORS.items() if data.startswith(magic)), None)
        with damage_reported("archive"):
            if module:
                stream = module.open(io.BytesIO(data))
                # Seeking measures the stream without keeping it, and stops at its end.
                check_unpacking(size := stream.seek(limits.MAX_UNPACKED_BYTES + 1))
                stream.seek(0)
                data = stream.read(size)
            elif data.startswith(ZIP) and not is_workbook(data):
                data = unzip(data, notes)
    return data


def span(sheet: IO[bytes]) -> tuple[int, int]:
    """The last row and column that hold a value. The size that a sheet declares is often wrong."""
    rows, columns = 0, {b"A"}
    while chunk := sheet.read(4 * MB):
        if cells := FILLED_CELL.findall(chunk):
            rows = max(rows, int(cells[-1].lstrip(ascii_uppercase.encode())))
            columns |= {cell.rstrip(b"0123456789") for cell in cells}
    last = max(columns, key=lambda letters: (len(letters), letters))
    return rows, sum(26**power * (letter - 64) for power, letter in enumerate(reversed(last)))


def check_workbook(data: bytes) -> None:
    if data.startswith(XLS):
        require_memory(10 * len(data), "Reading this workbook", limits.ADVICE)
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_unpacked_size(size := sum(member.file_size for member in archive.infolist()))
    require_memory(size, "Reading this workbook", limits.ADVICE)
    sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
    spans = [span(archive.open(name)) for name in sheets]
    if len(spans) == 1:
        limits.check_shape(spans[0][0] - limits.SPARE_ROWS, spans[0][1])
    needed = size + sum(rows * columns for rows, columns in spans) * BYTES_PER_SHEET_CELL
    require_memory(needed, "Reading this workbook", "Delete the sheets, rows and columns that are not needed")


def read_sheet(
    data: bytes, wanted: str | None, decimal: str | None, notes: list[str]
) -> tuple[CellGrid, str, tuple[str, ...]]:
    """The wanted sheet, or else the first that holds a fair share of the cells; its name; all names."""
    with damage_reported("workbook"):
        check_workbook(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is not None and wanted not in names:
            raise ImbcoreError(f"The workbook has no sheet {quoted(wanted)}. Choose one of {listed(names)}.")
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        loaded: list[CalamineSheet] = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([wanted] if wanted else visible or names)
        ]
        most = max(sheet.height * sheet.width for sheet in loaded)
        sheet = next(sheet for sheet in loaded if 2 * sheet.height * sheet.width >= most)
        if wanted is None and len(names) > 1:
            notes.append(f"Read the sheet {quoted(sheet.name)}, one of {len(names)} in the workbook.")
        limits.check_room(sheet.height, sheet.width, 12 * sheet.height * sheet.width)
        rows = sheet.iter_rows() if sheet.height else ()
        grid = grid_of((line, [spell(cell, decimal) for cell in row]) for line, row in enumerate(rows, 1))
    return grid, sheet.name, names


def read_parquet(data: bytes, notes: list[str]) -> pd.DataFrame:
    with damage_reported("Parquet file"):
        meta = pq.read_metadata(pa.BufferReader(data))
        limits.check_shape(meta.num_rows, meta.num_columns)
        stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        limits.check_unpacked_size(max(stored, 8 * meta.num_rows * meta.num_columns))
        limits.check_room(meta.num_rows, meta.num_columns, 2 * stored)
        # Repeated text is stored once, so its full size shows only as it is read.
        file = pq.ParquetFile(pa.BufferReader(data))
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=2_000):
            batches.append(batch)
            size += batch.nbytes
            limits.check_unpacked_size(size)
            require_memory(size, "Unpacking this file", limits.ADVICE)
        frame = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
        if any(name is not None for name in frame.index.names):
            return frame.reset_index(allow_duplicates=True)
        if not isinstance(frame.index, pd.RangeIndex):
            notes.append("Left out the unnamed index that was saved with the table.")
        return frame
