"""From delimited text to a grid: which separator, and where each cell ends."""

import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from imbcore.data.reading.grid import CellGrid, Row, grid_of, stack
from imbcore.data.reading.limits import MAX_COLUMNS, MAX_FILE_BYTES, check_room, check_shape
from imbcore.data.reading.numbers import NUMBER
from imbcore.wording import counted

SEPARATORS = ("\t", ";", "|", ",", " ")
COMMENTS = ("#", "%", "//")
HEAD_ROWS = 200
HEAD_BYTES = 2**20
# Signs that a cell holds several cells, cut by some other separator.
UNCUT = re.compile(r'[\t;|,]|^[-\d.?]+( +[-\d.?]+)+$|^[^"]*"[^"]*$')

# The csv module's limit of 128 kB a cell is less than a long e-mail. It is raised in a second instance of the
# module, because the first one's limit belongs to the whole process.
_SPEC: Any = find_spec("_csv")
csv: Any = module_from_spec(_SPEC)
_SPEC.loader.exec_module(csv)
csv.field_size_limit(MAX_FILE_BYTES)


def lines_of(data: bytes) -> Iterator[str]:
    """The lines of UTF-8 text, whichever way they end."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="replace")


def count_lines(data: bytes) -> int:
    view = np.frombuffer(data, np.uint8)
    end = ord("\n" if b"\n" in data[:HEAD_BYTES] else "\r")
    return sum(int(np.count_nonzero(view[at : at + 2**18] == end)) for at in range(0, len(view), 2**18)) + 1


class Records:
    """Iterates over (line number, cells). Quotes follow the CSV rules, or are text where they break them."""

    def __init__(self, data: bytes, separator: str, width: int = 0) -> None:
        self.separator, self.width = separator, width
        self.lines = lines_of(data)
        self.returned: deque[str] = deque()
        # Lines that may be read twice in search of a closing quote. The cap keeps the time linear.
        self.spare_lines = 1_000 + len(data) // 10
        self.line = 0
        self.strays: list[int] = []

    def next_line(self) -> str:
        return self.returned.popleft() if self.returned else next(self.lines, "")

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        at_top = True
        while line := self.next_line():
            self.line += 1
            number = self.line
            # Among the data, a mark that is joined to a word is more likely a hashtag or a code.
            marked = line.startswith(COMMENTS) and (at_top or not line[1:2].isalnum())
            if not marked or self.separator + '"' in line:
                at_top = False
                yield number, self.unquote(line) if '"' in line else self.split(line)
            elif len(cells := self.split(line)) == self.width:
                yield number, cells
            elif at_top and self.separator == " " and cells[0] == "#" and len(cells) == self.width + 1:
                yield number, cells[1:]  # NumPy writes its header as a comment.
            else:
                yield number, [line.rstrip("\n")]

    def split(self, line: str) -> Row:
        return line.split() if self.separator == " " else line.rstrip("\n").split(self.separator)

    def unquote(self, line: str) -> Row:
        taken = [line]

        def feed() -> Iterator[str]:
            yield line.strip().replace("\t", " ") + "\n" if self.separator == " " else line
            while self.spare_lines > 0 and (more := self.next_line()):
                taken.append(more)
                yield more

        try:
            cells = next(csv.reader(feed(), delimiter=self.separator, skipinitialspace=True, strict=True))
            if len(taken) == 1 or not self.are_rows(taken, cells):
                self.line += len(taken) - 1
                return cells
        except csv.Error:
            pass
        self.returned.extendleft(reversed(taken[1:]))
        self.spare_lines -= len(taken) - 1
        self.strays.append(self.line)
        return self.split_loosely(line)

    def are_rows(self, lines: list[str], cells: Row) -> bool:
        """Whether two stray quotes happen to pair up across lines that are each a whole row."""
        rows = [self.split(line) for line in lines if line.strip()]
        if self.width < 2 or any(len(row) != self.width for row in rows):
            return False
        numbers = {tuple(bool(NUMBER.fullmatch(cell)) for cell in row) for row in rows}
        # Prose has commas of its own, so two lines with the right count prove little.
        alike = len(numbers) == 1 and (any(numbers.pop()) or len(rows) > 3)
        return alike or len(cells) != self.width or self.separator == "\t"

    def split_loosely(self, line: str) -> Row:
        """Split a line whose quotes are unpaired, undoubled or escaped with a backslash."""
        plain = self.split(line)
        cells: Row = []
        at = 0
        closers = [i for i, piece in enumerate(plain) if re.search(r'(?<!\\)"\s*$', piece)][::-1]
        while at < len(plain):
            while closers and closers[-1] < at + (plain[at].strip() == '"'):
                closers.pop()
            if plain[at].lstrip().startswith('"') and closers:
                inner = self.separator.join(plain[at : closers[-1] + 1]).strip()[1:-1]
                cells.append(inner.replace('\\"', '"').replace('""', '"'))
                at = closers[-1] + 1
            else:
                cells.append(plain[at])
                at += 1
        return plain if len(plain) == self.width != len(cells) else cells


def survey(data: bytes, separator: str) -> tuple[float, int]:
    """How well a separator cuts the first rows, and the usual number of cells that it gives."""
    records = islice(Records(data[:HEAD_BYTES], separator), HEAD_ROWS // 2)
    rows = [cells for _, cells in records if any(cells)]
    rows = [row for row in rows if not row[0].startswith(COMMENTS)] or rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 1
    width = max(widths, key=lambda size: (widths[size], size))
    evenness = widths[width] / len(rows)
    # Any sentence has spaces, so they separate columns only if they do so evenly.
    if widths.total() < len(rows) / 4 or (separator == " " and evenness < 0.6):
        return 0, width
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:30]][-300:]
    if separator == "\t":
        # Commas in sentences are the usual reason to choose tabs.
        cells = [cell.replace(", ", " ") for cell in cells]
    whole = sum(not UNCUT.search(cell) or bool(NUMBER.fullmatch(cell)) for cell in cells) / len(cells)
    return evenness + whole - (0.1 if separator == " " else 0), width


def read_evenly(data: bytes, start: int, separator: str, width: int, first_line: int) -> CellGrid | None:
    """Arrow's much faster reading from byte `start`, if all lines have `width` cells and simple quotes."""
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(data)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2 * 2**20),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except ValueError:
        return None
    columns = table.columns
    for position, column in enumerate(columns if data.find(b'"', start) >= 0 else []):
        if pc.any(opened := pc.starts_with(column, '"')).as_py():
            if not pc.all(pc.match_substring_regex(column.filter(opened), '^"[^"]*"$')).as_py():
                return None
            columns[position] = pc.if_else(opened, pc.ascii_trim(column, '"'), column)
    return CellGrid(columns, np.arange(len(table)) + first_line)


def read_delimited(data: bytes, separator: str | None, notes: list[str]) -> tuple[CellGrid, str]:
    """Cut UTF-8 text into a grid, and say which separator was used."""
    if hint := re.match(rb'(?i)"?sep=([\t -~])"?[,;\t]*(?=[\r\n])', data):
        # The line end stays, so that lines keep their numbers.
        separator, data = separator or hint[1].decode(), data[hint.end() :]
    surveys = {option: survey(data, option) for option in ([separator] if separator else SEPARATORS)}
    if not separator:
        separator = max(surveys, key=lambda option: surveys[option][0])
    width, lines = surveys[separator][1], count_lines(data)
    check_shape(0, width)
    if b'"' not in data[:HEAD_BYTES]:
        check_room(lines, width)
    else:
        # Quoted cells may span lines, so the rows can only be estimated, and are counted as they come.
        probe = Records(data[:HEAD_BYTES], separator, width)
        rows = sum(1 for _ in islice(probe, HEAD_ROWS))
        check_room(lines * rows // max(1, probe.line), min(width, MAX_COLUMNS))

    records = Records(data, separator, width)
    stream = iter(records)
    head, body = grid_of(islice(stream, HEAD_ROWS)), None
    start = data[:HEAD_BYTES]
    if len(head) == HEAD_ROWS and separator != " " and f'{separator} "'.encode() not in start:
        ends = list(islice(re.finditer(rb"\r\n?|\n", data), records.line + 1))
        if len(ends) > records.line:
            body = read_evenly(data, ends[-2].end(), separator, width, records.line + 1)
    grid = stack([head, grid_of(stream) if body is None else body])
    if records.strays:
        notes.append(
            f"Stray quotes were read as text on {counted(len(records.strays), 'line')}, "
            f"first on line {records.strays[0]:,}."
        )
    return grid, separator
