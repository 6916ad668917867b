"""Weka's ARFF and KEEL's variant of it. SciPy's reader takes neither KEEL, strings nor sparse rows."""

import re
from collections.abc import Iterator

import pandas as pd

from imbcore.data.reading.columns import unique_names
from imbcore.data.reading.delimited import count_lines, lines_of
from imbcore.data.reading.grid import Row, grid_of
from imbcore.data.reading.layout import NO_DATA, LocatedTable
from imbcore.data.reading.limits import check_room
from imbcore.data.table import ColumnFormat, Declared, Kind
from imbcore.errors import ImbcoreError
from imbcore.wording import quoted

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
CELL = re.compile(rf"(?:^|,)\s*+((?:\d++\s++)?(?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
ROLE = re.compile(r"(?i)@(input|output)s?\s+(.*)")
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+")
ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
# Java's SimpleDateFormat letters as strptime's, for runs of one, two, three, and four or more.
DATE_LETTERS = {"y": "YyYY", "M": "mmbB", "E": "aaaA", "d": "d", "D": "j", "H": "H", "k": "H", "h": "I", "m": "M"}
DATE_LETTERS |= {"s": "S", "S": "f", "a": "p", "z": "Z", "Z": "z", "X": "z"}


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", data))


def unquote(cell: str) -> str:
    cell = cell.strip()
    if re.fullmatch(QUOTED, cell):
        return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), cell[1:-1])
    return "" if cell == "<null>" else cell


def without_comment(line: str) -> str:
    return (BEFORE_COMMENT.findall(line)[0] if "%" in line else line).strip()


def date_format(java: str) -> ColumnFormat:
    def translate(part: re.Match[str]) -> str:
        if not part[1]:
            return "%%" if part[0] == "%" else part[0][1:-1].replace("%", "%%") or "'"
        letters = DATE_LETTERS[part[1]]
        return "%" + letters[min(len(part[0]), len(letters)) - 1]

    try:
        pattern = re.sub(r"'[^']*'|%|([A-Za-z])\1*", translate, java)
        pd.to_datetime(["1"], format=pattern, errors="coerce")
    except (KeyError, ValueError, re.error) as error:
        raise ImbcoreError(
            f"The date format {quoted(java)} cannot be read. Write the dates as yyyy-MM-dd, or declare them as string."
        ) from error
    day_first = None if java == ISO_PATTERN else 0 <= pattern.find("%d") < pattern.find("%m")
    return ColumnFormat("date", day_first=day_first, pattern=pattern)


def declare(types: dict[str, str], roles: dict[str, Row]) -> Declared:
    """From each attribute's type as it is written, and the names in KEEL's @inputs and @outputs."""
    kinds, formats = dict[str, Kind](), dict[str, ColumnFormat]()
    for name, written in types.items():
        if written.startswith("{"):
            kinds[name] = "category"
        elif written.lower().startswith("date"):
            formats[name] = date_format(unquote(written[4:]) or ISO_PATTERN)
        else:
            formats[name] = ColumnFormat("text" if written.lower().startswith("string") else "number")
    inputs, outputs = ([name for name in roles.get(role, []) if name in types] for role in ("input", "output"))
    if inputs and not outputs:
        outputs = [name for name in types if name not in inputs][-1:]
    unused = [name for name in types if name not in outputs[:1] and (name in outputs or name not in (inputs or types))]
    return Declared(kinds | dict.fromkeys(unused, "ignored"), formats, outputs[0] if outputs else None)


def read_row(line: str, defaults: Row) -> Row:
    if line.startswith("{"):
        row = defaults.copy()
        entries = re.sub(r"\}\s*(,?\s*\{[\d.]+\})?,?$", "", line[1:])
        for entry in filter(None, CELL.findall(entries.strip())):
            position, value = entry.split(maxsplit=1)
            row[int(position)] = unquote(value)
        return row
    line = re.sub(r",\s*(\{[\d.]+\})?$", "", line) if line.endswith((",", "}")) else line
    if "'" in line or '"' in line or "<null>" in line:
        return [unquote(cell) for cell in CELL.findall(line)]
    return line.split("," if "," in line or len(defaults) == 1 else None)


def read_arff(data: bytes) -> tuple[LocatedTable, Declared]:
    """The rows of UTF-8 ARFF text, and what its header declares."""
    lines = ((number, line) for number, line in enumerate(map(without_comment, lines_of(data)), 1) if line)
    names, types, defaults, roles = [], [], [], {}
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := ATTRIBUTE.match(line):
            if attribute[2].lower().startswith("relational"):
                raise ImbcoreError("This ARFF file nests tables in its cells. Flatten it to one table first.")
            names.append(unquote(attribute[1]))
            types.append(written := attribute[2])
            # A value that a sparse row leaves out is zero, or the first of the declared levels.
            zero = "" if written.lower().startswith(("string", "date")) else "0"
            defaults.append(unquote(CELL.findall(written.strip("{} "))[0]) if written.startswith("{") else zero)
        elif role := ROLE.match(line):
            roles[role[1].lower()] = [unquote(name) for name in CELL.findall(role[2])]
    check_room(count_lines(data) - len(names), len(names))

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

    if not len(grid := grid_of(rows())):
        raise ImbcoreError(NO_DATA)
    names = unique_names(names)
    return LocatedTable(names, grid.columns, 0), declare(dict(zip(names, types, strict=True)), roles)
