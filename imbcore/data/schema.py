"""How each column is read. That is decided once, on the training table, and after that only applied."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from imbcore.data.labels import distinct, match_labels, merge_spellings
from imbcore.data.reading.columns import NOT_A_NUMBER, as_naive_dates, as_text, column_names, without_gaps
from imbcore.data.reading.dates import date_orders, parse_dates, parse_declared_dates, parse_loose_dates, parse_times
from imbcore.data.reading.files import read_like
from imbcore.data.reading.numbers import Numerals, Text, matches, parse_numbers
from imbcore.data.table import AUTOMATIC, ColumnFormat, Kind, ReadOptions, Table
from imbcore.data.writing_systems import IDEOGRAPHS, UNSPACED_LETTERS
from imbcore.errors import ImbcoreError
from imbcore.values import Array
from imbcore.wording import listed, quoted


def guess_kind(values: pd.Series) -> Kind:
    """Two-valued numbers are categories (flags); strings are text when they are varied sentences."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return "date"
    if pd.api.types.is_numeric_dtype(values):
        return "category" if distinct(values, 2) == 2 else "number"
    present = values.dropna()
    sample = present.iloc[:: max(1, len(present) // 2000)]
    different = sample.drop_duplicates()
    varied = len(different) > max(0.2 * len(sample), 15) or len(different) > 300
    # Where no spaces are written, a run of about a word's length stands for one.
    word_breaks = rf"\s+|[{IDEOGRAPHS}]{{2,3}}|[{UNSPACED_LETTERS}]{{6}}"
    return "text" if varied and different.str.count(word_breaks).mean() >= 2 else "category"


def convert(values: pd.Series, kind: Kind) -> tuple[pd.Series, ColumnFormat | None]:
    """A training column as that kind, with the format that it took if it was stored as another."""
    numeric, form = pd.api.types.is_numeric_dtype(values), None
    if kind == "category" and not numeric:
        codes, levels = merge_spellings(values)
        merged = pd.array([str(level) for level in levels], dtype="str").take(codes, allow_fill=True)
        return pd.Series(merged, index=values.index, name=values.name), None
    if kind == "text":
        return values.astype("str"), None
    if kind == "number" and not numeric:
        numerals = Numerals.find(as_text(values))
        form = ColumnFormat("number", numerals.mark or ".", unit=numerals.unit)
    elif kind == "date" and values.dtype.kind != "M":
        form = ColumnFormat("date", day_first=bool(date_orders(as_text(values))[0]), loose=True)
    if form is None:
        return values, None
    parsed = _parse(text := as_text(values), form)
    words = frozenset(pc.unique(without_gaps(text.filter(pd.isna(parsed)))).to_pylist())
    return pd.Series(parsed, values.index, name=values.name), replace(form, missing=words)


def _parse(text: Text, form: ColumnFormat) -> Array:
    if form.type != "date":
        numbers = parse_numbers(text, form)
        if form.type == "boolean":
            numbers = np.where(matches(text, "(?i)^(true|false)$"), matches(text, "(?i)^t"), numbers)
        elif form.type == "time":
            numbers = np.where(np.isnan(hours := parse_times(text)), numbers, hours)
        return np.where(np.isinf(numbers), np.nan, numbers) if numbers.dtype.kind == "f" else numbers
    if form.pattern:
        return parse_declared_dates(text, form)
    parse = parse_loose_dates if form.loose else parse_dates
    if form.day_first is not None:
        return parse(text, form.day_first)
    by_day, by_month = parse(text, True), parse(text, False)
    return np.where(np.isnat(by_month) | matches(text, r"^\d+\."), by_day, by_month)


@dataclass(frozen=True)
class Column:
    """One column's kind and format. A flag is a category of two numbers; other categories have `levels`."""

    name: str
    kind: Kind
    format: ColumnFormat
    is_flag: bool = False
    levels: tuple[str, ...] = ()
    has_gaps: bool = False

    @classmethod
    def category(cls, values: pd.Series, form: ColumnFormat) -> Self:
        name = str(values.name)
        if form.type in ("number", "boolean", "time"):
            return cls(name, "category", form, is_flag=form.type == "boolean" or distinct(values, 2) == 2)
        found = pd.Index(values.unique())
        return cls(name, "category", form, levels=tuple(found.dropna().tolist()), has_gaps=found.isna().any())

    def read(self, values: pd.Series) -> pd.Series:
        """Raw or typed cells as this column's values. Each cell is read by itself."""
        form, stored = self.format, values.dtype.kind
        if form.type == "text":
            values = pd.Series(pd.array(as_text(values), dtype="str"), values.index)
        elif form.type == "date" and stored == "M":
            values = as_naive_dates(values)
        elif form.type != "date" and stored in "biufm":
            values = values.dt.total_seconds() / (3600 if form.type == "time" else 1) if stored == "m" else values
            if values.dtype != np.int64 and (values.dtype != np.float64 or np.isinf(values.to_numpy()).any()):
                numbers = values.to_numpy(dtype=float, na_value=np.nan)
                values = pd.Series(np.where(np.isinf(numbers), np.nan, numbers), values.index, copy=False)
        else:
            text = as_text(values, None if form.type == "date" else form.decimal)
            values = pd.Series(_parse(text, form), values.index)
            self._check(text, values)
        if self.kind == "text":
            return values.astype("str")
        return self._spell_as_levels(values) if self.levels else values

    def _check(self, text: Text, values: pd.Series) -> None:
        form = self.format
        unread = without_gaps(text.filter(values.isna().to_numpy()))
        unread = unread.filter(~pd.Series(unread, dtype="str").isin(form.missing).to_numpy())
        if form.type == "date" and form.day_first is None:
            by_day = pd.Series(parse_dates(text, True), values.index)
            if len(cells := text.filter((by_day.notna() & (by_day != values)).to_numpy())):
                raise ImbcoreError(
                    f'In "{self.name}", {quoted(cells[0].as_py())} fits both day first and month first, and the first '
                    "table does not show which. Write the dates as year-month-day."
                )
        elif form.type == "date" and len(swapped := unread.filter(~np.isnat(parse_dates(unread, not form.day_first)))):
            raise ImbcoreError(
                f'In "{self.name}", {quoted(swapped[0].as_py())} is not {"day" if form.day_first else "month"} first, '
                "as the first table's dates are. Write the dates in that order, or as year-month-day."
            )
        if len(unread) and values.isna().all():
            raise ImbcoreError(
                f'"{self.name}" should hold {form.type}s, as in the first table, but holds {quoted(unread[0].as_py())}.'
            )

    def _spell_as_levels(self, values: pd.Series) -> pd.Series:
        codes, found = pd.factorize(values)
        spellings = [str(it) for it in found]
        known, levels = match_labels(spellings, self.levels), list(self.levels)
        if (known < 0).any():
            aliases = self._aliases
            known = np.where(
                known < 0, np.array([*aliases.values(), -1])[match_labels(spellings, list(aliases))], known
            )
        names = [levels[at] if at >= 0 else own for at, own in zip(known, spellings, strict=True)]
        # pandas reads a level such as None or NA as a gap. Where training had no gaps, a gap can only be that level.
        lost = [level for level in levels if not self.has_gaps and level.lower() in NOT_A_NUMBER]
        return pd.Series(pd.array([*names, lost[0] if len(lost) == 1 else None], dtype="str").take(codes), values.index)

    @cached_property
    def _aliases(self) -> dict[str, int]:
        """The number that another reader would make of a level such as 0389 or 60 months, where only one gives it."""
        text = as_text(pd.Series(self.levels, dtype="str").str.replace(r"(?<=\d) [A-Za-z]+$", "", regex=True))
        numbers = pd.Series(parse_numbers(text, ColumnFormat("number"))).dropna().drop_duplicates(keep=False)
        return {str(number): at for at, number in numbers.items()}


@dataclass(frozen=True, repr=False)
class Schema:
    """The columns that a model reads, and the options with which their file was read."""

    columns: tuple[Column, ...]
    options: ReadOptions = AUTOMATIC

    @classmethod
    def of(
        cls, table: Table, frame: pd.DataFrame, kinds: Mapping[str, Kind], formats: Mapping[str, ColumnFormat]
    ) -> Self:
        """From the typed training rows. `formats` holds those that `convert` chose in place of the table's."""
        forms = table.all_formats | dict(formats)
        columns = (
            Column.category(frame[name], forms[name]) if kind == "category" else Column(name, kind, forms[name])
            for name, kind in kinds.items()
        )
        return cls(tuple(columns), table.decided)

    def __repr__(self) -> str:
        return f"Schema({listed(self.names, 3)})"

    def __deepcopy__(self, _: object) -> Self:
        return self

    @property
    def names(self) -> list[str]:
        """The features. An ignored column is read only where a weight, a cost or the validation needs it."""
        return [column.name for column in self.columns if column.kind != "ignored"]

    def read_file(self, source: str | Path | bytes, notes: list[str] | None = None) -> pd.DataFrame:
        return read_like(source, self.options, self.names, notes)

    def read(self, frame: pd.DataFrame, ignored: bool = False) -> pd.DataFrame:
        """The features from any frame that has them; with `ignored`, also those other columns that it has."""
        columns, names = [it for it in self.columns if ignored or it.kind != "ignored"], column_names(frame)
        places = dict(zip(columns, match_labels([it.name for it in columns], names), strict=True))
        if lacking := [it.name for it, at in places.items() if at < 0 and it.kind != "ignored"]:
            raise ImbcoreError(
                f"This table lacks {listed(lacking)}, which the model needs. It has {listed(names)}. "
                "Add or rename the columns to match the first table."
            )
        given = [values for _, values in frame.reset_index(drop=True).items()]
        return pd.DataFrame({it.name: it.read(given[at]) for it, at in places.items() if at >= 0}, copy=False)
