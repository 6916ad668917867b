"""Names, counts and shares as they stand in a sentence."""

from collections.abc import Iterable

import numpy as np


def quoted(text: object) -> str:
    """A cell or a name, on one short line and in quotes."""
    line = " ".join(str(text)[:200].split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def listed(names: Iterable[object], most: int = 6) -> str:
    """Quote names for a sentence: "a", "b" and 3 more."""
    parts = list(map(quoted, names))
    if len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(number: float, noun: str) -> str:
    """ "1 row", "2,000 rows"."""
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def class_rows(number: float, name: str) -> str:
    """ "150 fraud rows", or "150 rows with Churn = Yes"."""
    return f"{counted(number, 'row')} with {name}" if " = " in name else counted(number, f"{name} row")


def percent(share: float) -> str:
    """A share with enough digits to tell it from 0% and 100%."""
    if np.isnan(share):
        return "undefined"
    margin = min(share, 1 - share)
    return f"{share:.{0 if margin <= 0 else 3 if margin < 0.0001 else 2 if margin < 0.01 else 1}%}"


def ratio_text(larger: float, smaller: float) -> str:
    """ "32 : 1", "1.5 : 1" or "1 : 4"."""
    if not larger or not smaller:
        return f"{larger:,.0f} : {smaller:,.0f}"
    times = max(larger / smaller, smaller / larger)
    text = f"{times:,.0f}" if times >= 10 else f"{round(times, 1):g}"
    return f"{text} : 1" if larger >= smaller else f"1 : {text}"


def amount(value: float) -> str:
    """A cost: whole from 1,000 up, and with four digits below that. Never in powers of ten."""
    return f"{value:,.0f}" if value >= 1000 else np.format_float_positional(float(f"{value:.4g}"), trim="-")
