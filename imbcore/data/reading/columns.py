"""From columns of text, or of anything, to numbers, dates, flags and text under unique names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from imbcore.data.reading.dates import TIME_OF_DAY, as_iso, date_orders, parse_dates, parse_declared_dates, parse_times
from imbcore.data.reading.numbers import Numbers, Numerals, Text, are_codes, matches, narrowest
from imbcore.data.table import AUTOMATIC, UNDECLARED, ColumnFormat, Declared, Kind, ReadOptions
from imbcore.wording import counted, listed, quoted

ERRORS = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!", "SPILL!", "CALC!", "NV", "WERT!"]
ALWAYS_MISSING = ["", "?", *(f"#{error}" for error in ERRORS)]
# Among words these may be real values, such as Namibia's code or a category "None".
NOT_A_NUMBER = ["na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "nil", "missing", "\\n"]
NOT_A_NUMBER += [".", "..", "-", "--", "–", "—"]
EITHER_MARK = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
# A column with no more distinct numbers than this may be a set of codes.
FEW_CODES = 12
SAMPLE = 100


def unique_names(names: Iterable[str]) -> list[str]:
    """Name blank columns by position, and number repeats without taking another column's name."""
    wanted = [name.strip() or f"column {position}" for position, name in enumerate(names, 1)]
    taken, uses, result = set(wanted), Counter[str](), []
    for name in wanted:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})" in taken:
            uses[name] += 1
        result.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return result


def spell(value: object, decimal: str | None = None) -> str:
    """Any value as a cell of text that reads back as that value."""
    if isinstance(value, float | np.floating | Decimal):
        text = f"{value:f}" if isinstance(value, Decimal) else repr(float(value)).removesuffix(".0")
        # The extra zero keeps a true 1.234 from being read as a thousand and more.
        return (text + "0" if re.match(EITHER_MARK, text) else text).replace(".", decimal or ".")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).encode(errors="replace").decode()


def clean(text: Text) -> Text:
    """Trim cells, unwrap those in single quotes, and make the plainly missing ones null."""
    text = pc.utf8_trim_whitespace(text)
    if pc.any(pc.starts_with(text, "'")).as_py():
        text = pc.replace_substring_regex(text, r"^'\s*([^']*?)\s*'$", r"\1")
    missing = pc.is_in(text, pa.array(ALWAYS_MISSING, text.type))
    return pc.if_else(missing, None, text) if pc.any(missing).as_py() else text


def as_text(values: pd.Series, decimal: str | None = None) -> Text:
    """Any Series as clean text."""
    if not isinstance(values.dtype, pd.StringDtype):
        pairs = zip(values.astype(object), values.isna(), strict=True)
        values = [None if missing else spell(value, decimal) for value, missing in pairs]
    text = pa.array(values, pa.large_string(), from_pandas=True)
    return clean(text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text]))


def without_gaps(text: Text) -> Text:
    """The cells that would have to be read for this to be a column of numbers or dates."""
    return text.filter(~pc.is_in(pc.utf8_lower(text), pa.array(NOT_A_NUMBER)).to_numpy()).drop_null()


def is_number_column(cells: Text, readable: NDArray[np.bool_]) -> bool:
    """Whether the words among the numbers are dirt, rather than levels such as "3+" or "other"."""
    words = cells.filter(~readable)
    if len(words) <= 1:
        return bool(readable.sum() > len(words))
    counts = pc.value_counts(words).field("counts").to_numpy()
    if matches(pc.unique(words), r"^[A-Z]+-?\d+$").sum() >= 5:
        return False  # A family of codes, such as the diagnoses 250, V57 and E909.
    if len(pc.unique(cells.filter(readable))) <= FEW_CODES:
        return bool(counts.max() <= max(1, len(cells) / 200) and len(words) <= len(cells) / 20)
    return len(words) <= len(cells) * (0.4 if len(counts) <= 3 else 0.05)


@dataclass
class TypedFrame:
    """A tidy frame, what was decided on the way, and the questions that left a column as text."""

    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    formats: dict[str, ColumnFormat] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    decimal: str | None = None
    day_first: bool | None = None


class TypeInference:
    """Types a table's columns in two passes, so that one column's evidence can resolve another's ambiguity."""

    def __init__(self, options: ReadOptions, declared: Declared) -> None:
        self.options = options
        self.declared = declared.formats
        self.result = TypedFrame(kinds=dict(declared.kinds))
        self.values: dict[str, object] = {}
        self.numerals: dict[str, tuple[Text, Numerals]] = {}
        self.dates: dict[str, tuple[Text, bool | None, str | None]] = {}
        self.marks = Counter[str]()
        self.remarks: defaultdict[str, list[str]] = defaultdict(list)

    def add_numbers(self, name: str, numbers: Numbers) -> None:
        if (infinite := np.isinf(numbers)).any():
            numbers = np.where(infinite, np.nan, numbers)
            self.remarks["Infinite values became missing"].append(name)
        # Arrays that Arrow lends are read-only, and a table's user may want to edit it.
        self.values[name] = np.require(numbers, requirements="W")

    def add_text(self, name: str, text: Text) -> None:
        """Add a column of clean text."""
        form = self.declared.get(name)
        if self.result.kinds.get(name) == "category":
            self.add_levels(name, text)
        elif form and form.type == "text":
            self.values[name] = pd.array(text, dtype="str")
        elif form and form.type == "date":
            self.values[name] = dates = parse_declared_dates(text, form)
            self.record(name, form, text.filter(np.isnat(dates)))
        elif not self.add_plain_numbers(name, text, narrowest(text)):
            self.infer_type(name, text)

    def add_levels(self, name: str, text: Text) -> None:
        """A category's levels are stored as numbers or flags only if each would be written back as it was."""
        levels, numbers = pc.unique(text).drop_null(), narrowest(text)
        if numbers is not None and matches(levels, r"^(0|-?[1-9]\d{0,14})$").all():
            self.add_numbers(name, numbers)
        elif len(pc.unique(pc.utf8_lower(levels))) == len(levels) and matches(text, "(?i)^(true|false)$").all():
            self.values[name] = matches(text, "(?i)^t")
        else:
            self.values[name] = pd.array(text, dtype="str")

    def infer_type(self, name: str, text: Text) -> None:
        self.values[name] = pd.array(text, dtype="str")
        sample = without_gaps(text.drop_null()[:SAMPLE])
        if not len(sample):
            sample = without_gaps(text)[:SAMPLE]
        if not len(sample):
            if text.null_count == len(text):
                self.values[name] = np.full(len(text), np.nan)
        elif matches(sample, "(?i)^(true|false)$").all():
            if matches(text, "(?i)^(true|false)$").all():
                self.values[name] = matches(text, "(?i)^t")
        elif matches(sample, r"[\d\x{ff10}-\x{ff19}]").any():
            if 2 * sum(as_iso(cell) is not None for cell in sample.to_pylist()) > len(sample):
                self.dates[name] = (text, *date_orders(text))
            elif 2 * matches(sample, TIME_OF_DAY).sum() > len(sample):
                self.add_times(name, text)
            elif self.holds_codes(name, text):
                self.remarks["Numbers with leading zeros were kept as codes"].append(name)
            elif Numerals.find(sample, self.options.decimal).readable.any():
                self.add_written_numbers(name, text)

    def holds_codes(self, name: str, text: Text) -> bool:
        return name not in self.declared and are_codes(text)

    def add_times(self, name: str, text: Text) -> None:
        cells = without_gaps(text)
        if is_number_column(cells, matches(cells, TIME_OF_DAY)):
            self.add_numbers(name, hours := parse_times(text))
            self.record(name, ColumnFormat("time"), text.filter(np.isnan(hours)))
            self.remarks["Times were read as a number of hours"].append(name)

    def add_plain_numbers(self, name: str, text: Text, numbers: Numbers | None) -> bool:
        """The quick way, for a column that needs no repair and leaves no doubt."""
        if numbers is None or not len(text):
            return False
        is_float, sample = numbers.dtype.kind == "f", text[:SAMPLE]
        if is_float and (matches(sample, r"\.") & ~matches(sample, EITHER_MARK)).any():
            if self.options.decimal == ",":
                return False
            self.marks["."] += 1
        elif (is_float and matches(text, r"\.|^\d{16,}$").any()) or self.holds_codes(name, text):
            return False
        self.add_numbers(name, numbers)
        return True

    def add_written_numbers(self, name: str, text: Text) -> None:
        cells = without_gaps(text)
        # Floats would merge identifiers of so many digits.
        if matches(cells, r"^\d{16,}$").all():
            return
        numerals = Numerals.find(text, self.options.decimal)
        readable = pc.is_in(cells, pc.unique(text.filter(numerals.readable))).to_numpy()
        if is_number_column(cells, readable):
            self.numerals[name] = (text, numerals)
            if numerals.mark and matches(numerals.bare.filter(numerals.readable), "[.,]").any():
                self.marks[numerals.mark] += 1

    def record(self, name: str, form: ColumnFormat, unread: Text) -> None:
        """Keep the column's format, with the words in it that were taken as missing."""
        words = without_gaps(unread)
        self.result.formats[name] = replace(form, missing=frozenset(pc.unique(words).to_pylist()))
        if len(words):
            self.result.notes.append(
                f"In {quoted(name)}, {counted(len(words), 'cell')} that could not be read as a {form.type} "
                f"became missing, such as {quoted(words[0].as_py())}."
            )

    def convert_numbers(self) -> None:
        usual = self.options.decimal or max(self.marks, key=self.marks.__getitem__, default=None)
        for name, (text, numerals) in self.numerals.items():
            mark = numerals.mark or usual
            if not mark and (cell := numerals.doubtful):
                # A lone point is a decimal point, except in the semicolon files of decimal-comma countries.
                mark = "." if "." in cell and self.options.separator != ";" else numerals.likely_mark
                if not mark:
                    self.result.doubts.append(
                        f"In the column {quoted(name)}, the mark in {quoted(cell)} could set off decimals or "
                        "thousands, and nothing in the file says which. Choose the decimal mark in the "
                        "reading options."
                    )
                    continue
                self.result.decimal = mark
            numbers = narrowest(numerals.digits(mark or "."))
            assert numbers is not None
            self.add_numbers(name, numbers)
            form = ColumnFormat("number", mark or ".", bool(self.options.decimal), numerals.unit)
            self.record(name, form, text.filter(~numerals.readable))
            if matches(numerals.bare.filter(numerals.readable), ",").any():
                role = "decimal marks" if mark == "," else "thousands separators"
                self.remarks[f"Commas were read as {role}"].append(name)
            if numerals.has_symbols:
                self.remarks["Currency signs, percent signs or units were dropped"].append(name)
        self.result.decimal = usual or self.result.decimal or "."

    def convert_dates(self) -> None:
        proven = {order for _, order, _ in self.dates.values()} - {None}
        usual = proven.pop() if len(proven) == 1 else None
        for name, (text, own, cell) in self.dates.items():
            order = own if own is not None or not cell else usual
            if self.options.day_first is not None and (own is not None or cell):
                order = self.options.day_first
            if order is None and cell:
                if not re.match(r"\d+\.", cell):
                    self.result.doubts.append(
                        f"In the column {quoted(name)}, every date, such as {quoted(cell)}, fits both day "
                        "first and month first. Choose the date order in the reading options."
                    )
                    continue
                order = True  # Dates with dots are not written month first.
            dates = parse_dates(text, bool(order))
            unread = without_gaps(text.filter(np.isnat(dates)))
            if len(unread) > max(1, 0.1 * (~np.isnat(dates)).sum()) or np.isnat(dates).all():
                continue
            self.values[name] = dates
            self.record(name, ColumnFormat("date", day_first=order), unread)
            if order is not None:
                self.result.day_first = order
                self.remarks[f"Dates were read {'day' if order else 'month'} first"].append(name)
            if matches(text, r":\d\d(?:\.\d+)? ?[-+]\d\d").any():
                self.remarks["Times with an offset were converted to UTC"].append(name)

    def finish(self, names: Sequence[str], rows: int) -> TypedFrame:
        self.convert_numbers()
        self.convert_dates()
        self.result.notes += [f"{remark} in {listed(where)}." for remark, where in self.remarks.items()]
        values = {name: self.values[name] for name in names}
        self.result.frame = pd.DataFrame(values, index=pd.RangeIndex(rows), copy=False)
        return self.result


def type_columns(names: Sequence[str], columns: Sequence[Text], options: ReadOptions, declared: Declared) -> TypedFrame:
    """Type columns of text. `names` must be unique."""
    inference = TypeInference(options, declared)
    # Most of the time goes into the casts, and Arrow runs those outside Python's lock.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for name, text, numbers in zip(names, columns, pool.map(narrowest, columns), strict=True):
            form = declared.formats.get(name)
            may_be_numbers = declared.kinds.get(name) != "category" and (form is None or form.type == "number")
            if not (may_be_numbers and inference.add_plain_numbers(name, text, numbers)):
                inference.add_text(name, clean(text))
    return inference.finish(names, len(columns[0]))


def column_names(frame: pd.DataFrame) -> list[str]:
    """Any frame's column labels as unique text."""
    labels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    return unique_names(" ".join(str(part) for part in label if pd.notna(part) is True) for label in labels)


def as_naive_dates(values: pd.Series) -> pd.Series:
    """Dates with a time zone become UTC."""
    if isinstance(values.dtype, np.dtype):
        return values
    return pd.Series(pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy(), values.index)


def is_categorical(values: pd.Series) -> bool:
    dtype = values.dtype
    is_dictionary = isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype)
    return is_dictionary or isinstance(dtype, pd.CategoricalDtype)


def tidy_columns(frame: pd.DataFrame, options: ReadOptions = AUTOMATIC) -> TypedFrame:
    """Type the columns of any frame, sharing the memory of those that are tidy already.

    Text that could be read as two different numbers or dates stays text. `frame` is not changed.
    """
    names, inference = column_names(frame), TypeInference(options, UNDECLARED)
    for name, (_, values) in zip(names, frame.reset_index(drop=True).items(), strict=True):
        if is_category := is_categorical(values):
            inference.result.kinds[name] = "category"
            values = values.astype(object).mask(values.isna()).infer_objects()
        kind = values.dtype.kind
        if is_category and kind not in "iuf":
            inference.add_levels(name, as_text(values))
        elif kind == "M":
            inference.values[name] = as_naive_dates(values)
        elif kind == "m":
            inference.values[name] = values.dt.total_seconds().astype(float)
        elif kind == "b" and not values.hasnans:
            inference.values[name] = values.astype(bool)
        elif kind in "iu" and not values.hasnans and (kind == "i" or not (values >= 2**63).any()):
            inference.values[name] = values.astype(np.int64)
        elif kind in "iuf":
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
            if values.dtype == np.float64 and not np.isinf(numbers).any():
                inference.values[name] = values
            else:
                inference.add_numbers(name, numbers.copy())
        else:
            inference.add_text(name, as_text(values, options.decimal))
    return inference.finish(names, len(frame))
