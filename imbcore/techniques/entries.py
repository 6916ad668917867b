"""What registry entries declare: their options and how long they take."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

from imbcore.errors import ImbcoreError
from imbcore.values import Frozen, listed

Setting: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Option:
    """One setting of a technique. Its type is that of `default`; a string without choices is a list of sizes."""

    id: str
    label: str
    default: Setting
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[Setting, ...] = ()

    def check(self, value: Any) -> Setting:
        """The value in its own type, or an error that says what is allowed."""
        if self.choices or isinstance(self.default, bool):
            allowed = self.choices or (False, True)
            if value in allowed:
                return allowed[allowed.index(value)]
            rule = f"one of {listed(allowed)}"
        elif isinstance(self.default, str):
            parts = map(str, value) if isinstance(value, list | tuple) else str(value).replace(",", " ").split()
            sizes = [int(part) if part.isdecimal() and len(part) < 9 else 0 for part in parts]
            if 1 <= len(sizes) <= 6 and all(self.low <= size <= self.high for size in sizes):
                return ", ".join(map(str, sizes))
            rule = f"one to six whole numbers from {self.low:g} to {self.high:g}, such as {self.default}"
        else:
            whole = isinstance(self.default, int)
            if within(value, self.low, self.high) and not (whole and value % 1):
                return int(value) if whole else float(value)
            rule = f"a {'whole ' * whole}number from {self.low:g} to {self.high:,g}"
        raise ImbcoreError(f"{self.label} ({self.id}) must be {rule}, not {value!r}.")


def within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high


def sizes_of(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))


@dataclass(frozen=True)
class Effort:
    """Rough seconds for one fit: per million cells, and per billion pairs of rows at 20 columns."""

    linear: float = 0.05
    quadratic: float = 0.0
    from_rare: bool = False  # only the pairs that hold a row outside the largest class count

    def seconds(self, counts: Collection[int], columns: float) -> float:
        rows = sum(counts)
        pairs = rows * (rows - max(counts) * self.from_rare)
        return self.linear * rows * (columns + 5) / 1e6 + self.quadratic * pairs * (columns + 20) / 40e9


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: str
    label: str
    family: str
    explanation: str
    options: tuple[Option, ...] = ()
    effort: Effort = Effort()

    def changed(self, given: Mapping[str, Any]) -> Frozen[str, Setting]:
        """The checked options that differ from their defaults, so that equal settings compare equal."""
        known = {option.id: option for option in self.options}
        if unknown := given.keys() - known.keys():
            offer = f"Its options are {listed(known, 20)}." if known else "It has no options."
            raise ImbcoreError(f"{self.label} has no option {listed(sorted(unknown))}. {offer}")
        checked = {name: option.check(given[name]) for name, option in known.items() if name in given}
        return Frozen({name: value for name, value in checked.items() if value != known[name].default})

    def settings(self, changed: Mapping[str, Setting]) -> dict[str, Any]:
        return {option.id: changed.get(option.id, option.default) for option in self.options}
