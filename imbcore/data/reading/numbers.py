"""Numbers as people write them: either decimal mark, thousands, currencies, units and brackets."""

import re
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from imbcore.data.table import ColumnFormat

Text: TypeAlias = pa.ChunkedArray
Numbers: TypeAlias = NDArray[np.int64 | np.float64]

CURRENCY = r"(?:US|R|[ACS])?[$€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|INR|JPY|BRL|Rs\.?"
UNIT = r" ([A-Za-z°μ][A-Za-z/23]*)$"
# Applied in order, these leave a sign, digits, marks and an exponent.
RESPELLINGS = (
    (r"[−–]", "-"),
    (rf"^([-+(]?) ?(?:{CURRENCY}) ?", r"\1"),
    (rf" ?(?:{CURRENCY}|%)([-)]?)$", r"\1"),
    (r"^\(([\d., ]+)\)$", r"-\1"),
    (r"^([\d., ]+)-$", r"-\1"),
)


def matches(text: Text, pattern: str) -> NDArray[np.bool_]:
    """Which cells hold the regular expression. Missing cells do not."""
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def grammar(decimal: str) -> str:
    """A regular expression for a number with that decimal mark, without its sign."""
    group = "[,'’ ]" if decimal == "." else "[.'’ ]"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{lakhs})"
    return rf"(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf|infinity)"


# One cell that is a number under either mark, with whatever may stand around it.
NUMBER = re.compile(
    rf"(?i)'?(?:[-+−( ]|{CURRENCY})*(?:{grammar('.')}|{grammar(',')})(?:(?:[-%) ]|{CURRENCY})*| [a-z]{{1,6}})'?"
)


def cast_or_none(text: Text, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        # A cast goes through every cell even after a failure, so a few are tried first.
        text[:50].cast(kind)
        return text.cast(kind)
    except pa.ArrowInvalid:
        return None


def narrowest(digits: Text) -> Numbers | None:
    """Plainly spelled numbers as integers if they all are, or else as floats. None for other text."""
    if (floats := cast_or_none(digits, pa.float64())) is None:
        return None
    integers = None if digits.null_count else cast_or_none(digits, pa.int64())
    return (floats if integers is None else integers).to_numpy()


def are_codes(text: Text) -> bool:
    """Whether leading zeros mark whole numbers as codes: 00501, or 042 beside 0042, but not the months 01 to 12."""
    from_zero = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), pa.scalar(1, pa.int32())))
    padded = matches(text.filter(from_zero), r"^\d+$").sum() if pc.any(from_zero).as_py() else 0
    if not padded or matches(text, r"^[-+]\d|\d[.,]\d").any():
        return False
    digits = text.filter(matches(text, r"^\d+$"))
    shortest, longest = pc.min_max(pc.binary_length(digits)).as_py().values()
    if shortest == longest:
        return longest > 2
    if padded < max(2, len(digits) / 100):
        return False  # A slip of the hand among plain numbers.
    return longest > 2 or len(pc.unique(digits)) > len(pc.unique(pc.utf8_ltrim(digits, "0")))


def _shared_unit(cells: Text) -> str:
    """Only a unit that the column shares can go: 3 days and 3 weeks are different amounts."""
    with_unit = cells.filter(matches(cells, r"\d" + UNIT))
    units = pc.unique(pc.replace_substring_regex(with_unit, "(?s)^.*" + UNIT, r"\1"))
    return units[0].as_py() if len(units) == 1 and 2 * len(with_unit) > matches(cells, r"\d").sum() else ""


@dataclass(frozen=True)
class Numerals:
    """A column's cells stripped to digits and marks, and the decimal marks that each can be read with."""

    bare: Text
    fits: dict[str, NDArray[np.bool_]]
    has_symbols: bool
    has_dollars: bool
    unit: str

    @classmethod
    def find(cls, text: Text, decimal: str | None = None, unit: str | None = None) -> "Numerals":
        """With `decimal`, cells that need the other mark are unreadable. Without `unit`, it is the column's own."""
        bare, has_symbols, has_dollars = text, False, False
        if matches(text, r"[^\d.,eE+-]|-$").any():
            bare = pc.utf8_normalize(text, "NFKC")
            has_symbols = bool(matches(bare, rf"\d ?(?:%|{CURRENCY})|(?:{CURRENCY}) ?-?\d").any())
            has_dollars = bool(matches(bare, r"^[-(]?[$£]").any())
            for pattern, replacement in RESPELLINGS:
                bare = pc.replace_substring_regex(bare, pattern, replacement)
            if unit := _shared_unit(bare) if unit is None else unit:
                bare, has_symbols = pc.replace_substring_regex(bare, f" {unit}$", ""), True
        fits = {mark: matches(bare, f"(?i)^[-+]?{grammar(mark)}$") & (decimal in (None, mark)) for mark in ".,"}
        return cls(bare, fits, has_symbols, has_dollars, unit or "")

    @property
    def readable(self) -> NDArray[np.bool_]:
        return self.fits["."] | self.fits[","]

    @property
    def mark(self) -> str | None:
        """The decimal mark that the cells prove, if any: 0,5 proves the comma, and 1,234 nothing."""
        lead = int(self.fits["."].sum()) - int(self.fits[","].sum())
        return "." if lead > 0 else "," if lead < 0 else None

    @property
    def doubtful(self) -> str | None:
        """A cell whose value depends on the decimal mark."""
        cells = self.bare.filter(self.fits["."] & self.fits[","] & matches(self.bare, "[.,]"))
        return cells[0].as_py() if len(cells) else None

    @property
    def likely_mark(self) -> str | None:
        """The mark that the style of a column of doubtful cells points to."""
        if self.has_dollars:
            return "."
        # No decimal format both pads 1,230 with a zero and leaves 950 without decimals.
        if matches(self.bare, r"^-?[1-9]\d{0,2}$").any():
            for group, mark in (",.", ".,"):
                if matches(self.bare, rf"[{group}]\d\d0$").any():
                    return mark
        return None

    def digits(self, decimal: str) -> Text:
        """The cells in plain spelling, with `decimal` as the mark wherever it fits; null where none does."""
        with_comma = self.fits[","] if decimal == "," else self.fits[","] & ~self.fits["."]
        plain = pc.replace_substring_regex(self.bare, r"[,'’ ]|^\+", "")
        if with_comma.any():
            ungrouped = pc.replace_substring_regex(self.bare, r"[.'’ ]|^\+", "")
            plain = pc.if_else(with_comma, pc.replace_substring(ungrouped, ",", "."), plain)
        return pc.if_else(self.readable, plain, None)

    def read(self, decimal: str) -> NDArray[np.float64]:
        return self.digits(decimal).cast(pa.float64()).to_numpy()


def parse_numbers(text: Text, form: ColumnFormat) -> Numbers:
    """Each cell's number under that format, or NaN. No cell's value depends on another's."""
    plain = narrowest(text) if form.decimal == "." else None
    if plain is None:
        plain = narrowest(Numerals.find(text, form.decimal if form.strict else None, form.unit).digits(form.decimal))
    assert plain is not None
    return plain
