"""Which row holds the column names, judged by how each of the first rows differs from the data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from imbcore.data.reading.columns import ALWAYS_MISSING, NOT_A_NUMBER
from imbcore.data.reading.dates import as_iso
from imbcore.data.reading.grid import CellGrid, Row
from imbcore.data.reading.numbers import NUMBER

TOP_ROWS = 60
BLANKS = {*(word.lower() for word in ALWAYS_MISSING), *NOT_A_NUMBER}
YEAR = re.compile(r"(19|20)\d\d")
CLOCK = re.compile(r"(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?")
UNIT = re.compile(
    r"(?i)\([^()]*\)|\[[^\[\]]*\]|[-%$€£]|°.?|[kmc]?[gm]|m?s|h|min|(year|day|month|unit)s?|usd|eur|\w{1,4}/\w{1,3}"
    r"|continuous|discrete|string|text|numeric|int(eger)?|float"
)


def kind_of(cell: str) -> str:
    if cell.lower() in BLANKS:
        return "blank"
    if cell[0].isalpha() and cell.isalpha() and cell.lower() != "inf":
        return "word"
    return "number" if NUMBER.fullmatch(cell) else "date" if as_iso(cell) or CLOCK.fullmatch(cell) else "word"


def filled(row: Row) -> int:
    return len(row) - row.count("")


def is_scale(row: Row) -> bool:
    """Whether a row's numbers run like labels: 0, 1, 2, or years, or a long rise of wavelengths."""
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = {second - first for first, second in pairwise(numbers)}
    steady = len(numbers) >= 8 or (len(numbers) >= 3 and len(steps) == 1) or row == ["0", "1"]
    return steady and (min(steps) > 0 or max(steps) < 0)


@dataclass(frozen=True)
class Profile:
    """What rows of data look like, from a sample of the whole grid."""

    kinds: list[str]
    counts: list[Counter[str]]
    usual_fill: int
    rows: list[Row]

    @classmethod
    def of(cls, grid: CellGrid) -> "Profile":
        starts = range(0, len(grid), max(TOP_ROWS, len(grid) // 4))
        rows = [row for start in starts for row in grid.rows(start, TOP_ROWS)]
        body = rows[len(rows) // 2 :]
        kinds = []
        for cells in zip(*body[:: 1 + len(body) // 30], strict=True):
            votes = Counter(kind for cell in cells if (kind := kind_of(cell)) != "blank")
            kinds.append(max(sorted(votes), key=votes.__getitem__, default="blank"))
        counts = [Counter(cells) for cells in zip(*rows, strict=True)]
        return cls(kinds, counts, median_high(map(filled, body)), body)

    @property
    def measured(self) -> int:
        """How many columns hold numbers or dates, where a name stands out."""
        return self.kinds.count("number") + self.kinds.count("date")

    def has_labels_for_numbers(self, row: Row) -> bool:
        unseen = sum(counts[cell] <= 1 for cell, counts in zip(row, self.counts, strict=True))
        others = (other for other in self.rows[-10:] if other != row)
        return 2 * unseen >= len(row) and is_scale(row) and sum(map(is_scale, others)) <= 1

    def namelike(self, row: Row) -> int:
        """Cells that stand out from their column, less those that blend in."""
        votes, labels = 0, self.has_labels_for_numbers(row)
        copies = max(1, self.rows.count(row) + 1 if self.measured else 1)
        for position, (cell, usual, counts) in enumerate(zip(row, self.kinds, self.counts, strict=True)):
            if (kind := kind_of(cell)) == "blank" or usual == "blank":
                continue
            if usual == "word":
                few_levels = 3 * len(counts) <= counts.total()
                votes += -1 if counts[cell] > copies else few_levels
            elif kind != usual or labels:
                votes += 1
            elif not YEAR.fullmatch(cell) or any(len(other[position]) == 4 for other in self.rows[-3:]):
                votes -= 1
        return votes


@dataclass(frozen=True)
class Header:
    """The row of names, if any, and the first row of data, as positions in the grid."""

    row: int | None
    data_start: int


def find_header(grid: CellGrid, profile: Profile) -> Header:
    rows = grid.rows(0, TOP_ROWS)
    enough = max(min(2, profile.usual_fill), profile.usual_fill // 2 + 1)

    def is_caption(at: int) -> bool:
        """A title, comment or "key: value" line."""
        row = rows[at]
        return filled(row) < enough or (filled(row) <= 2 < len(rows) - at and row[0].endswith(":"))

    def is_names(at: int) -> bool:
        votes = profile.namelike(rows[at])
        has_number = any(kind_of(cell) == "number" and not YEAR.fullmatch(cell) for cell in rows[at])
        return votes > 0 or (votes == 0 and not has_number and any(kind_of(c) != "blank" for c in rows[at]))

    def is_second_header(at: int) -> bool:
        pairs = zip(rows[at], profile.kinds, strict=True)
        kinds = [kind_of(cell) for cell, usual in pairs if cell and usual in ("number", "date")]
        units = bool(kinds) and all(UNIT.fullmatch(cell) for cell in rows[at] if cell)
        names = 2 <= kinds.count("word") <= profile.namelike(rows[at])
        return "number" not in kinds and "date" not in kinds and (names or units)

    def worth(at: int) -> tuple[bool, int, int]:
        names = set(rows[at]) - {""}
        return 2 * sum(not UNIT.fullmatch(name) for name in names) > len(names), len(names), at

    first = next((at for at in range(len(rows)) if not is_caption(at)), 0)
    best = first if is_names(first) else None
    # A block of metadata can be as wide as half the table, or wider if an empty line closes it.
    widest = filled(rows[first])
    for at in range(first + 1, len(rows) - 1):
        after_gap = grid.lines[at] > grid.lines[at - 1] + 1 and filled(rows[at]) >= widest
        wider = filled(rows[at]) > widest and widest < profile.usual_fill
        rival = best is None or after_gap or not is_scale(rows[at])
        if (after_gap or wider) and rival and rows[at] != rows[first] and stands_out(rows[at], profile):
            best = at
        widest = max(widest, filled(rows[at]))
        if best == at and widest >= profile.usual_fill:
            break
    if best is None:
        # Above headerless data, a short row is data too unless it holds words where numbers belong.
        return Header(None, next(at for at in range(first + 1) if at == first or is_sparse(rows[at], profile)))
    end = best + 1
    while end < min(len(rows) - 1, best + 3) and is_second_header(end):
        end += 1
    return Header(max(range(best, end), key=worth), end)


def stands_out(row: Row, profile: Profile) -> bool:
    """Strong evidence of names, as is needed to set aside the rows above."""
    levels = sum(
        kind == "word" and 3 * len(counts) <= counts.total()
        for kind, counts in zip(profile.kinds, profile.counts, strict=True)
    )
    return profile.namelike(row) >= max(1, 0.75 * (profile.measured + levels))


def is_sparse(row: Row, profile: Profile) -> bool:
    """A row of data with many empty cells."""
    is_key = kind_of(row[0]) == "word" and filled(row) <= 2
    return profile.namelike(row) < 0 and not is_key
