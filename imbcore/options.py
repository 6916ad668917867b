"""A setting with its label and its allowed values. Controls, links and checks all derive from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

from imbcore.errors import ImbcoreError
from imbcore.wording import listed

Setting: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Option:
    """Its type is that of `default`; a string without choices is a list of sizes."""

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


def parse_sizes(sizes: str | Sequence[int]) -> tuple[int, ...]:
    return tuple(map(int, sizes.split(",")) if isinstance(sizes, str) else sizes)
