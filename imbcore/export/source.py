"""Python values written as source. A user's text only ever appears through `repr`, inside a literal."""

import dataclasses
import inspect
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np

WIDTH = 100


class Code(str):
    """Source text, to be written as it is."""


class Source:
    """Writes expressions, and remembers the imports that they need."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = {}

    def name(self, thing: Any) -> str:
        module = ".".join(takewhile(lambda part: not part.startswith("_"), thing.__module__.split(".")))
        self.imports.setdefault(module, set()).add(thing.__name__)
        return thing.__name__

    def call(self, function: Any, *args: Any, **named: Any) -> Code:
        parts = [*map(self.value, args), *(f"{name}={self.value(value)}" for name, value in named.items())]
        return _bracketed(f"{function if isinstance(function, Code) else self.name(function)}(", parts, ")")

    def value(self, value: Any, **instead: Any) -> Code:
        """Estimators and settings are written with only what differs from their defaults."""
        if isinstance(value, Code):
            return value
        if hasattr(value, "get_n_splits") or hasattr(value, "get_params") or dataclasses.is_dataclass(value):
            public = (
                Code(f"imbcore.{type(value).__name__}")
                if not hasattr(value, "fit") and dataclasses.is_dataclass(value)
                else type(value)
            )
            return self.call(public, **changed(value) | instead)
        if isinstance(value, Mapping):
            return _bracketed("{", [f"{self.value(key)}: {self.value(it)}" for key, it in value.items()], "}")
        if isinstance(value, list):
            return _bracketed("[", list(map(self.value, value)), "]")
        if isinstance(value, tuple):
            return _bracketed("(", list(map(self.value, value)), ",)" if len(value) == 1 else ")")
        return Code(repr(value.item() if isinstance(value, np.generic) else value))

    def import_lines(self) -> list[str]:
        return [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(self.imports.items())]


def changed(thing: Any) -> dict[str, Any]:
    """The constructor arguments that differ from their defaults."""
    found = {}
    for name, parameter in inspect.signature(type(thing)).parameters.items():
        value = getattr(thing, name, parameter.default)
        if (repr(value) != repr(parameter.default) and value != {}) or name == "n_splits":
            found[name] = value
    return found


def _bracketed(opening: str, parts: list[str], closing: str) -> Code:
    flat = opening + ", ".join(parts) + closing
    if len(flat) <= WIDTH - 16 and "\n" not in flat:
        return Code(flat)
    lines = [""]
    for part in parts:
        if lines[-1] and (len(lines[-1] + part) > WIDTH - 16 or "\n" in lines[-1] + part):
            lines.append("")
        lines[-1] += f"{part}, "
    body = "\n".join(line.rstrip() for line in lines).replace("\n", "\n    ")
    return Code(f"{opening}\n    {body}\n{closing.lstrip(',')}")
