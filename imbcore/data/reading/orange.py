"""Orange's header: under the names, a row of types and a row of roles."""

import re

import numpy as np

from imbcore.data.reading.columns import unique_names
from imbcore.data.reading.grid import CellGrid
from imbcore.data.table import UNDECLARED, ColumnFormat, Declared, Kind

TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
ROLE = re.compile(r"(?:(c|class|m|meta|i|ignore|w|weight)(?: +|$))?(?:\S+=\S* *)*")


def split_orange_header(grid: CellGrid, notes: list[str]) -> tuple[CellGrid, Declared]:
    """The grid without those two rows, and what they declare. Any other grid is left as it is."""
    if len(grid) < 4 or len(grid.columns) < 2:
        return grid, UNDECLARED
    names, types, flags = grid.rows(0, 3)
    roles = [(found[1] or " ")[0] for flag in flags if (found := ROLE.fullmatch(flag))]
    # In place of "discrete", a type may list the levels.
    typed = TYPES.intersection(types) and all(it in TYPES or not it or " " in it for it in types)
    # Two full rows of single letters may as well be data.
    if not typed or len(roles) < len(flags) or all(len(cell) == 1 for cell in types + flags):
        return grid, UNDECLARED
    kinds, formats, targets = dict[str, Kind](), dict[str, ColumnFormat](), list[str]()
    for name, written, role in zip(unique_names(names), types, roles, strict=True):
        if written in ("d", "discrete") or " " in written:
            kinds[name] = "category"
        elif written not in ("", "t", "time"):
            formats[name] = ColumnFormat("number" if written.startswith("c") else "text")
        if role == "c" and not targets:
            targets.append(name)
        elif role != " ":
            kinds[name] = "ignored"
    notes.append("Took the columns' types and roles from the two rows under the header.")
    return grid.without(np.isin(np.arange(len(grid)), (1, 2))), Declared(kinds, formats, next(iter(targets), None))
