"""Excel and OpenDocument workbooks. Each is measured before it is loaded."""

import io
import re
import zipfile
from string import ascii_uppercase
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

import imbcore.data.reading.limits as limits
from imbcore.data.reading.columns import spell
from imbcore.data.reading.containers import XLS, damage_reported, is_ods
from imbcore.data.reading.grid import CellGrid, MergedCell, grid_of
from imbcore.errors import ImbcoreError
from imbcore.memory import MB
from imbcore.wording import listed, quoted

FILLED_CELL = re.compile(rb' r="([A-Z]{1,3}\d{1,9})"[^<>/]*>')
MAX_SHEET_CELLS = 30_000_000


def span(sheet: IO[bytes]) -> tuple[int, int]:
    """The last row and column that hold a value. The size that a sheet declares is often wrong."""
    rows, columns = 0, {b"A"}
    while chunk := sheet.read(4 * MB):
        if cells := FILLED_CELL.findall(chunk):
            rows = max(rows, int(cells[-1].lstrip(ascii_uppercase.encode())))
            columns |= {cell.rstrip(b"0123456789") for cell in cells}
    last = max(columns, key=lambda letters: (len(letters), letters))
    return rows, sum(26**power * (letter - 64) for power, letter in enumerate(reversed(last)))


def ods_spans(content: IO[bytes]) -> list[tuple[int, int]]:
    """`span` for each OpenDocument sheet, in which one element may stand for a million equal rows or cells."""
    spans, row, column = list[tuple[int, int]](), 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            row = 0
            spans.append((0, 0))
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                spans[-1] = row, max(column, spans[-1][1])

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(content)
    return spans


def check_workbook(data: bytes) -> None:
    if data.startswith(XLS):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
    spans = ods_spans(archive.open("content.xml")) if is_ods(archive) else [span(archive.open(it)) for it in sheets]
    if len(spans) == 1:
        limits.check_shape(spans[0][0] - limits.SPARE_ROWS, spans[0][1])
    # Calamine holds every cell between a sheet's first and last, however empty.
    if sum(rows * columns for rows, columns in spans) > MAX_SHEET_CELLS:
        raise ImbcoreError(
            f"The workbook's sheets span more than the limit of {MAX_SHEET_CELLS:,} cells. Delete the sheets, rows and "
            "columns that are not needed, or export the table as CSV."
        )


def read_sheet(
    data: bytes, wanted: str | None, decimal: str | None, notes: list[str]
) -> tuple[CellGrid, list[MergedCell], str, tuple[str, ...]]:
    """The wanted sheet, or else the first that holds a fair share of the cells; its merges; its name; all names."""
    with damage_reported("workbook"):
        check_workbook(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is not None and wanted not in names:
            raise ImbcoreError(f"The workbook has no sheet {quoted(wanted)}. Choose one of {listed(names)}.")
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        # Calamine does not report the merged cells of an OpenDocument sheet.
        merges = data.startswith(XLS) or not is_ods(zipfile.ZipFile(io.BytesIO(data)))
        loaded: list[CalamineSheet] = [
            book.get_sheet_by_name(name, load_merged_cells=merges)
            for name in ([wanted] if wanted else visible or names)
        ]
        most = max(sheet.height * sheet.width for sheet in loaded)
        sheet = next(sheet for sheet in loaded if 2 * sheet.height * sheet.width >= most)
        if wanted is None and len(names) > 1:
            notes.append(f"Read the sheet {quoted(sheet.name)}, one of {len(names)} in the workbook.")
        limits.check_room(sheet.height, sheet.width)
        rows = sheet.iter_rows() if sheet.height else ()
        grid = grid_of((line, [spell(cell, decimal) for cell in row]) for line, row in enumerate(rows, 1))
        skipped = sheet.end[1] + 1 - len(grid.columns) if sheet.end else 0  # empty columns on the left
        merged = [
            MergedCell(range(top + 1, bottom + 2), range(left - skipped, right + 1 - skipped))
            for (top, left), (bottom, right) in (sheet.merged_cell_ranges if merges else ())
        ]
    return grid, merged, sheet.name, names
