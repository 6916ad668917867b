"""This package's own source, to ship with a model or a script so that neither needs it installed.

The copy has another name, so that it never clashes with an installed release, however much later that is.
"""

import ast
import io
import pickle
import pkgutil
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

PACKAGE, SHIPPED = __name__.partition(".")[0], "imbalance_model"
ROOT = Path(__file__).parents[2]
SUPPORT = (
    "cachetools",
    "charset-normalizer",
    "joblib",
    "psutil",
    "pyarrow",
    "pyreadstat",
    "python-calamine",
    "scipy",
    "threadpoolctl",
)
LIBRARIES = ("cloudpickle", "imbalanced-learn", "numpy", "pandas", "scikit-learn", *SUPPORT)


def rename(text: str) -> str:
    """For our own source only: a user's text may hold the package's name too."""
    return re.sub(rf"\b{PACKAGE}\b", SHIPPED, text)


@cache
def sources(*modules: str) -> dict[str, str]:
    """The text of those modules and of all that they import from this package, by path in the copy."""
    found, waiting = {f"{SHIPPED}/__init__.py": ""}, list(modules)
    while waiting:
        module = waiting.pop()
        path = Path(*module.split("."))
        path = path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")
        if not module.startswith(f"{PACKAGE}.") or rename(path.as_posix()) in found:
            continue
        text = (ROOT / path).read_text(encoding="utf-8")
        found[rename(path.as_posix())] = rename(text)
        waiting.append(module.rpartition(".")[0])
        for node in ast.parse(text).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                waiting += [node.module or ""] if isinstance(node, ast.ImportFrom) else [it.name for it in node.names]
    return dict(sorted(found.items()))


@cache
def _pin(distribution: str) -> str:
    return f"{distribution}=={metadata.version(distribution)}"


def requirements(modules: Iterable[str] = ()) -> list[str]:
    """Pins of what the copy needs, and of whatever provides those other modules."""
    usual = {PACKAGE, "sklearn", "imblearn", *LIBRARIES, *sys.stdlib_module_names}
    others = {module.partition(".")[0] for module in modules} - usual
    providers = metadata.packages_distributions() if others else {}
    return sorted(map(_pin, {*LIBRARIES, *(name for it in others for name in providers.get(it, []))}))


class _Pickler(cloudpickle.Pickler):
    """Refers to our classes by their names in the copy. A class from a script or a notebook goes in whole."""

    modules: set[str]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(module := value.__module__ or "")
            if module.startswith(f"{PACKAGE}."):
                return pkgutil.resolve_name, (f"{rename(module)}:{value.__qualname__}",)
        return super().reducer_override(value)


def pickled(value: object) -> tuple[bytes, set[str]]:
    """A pickle that opens beside the copy, and the modules that it refers to."""
    pickler = _Pickler(out := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.modules = set()
    pickler.dump(value)
    return out.getvalue(), pickler.modules
