"""What the registry declares of a model, and what its factory is told."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator

from imbcore.errors import ImbcoreError, first_sentence
from imbcore.techniques.registry import Entry
from imbcore.values import freeze


@dataclass(frozen=True)
class ModelContext:
    """What a model's factory is told. `positive` and `majority` are class codes."""

    options: dict[str, Any]
    seed: int = 0
    positive: int = 1
    majority: int = 0
    text_only: bool = False  # there are words, and no numbers

    @property
    def seeded(self) -> dict[str, Any]:
        """The options as scikit-learn's keywords. A depth of 0 means no limit."""
        depth = {"max_depth": self.options["max_depth"] or None} if "max_depth" in self.options else {}
        return {"random_state": self.seed} | self.options | depth


@dataclass(frozen=True, kw_only=True)
class Model(Entry):
    make: Callable[[ModelContext], BaseEstimator]
    takes_weights: bool = True
    gives_probabilities: bool = True
    majority_only: bool = False
    library: str | None = None  # one that may not be installed
    remark: Callable[[Any], str | None] = lambda fitted: None
    advice: str = "Try another model, or a sampler that keeps more rows."

    @property
    def missing(self) -> str | None:
        """How to get its library, if that is absent or cannot load."""
        return _missing(self.library) if self.library else None

    def check(self, name: str, value: Any) -> Any:
        """Beyond the options that have a control, any value of any parameter that the model's library accepts."""
        with suppress(ImbcoreError):
            return super().check(name, value)
        if self.missing:
            raise ImbcoreError(f"{self.label} {self.missing}.")
        is_known = name in self.make(ModelContext(self.settings({}))).get_params() if self.library else True
        if not is_known or (isinstance(value, float) and math.isnan(value)):
            raise ImbcoreError(f"{self.label} cannot take {name}={value!r}.")
        errors = []
        for text_only in (False, True):
            try:
                model = self.make(ModelContext(self.settings({name: value}), text_only=text_only))
                for part in (model, *model.get_params().values()):
                    if hasattr(part, "_parameter_constraints"):
                        part._validate_params()
                return freeze(value)
            except (TypeError, ValueError) as error:
                errors.append(error)
        raise ImbcoreError(f"{self.label} cannot take {name}={value!r}: {first_sentence(errors[0])}.")


@cache
def _missing(library: str) -> str | None:
    try:
        import_module(library)
    except ModuleNotFoundError:
        return f"needs: pip install {library}"
    except (ImportError, OSError, ValueError):
        return "needs OpenMP: brew install libomp, or apt install libgomp1"
    return None
