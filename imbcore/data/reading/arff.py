"""Weka's ARFF and KEEL's variant of it. SciPy's reader takes neither KEEL, strings nor sparse rows."""

import re
from collections.abc import Iterator

from imbcore.data.reading.delimited import count_lines, lines_of
from imbcore.data.reading.grid import CellGrid, Row, grid_of
from imbcore.data.reading.limits import check_room
from imbcore.errors import ImbcoreError

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
CELL = re.compile(rf"(?:^|,)\s*+((?:\d++\s++)?(?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", data))


def unquote(cell: str) -> str:
    cell = cell.strip()
    if re.fullmatch(QUOTED, cell):
        return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), cell[1:-1])
    return "" if cell == "<null>" else cell


def read_row(line: str, defaults: Row) -> Row:
    if line.startswith("{"):
        row = defaults.copy()
        for entry in filter(None, CELL.findall(line[1:].partition("}")[0].strip())):
            position, value = entry.split(maxsplit=1)
            row[int(position)] = unquote(value)
        return row
    line = re.sub(r",\s*(\{[\d.]+\})?$", "", line) if line.endswith((",", "}")) else line
    if "'" in line or '"' in line or "<null>" in line:
        return [unquote(cell) for cell in CELL.findall(line)]
    return line.split("," if "," in line or len(defaults) == 1 else None)


def read_arff(data: bytes) -> tuple[Row, CellGrid]:
    """The attribute names and the rows of UTF-8 ARFF text."""
    numbered = enumerate(map(str.strip, lines_of(data)), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    names, defaults = [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := ATTRIBUTE.match(line):
            if attribute[2].lower().startswith("relational"):
                raise ImbcoreError("This ARFF file nests tables in its cells. Flatten it to one table first.")
            names.append(unquote(attribute[1]))
            # A value that a sparse row leaves out is zero, or the first of the declared levels.
            levels = attribute[2].startswith("{")
            defaults.append(unquote(CELL.findall(attribute[2].strip("{} "))[0]) if levels else "0")
    check_room(count_lines(data) - len(names), len(names), 1.2 * len(data))

    def rows() -> Iterator[tuple[int, Row]]:
        for number, line in lines:
            try:
                row = read_row(line, defaults)
            except (ValueError, IndexError):
                row = []
            if len(row) != len(names):
                raise ImbcoreError(
                    f"Line {number:,} does not hold the {len(names):,} values that the @attribute lines "
                    "declare. Mend or delete that line."
                )
            yield number, row

    return names, grid_of(rows())
