"""Python values written as source. A user's text only ever appears through `repr`, inside a literal."""

import ast
import dataclasses
import inspect
from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np

from imbcore.errors import ImbcoreError
from imbcore.export.bundle import PACKAGE, rename
from imbcore.values import thaw

WIDTH = 100
_signature: Any = lru_cache(100)(inspect.signature)


class Code(str):
    """SourceWriter text, to be written as it is."""


class SourceWriter:
    """Writes expressions, and remembers the imports that they need."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = {}

    def name(self, thing: Any) -> str:
        if thing.__module__ == "__main__" or not thing.__qualname__.isidentifier():
            raise ImbcoreError(f"A script cannot import {thing.__name__}. Move it to a module, or use export_model.")
        module = ".".join(takewhile(lambda part: not part.startswith("_"), thing.__module__.split(".")))
        self.imports.setdefault(module, set()).add(thing.__name__)
        return thing.__name__

    def call(self, function: Any, *args: Any, **named: Any) -> Code:
        parts = [*map(self.value, args), *(f"{name}={self.value(value)}" for name, value in named.items())]
        return _bracketed(f"{function if isinstance(function, Code) else self.name(function)}(", parts, ")")

    def value(self, value: Any, **instead: Any) -> Code:
        """Estimators and settings are written with only what differs from their defaults."""
        if isinstance(value := thaw(value), Code):
            return value
        if type(value) in (str, int, bool, type(None)):
            return Code(repr(value))
        if inspect.isclass(value) or inspect.isfunction(value):
            return Code(self.name(value))
        if hasattr(value, "get_n_splits") or hasattr(value, "get_params") or dataclasses.is_dataclass(value):
            return self.call(getattr(value, "written_as", type(value)), **changed(value, **instead))
        if isinstance(value, Mapping):
            return _bracketed("{", [f"{self.value(key)}: {self.value(it)}" for key, it in value.items()], "}")
        if isinstance(value, list):
            return _bracketed("[", list(map(self.value, value)), "]")
        if isinstance(value, tuple):
            return _bracketed("(", list(map(self.value, value)), ",)" if len(value) == 1 else ")")
        text = repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)
        try:
            ast.literal_eval(text)
        except (ValueError, SyntaxError) as error:
            raise ImbcoreError(f"A script cannot hold {text}. Use export_model for this recipe.") from error
        return Code(text)

    @property
    def own_modules(self) -> list[str]:
        return sorted(module for module in self.imports if module.startswith(f"{PACKAGE}."))

    def import_lines(self, own: bool) -> list[str]:
        modules = self.own_modules if own else sorted(self.imports.keys() - set(self.own_modules))
        return [f"from {rename(it)} import {', '.join(sorted(self.imports[it]))}" for it in modules]


def changed(thing: Any, **instead: Any) -> dict[str, Any]:
    """The constructor arguments that differ from their defaults."""
    found = {}
    for name, parameter in _signature(type(thing)).parameters.items():
        value = instead.get(name, getattr(thing, name, getattr(thing, "cvargs", {}).get(name, parameter.default)))
        if repr(value) not in (repr(parameter.default), "{}") or name == "n_splits":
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
