"""Dates and times of day in the usual spellings. A date is respelled as ISO 8601, which pandas then reads."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from imbcore.data.reading.numbers import Numerals, Text, matches
from imbcore.data.table import ColumnFormat

# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of a name stand for it.
MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
MONTHS = {
    name[:end]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for end in range(3, len(name) + 1)
    if name[:end] != "jui"
}
MONTH = r"(?P<month>[a-zäéûçÄÉÛÇ]{3,10})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
YEAR = r"(?P<year>\d{4}|\d\d)"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?:UTC|GMT)?(?P<zone>Z|[-+]\d\d(?::?\d\d)?)?)?"
)
SPELLINGS = [
    re.compile(WEEKDAY + date + TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        # The look-ahead keeps version numbers such as 1.2.10 out.
        rf"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{YEAR}",
        rf"{DAY}(?: de |[-/ ])?{MONTH}(?: de |[-/, ]*){YEAR}",
        rf"{MONTH}[-/ ]{DAY}[-/, ]+{YEAR}",
    )
]
# Hours past 24 are let through, so that a column of durations is read whole.
TIME_OF_DAY = (
    r"(?i)^(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"(?:[ \x{a0}\x{202f}]?(?P<half>[ap])\.?m\.?)?$"
)
ISO = r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[-+]\d\d:\d\d)?)?$"
YEAR_LAST = r"^(?:[A-Za-z]+,? )?\d\d?[-/.]\d\d?[-/.]\d\d"
# As in POSIX, two-digit years run from 1969 to 2068.
FIRST_SHORT_YEAR = 69
# Spellings that are as likely to be numbers or codes, and so are dates only when the user says so.
LOOSE_DATES = (
    (r"^([12]\d{3})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^([12]\d{3})(?:[-/](\d\d?)|(\d\d))$", r"\1-\2\3-01"),
    (r"^([12]\d{3})$", r"\1-01-01"),
    (r"^([A-Za-z]+[- ]\d{4})$", r"1 \1"),
)
# Least and most value, origin, and seconds a step: a spreadsheet's days, then Unix seconds and milliseconds.
COUNTED_DATES = (
    (1e4, 1e5, "1899-12-30", 86_400),
    (1e8, 1e10, "1970-01-01", 1),
    (1e11, 1e13, "1970-01-01", 1e-3),
)


def as_iso(cell: str, day_first: bool = False) -> str | None:
    """Respell a date as ISO 8601, without checking that the day exists. None if it is not shaped like one."""
    found = next(filter(None, (spelling.fullmatch(cell) for spelling in SPELLINGS)), None)
    if not found:
        return None
    part = found.groupdict()
    if "first" in part:
        day, month = (part["first"], part["second"]) if day_first else (part["second"], part["first"])
    else:
        day, month = part["day"], part["month"]
    if not (month.isdigit() or month.lower() in MONTHS):
        return None
    year = int(part["year"])
    if len(part["year"]) == 2:
        year += 1900 if year >= FIRST_SHORT_YEAR else 2000
    date = f"{year:04}-{int(month) if month.isdigit() else MONTHS[month.lower()]:02}-{int(day):02}"
    if not part["hour"]:
        return date
    hour = int(part["hour"])
    if part["half"]:
        hour = hour % 12 + (12 if part["half"].lower() == "pm" else 0)
    # Nanoseconds are cut, as they would narrow the whole column's range of years.
    return f"{date}T{hour:02}:{part['rest'][:12].replace(',', '.')}{(part['zone'] or '').upper()}"


def parse_times(text: Text) -> NDArray[np.float64]:
    """Hours since midnight, and NaN where a cell is not a time of day."""
    parts = pc.extract_regex(text, TIME_OF_DAY)
    hour, minute, second = (
        pc.replace_substring(pc.utf8_lpad(pc.struct_field(parts, name), 1, "0"), ",", ".").cast("double").to_numpy()
        for name in ("hour", "minute", "second")
    )
    half = pc.struct_field(parts, "half")
    return np.where(matches(half, "."), hour % 12 + 12 * matches(half, "[pP]"), hour) + minute / 60 + second / 3600


def parse_declared_dates(text: Text, form: ColumnFormat) -> NDArray[np.datetime64]:
    """Dates by the format's pattern. A cell that does not fit it may have any of the usual spellings."""
    found = pd.to_datetime(text.to_numpy(), format=form.pattern, errors="coerce", utc=True)
    dates = found.tz_localize(None).as_unit("us").to_numpy(copy=True)
    dates[np.isnat(dates)] = parse_dates(text.filter(np.isnat(dates)), bool(form.day_first))
    return dates


def parse_dates(text: Text, day_first: bool) -> NDArray[np.datetime64]:
    """Naive dates, in UTC where a cell has an offset, and NaT where it is not a date."""
    distinct = pc.unique(text)
    cells = distinct.to_numpy(zero_copy_only=False)
    is_iso = pc.match_substring_regex(distinct, ISO).fill_null(True).to_numpy(zero_copy_only=False)
    cells[~is_iso] = [as_iso(cell, day_first) for cell in cells[~is_iso]]
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
    return dates.tz_localize(None).as_unit("us").to_numpy()[pc.index_in(text, distinct).to_numpy()]


def parse_loose_dates(text: Text, day_first: bool) -> NDArray[np.datetime64]:
    """`parse_dates`, which also takes the spellings in LOOSE_DATES and COUNTED_DATES."""
    for pattern, replacement in LOOSE_DATES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    dates = parse_dates(text, day_first)
    if np.isnat(dates).any():
        numbers = Numerals.find(text, unit="").read(".")
        for least, most, origin, seconds in COUNTED_DATES:
            counts = (least <= numbers) & (numbers < most)
            dates[counts] = np.datetime64(origin) + np.rint(numbers[counts] * seconds * 1000).astype("timedelta64[ms]")
    return dates


def date_orders(text: Text) -> tuple[bool | None, str | None]:
    """Whether the cells prove that the day comes first, and one cell whose date depends on the answer."""
    cells = text.filter(matches(text, YEAR_LAST))
    if not len(cells):
        return None, None
    by_day, by_month = parse_dates(cells, True), parse_dates(cells, False)
    if lead := int(np.isnat(by_month).sum() - np.isnat(by_day).sum()):
        return lead > 0, None
    doubtful = cells.filter((by_day != by_month) & ~(np.isnat(by_day) & np.isnat(by_month)))
    return None, doubtful[0].as_py() if len(doubtful) else None
