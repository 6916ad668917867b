"""From a grid to named columns of data, setting aside with a note whatever else a sheet holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from imbcore.data.reading.columns import clean, unique_names
from imbcore.data.reading.grid import CellGrid, MergedCell, Row, fill_merged, stack
from imbcore.data.reading.header import TOP_ROWS, Header, Profile, filled, find_header, kind_of
from imbcore.data.reading.numbers import Numerals, Text, cast_or_none, matches
from imbcore.errors import ImbcoreError
from imbcore.wording import counted, listed, quoted

FOOTER_ROWS = 20
TOTAL = re.compile(r"(?i)(grand |sub-?)?(totals?|totale|sum|summe|gesamt|soma|average|mean)\b.{0,20}")
NO_DATA = "The file holds no rows of data. Check that it is the right file, and the header row if you chose one."


@dataclass(frozen=True)
class LocatedTable:
    names: list[str]
    columns: list[Text]
    header_line: int

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {name: pd.array(it, dtype="str") for name, it in zip(self.names, self.columns, strict=True)}
        )


def rows_where(grid: CellGrid, patterns: list[str]) -> NDArray[np.bool_]:
    """The rows in which every cell matches its column's pattern. Most fail at the first column."""
    found = np.ones(len(grid), bool)
    for column, pattern in zip(grid.columns, patterns, strict=True):
        if not found.any():
            break
        cells = column if found.all() else column.filter(found)
        found[found] = pc.match_substring_regex(cells, pattern).fill_null(True).to_numpy()
    return found


def is_empty(column: Text) -> bool:
    return not matches(column[:50], r"\S").any() and not matches(column, r"\S").any()


def describe(grid: CellGrid, at: int) -> str:
    return f"line {grid.lines[at]:,}, {quoted(' '.join(grid.rows(at, 1)[0]))}"


def note_rows(grid: CellGrid, what: str, notes: list[str]) -> None:
    if len(grid):
        notes.append(f"Left out {counted(len(grid), 'row')} {what}, starting with {describe(grid, 0)}.")


def leave_out(grid: CellGrid, unwanted: NDArray[np.bool_], what: str, notes: list[str]) -> CellGrid:
    if unwanted.any():
        note_rows(grid.without(~unwanted), what, notes)
    return grid.without(unwanted)


def chosen_header(grid: CellGrid, line: int) -> Header:
    if line == 0:
        return Header(None, 0)
    if line not in grid.lines:
        raise ImbcoreError(
            f"No row with values starts on line {line:,}. Choose another header row in the reading options."
        )
    at = int(np.searchsorted(grid.lines, line))
    return Header(at, at + 1)


def names_of(grid: CellGrid, header: Header) -> Row:
    if header.row is None:
        return [""] * len(grid.columns)
    names = [re.sub(r"^'(.*)'$", r"\1", name) for name in grid.rows(header.row, 1)[0]]
    names[0] = re.sub(r"^# +(?=\w+$)", "", names[0])
    repeats = Counter(names)
    if header.row and grid.lines[header.row - 1] + 1 == grid.lines[header.row]:
        above = grid.rows(header.row - 1, 1)[0]
        if filled(above) > 1:
            # A heading over several columns tells their repeated names apart.
            heading = ""
            for position, (name, cell) in enumerate(zip(names, above, strict=True)):
                heading = cell or heading
                if not name or repeats[name] > 1:
                    names[position] = f"{heading} {name}".strip() if name else cell
    return names


def lacks_first_name(grid: CellGrid, header: int, named: int, profile: Profile) -> bool:
    """R writes no name over its row names, so that the header is one cell short."""
    if named + 1 != len(grid.columns) or grid.columns[named][header].is_valid:
        return False
    if not all(row[named] for row in profile.rows):
        return False
    first = grid.columns[0][header + 1 :]
    return len(pc.unique(first)) == len(first) or (profile.kinds[0] == "word" != profile.kinds[-1])


def is_total(grid: CellGrid, at: int, row: Row) -> bool:
    """A row labelled as a total, or an unlabelled one that adds up the rows above it."""
    words = [(position, cell) for position, cell in enumerate(row) if kind_of(cell) in ("word", "date")]
    if words:
        position, label = words[0]
        if any(row[:position]) or not all(TOTAL.fullmatch(cell) for _, cell in words):
            return False
        # "Total 2024" over a row with gaps is a total, but "Total Recall" over a full one is a film.
        is_plain = "" in row or not re.search(r"(?<!grand) \w", label.lower())
        return is_plain and not pc.any(pc.equal(grid.columns[position][:at], label)).as_py()
    if "" not in row or at < 3:
        return False
    sums = 0
    for column in (column for column, cell in zip(grid.columns, row, strict=True) if cell):
        numerals = Numerals.find(clean(column[: at + 1]))
        numbers = numerals.read(numerals.mark or ".")
        if not np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-4):
            return False
        sums += bool(np.count_nonzero(np.nan_to_num(numbers[:-1])) > 2)
    return sums > 0


def data_end(grid: CellGrid, profile: Profile) -> int:
    """Where the totals and remarks under the data begin."""
    start = max(1, len(grid) - FOOTER_ROWS)
    end = len(grid)
    for at, row in reversed(list(enumerate(grid.rows(start, FOOTER_ROWS), start))):
        after_gap = grid.lines[at] > grid.lines[at - 1] + 1
        cut_short = not grid.columns[-1][at].is_valid
        short = filled(row) <= min(2, profile.usual_fill - 1) and bool(row[0])
        unlike = profile.namelike(row) > 0 or (profile.namelike(row) == 0 and (after_gap or cut_short))
        lone = filled(row) == 1 and profile.usual_fill > 2 and kind_of(row[0]) == "word" and " " in row[0]
        if not ((short and (unlike or lone or row[0].endswith(":"))) or is_total(grid, at, row)):
            break
        end = at
    return end


def repair_long_rows(grid: CellGrid, width: int, separator: str, notes: list[str]) -> CellGrid:
    """Deal with the few rows that have cells past the table's `width` columns."""
    extra = np.zeros(len(grid), int)
    for count, column in enumerate(grid.columns[width:], 1):
        extra[matches(column, r"\S")] = count
    long = extra > 0
    if not long.any() or long.mean() > 0.5:
        return grid
    samples = [column.filter(~long)[:200] for column in grid.columns[:width]]
    prose = [matches(sample, r"[^\d\s]\S* +\S+ +\S").mean() for sample in samples]
    target = int(np.argmax(prose))
    ragged = grid.columns[width].null_count > 0
    if prose[target] < 0.3 or not (ragged or (target == width - 1 and long.mean() < 0.1)):
        if not ragged or long.sum() > max(2, len(grid) / 20):
            return grid
        return leave_out(grid, long, f"with more than {width:,} cells", notes)
    rows = zip(*(column.filter(long).to_pylist() for column in grid.columns), strict=True)
    repaired = []
    for row, count in zip(rows, extra[long], strict=True):
        stop = target + count + 1
        repaired.append([*row[:target], separator.join(row[target:stop]), *row[stop : width + count]])
    columns = [
        pa.chunked_array([pc.replace_with_mask(column.combine_chunks(), long, pa.array(cells, pa.string()))])
        for column, cells in zip(grid.columns, zip(*repaired, strict=True), strict=False)
    ]
    notes.append(
        f"Text that had spilled into extra columns was joined up again in {counted(len(repaired), 'row')}, "
        f"first on line {grid.lines[long][0]:,}."
    )
    return CellGrid(columns, grid.lines)


def is_saved_index(name: str, column: Text) -> bool:
    if not re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", name):
        return False
    numbers = cast_or_none(pc.utf8_trim_whitespace(column), pa.int64())
    return numbers is not None and (bool(name) or len(pc.unique(numbers)) == len(numbers))


def keep_columns(names: Row, columns: list[Text], notes: list[str]) -> tuple[Row, list[Text]]:
    """Drop unnamed empty columns and a saved index, and make the names unique."""
    kept = [(name, cells) for name, cells in zip(names, columns, strict=False) if name or not is_empty(cells)]
    if len(kept) < len(columns):
        notes.append(f"Left out {counted(len(columns) - len(kept), 'empty column')} without a name.")
    while len(kept) > 1 and any(names) and is_saved_index(*kept[0]):
        del kept[0]
        notes.append("Left out the unnamed first column, which holds saved row numbers.")
    names = [name for name, _ in kept]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        notes.append(f"Columns that share a name were numbered: {listed(repeated)}.")
    return unique_names(names), [cells for _, cells in kept]


def drop_filler(grid: CellGrid, header_line: int | None, notes: list[str]) -> CellGrid:
    """Drop empty rows, rules drawn with dashes, and comments."""
    if not grid.columns:
        raise ImbcoreError(NO_DATA)
    # Filler never starts with a number, and this test is far quicker than the patterns.
    if not grid.columns[0].null_count and cast_or_none(grid.columns[0][TOP_ROWS:], pa.float64()):
        rest = grid.between(TOP_ROWS, len(grid))
        return stack([drop_filler(grid.between(0, TOP_ROWS), header_line, notes), rest])
    blank, width = r"^[\s\x{a0}\x1a]*$", len(grid.columns)
    empty = rows_where(grid, [blank] * width)
    if inner := int(np.trim_zeros(empty, "b").sum()):
        notes.append(f"Left out {counted(inner, 'empty row')}.")
    grid = grid.without(empty)
    rules = rows_where(grid, [r"^\s*(:?[-=_*]{3}[-=_*+:| ]*)?$"] * width)
    grid = leave_out(grid, rules, "of dashes or the like", notes)
    comments = rows_where(grid, [r"^(#|%|//)", *[blank] * (width - 1)]) & (grid.lines != header_line)
    return leave_out(grid, comments, "of comments", notes) if width > 1 else grid


def locate_table(
    grid: CellGrid, header_line: int | None, separator: str | None, notes: list[str], merged: Sequence[MergedCell] = ()
) -> LocatedTable:
    """Find the table in a grid. `separator` is None for a sheet, where text cannot spill over."""
    grid = drop_filler(grid, header_line, notes)
    if not len(grid):
        raise ImbcoreError(NO_DATA)
    profile = Profile.of(grid)
    header = find_header(grid, profile) if header_line is None else chosen_header(grid, header_line)
    names = names_of(grid, header)
    data = grid.between(header.data_start, len(grid))
    if not len(data):
        raise ImbcoreError(NO_DATA)

    if header.row is None:
        note_rows(grid.between(0, header.data_start), "above the data", notes)
        notes.append("The table has no header, so its columns are numbered.")
        width = sum(2 * column.null_count <= len(data) for column in data.columns)
    else:
        note_rows(grid.between(0, header.row), "above the header", notes)
        note_rows(grid.between(header.row + 1, header.data_start), "of units or further headings", notes)
        own = [rf"^\s*\Q{cell}\E\s*$" if "\\" not in cell else "^$" for cell in grid.rows(header.row, 1)[0]]
        if any(kind_of(name) == "word" and len(name) > 1 for name in names) and len(names) > 1:
            data = leave_out(data, rows_where(data, own), "repeating the header", notes)
        width = max(position for position, name in enumerate(["-", *names]) if name)
        if lacks_first_name(grid, header.row, width, profile):
            names, width = ["", *names[:-1]], width + 1
            notes.append("The header is one name short, so the first column was taken to have none.")

    end = data_end(data, profile)
    note_rows(data.between(end, len(data)), "of totals or remarks under the data", notes)
    # Merged cells are filled only now, so that a merged title or remark is still seen as one cell.
    data = fill_merged(data.between(0, end), merged)
    if separator and 0 < width < len(data.columns):
        data = repair_long_rows(data, width, separator, notes)
    if not len(data):
        raise ImbcoreError(NO_DATA)
    if width and (short := data.columns[width - 1].null_count):
        notes.append(f"Cells were taken as missing at the end of {counted(short, 'short row')}.")
    names, columns = keep_columns(names, data.columns, notes)
    return LocatedTable(names, columns, 0 if header.row is None else int(grid.lines[header.row]))
