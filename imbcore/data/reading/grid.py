"""Cells as text, before anything is known of headers or types. Text files and sheets both become one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from imbcore.data.reading.limits import check_room

Row = list[str]
BATCH_ROWS = 1_000


@dataclass(frozen=True)
class MergedCell:
    """The lines and column positions that one cell of a sheet covers."""

    lines: range
    columns: range


@dataclass(frozen=True)
class CellGrid:
    """Columns of text, and each row's line in the file. A cell past the end of a short line is null."""

    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, count: int) -> list[Row]:
        """A few rows as trimmed strings."""
        columns = [column.slice(start, count).to_pylist() for column in self.columns]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]

    def between(self, start: int, stop: int) -> "CellGrid":
        return CellGrid([column[start:stop] for column in self.columns], self.lines[start:stop])

    def without(self, unwanted: NDArray[np.bool_]) -> "CellGrid":
        if not unwanted.any():
            return self
        return CellGrid([column.filter(~unwanted) for column in self.columns], self.lines[~unwanted])


def fill_merged(grid: CellGrid, merged: Sequence[MergedCell]) -> CellGrid:
    """Give a merged cell's value to all that it covers, unless it starts outside the grid or is a band across it."""
    width = len(grid.columns)
    merged = [it for it in merged if 0 <= it.columns.start < width and (len(it.columns) < width or width == 1)]
    cells = {at: grid.columns[at].to_pylist() for at in {at for it in merged for at in it.columns if at < width}}
    for cell in merged:
        top, end = np.searchsorted(grid.lines, [cell.lines.start, cell.lines.stop])
        if top < end and grid.lines[top] == cell.lines.start:
            for at in cells.keys() & cell.columns:
                cells[at][top:end] = [cells[cell.columns.start][top]] * (end - top)
    columns = [pa.chunked_array([cells[at]], pa.string()) if at in cells else it for at, it in enumerate(grid.columns)]
    return CellGrid(columns, grid.lines)


def stack(grids: Sequence[CellGrid]) -> CellGrid:
    """Put grids under one another, padding the narrow ones."""
    width = max((len(grid.columns) for grid in grids), default=0)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    for grid in grids:
        padding = [pa.nulls(len(grid), pa.string())] if len(grid.columns) < width else []
        for target, column in zip_longest(chunks, grid.columns):
            target.extend(padding if column is None else column.chunks)
    lines = np.concatenate([np.empty(0, np.int64), *(grid.lines for grid in grids)])
    return CellGrid([pa.chunked_array(column, pa.string()) for column in chunks], lines)


def grid_of(numbered_rows: Iterable[tuple[int, Row]]) -> CellGrid:
    """Collect (line, cells) pairs in batches, so that few cells are Python objects at any time."""
    grids: list[CellGrid] = []
    source, height, width = iter(numbered_rows), 0, 0
    while batch := list(islice(source, BATCH_ROWS)):
        lines, rows = zip(*batch, strict=True)
        height += len(rows)
        if (widest := max(map(len, rows))) > width or len(grids) % 100 == 0:
            width = max(width, widest)
            check_room(height, width)
        columns = [pa.chunked_array([pa.array(cells, pa.string())]) for cells in zip_longest(*rows)]
        grids.append(CellGrid(columns, np.array(lines)))
    return stack(grids)
