"""Types that every layer shares, and containers that keep settings from changing."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias, TypeVar

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # a dense array, or a SciPy CSR matrix where there is free text
Label: TypeAlias = str | int | float | bool

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


@dataclass(frozen=True)
class Rows:
    """What a model is trained or validated on. Only the ratios between `weights` matter."""

    X: Matrix
    y: Array
    weights: Array | None = None


class Frozen(dict[K, V]):
    """A dict that cannot change, so that the settings that hold one can be cache keys."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict[K, V]]]:
        return type(self), (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Settings cannot be changed in place; make new ones with dataclasses.replace.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def merged(self, changes: Mapping[K, V]) -> "Frozen[K, V]":
        return Frozen({**self, **changes})


@dataclass(frozen=True, repr=False)
class Snapshot:
    """An estimator or any other object that could change, as it was when given. Equal for equal parameters."""

    _value: Any = field(compare=False)
    _contents: Hashable = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_value", self.copy())
        object.__setattr__(self, "_contents", _contents(self._value))

    def __repr__(self) -> str:
        return " ".join(repr(self._value).split())

    def copy(self) -> Any:
        return clone(self._value, safe=False)


def _contents(value: Any) -> tuple[Any, ...]:
    # Classes count by identity, since a notebook can define a new one under an old name.
    if hasattr(value, "get_params") and not isinstance(value, type | FrozenEstimator):
        return type(value), _contents(value.get_params(deep=False))
    if isinstance(value, Mapping | list | tuple):
        return type(value), *map(_contents, value.items() if isinstance(value, Mapping) else value)
    return type(value), value if isinstance(value, Hashable) else joblib.hash(value)


def freeze(value: Any) -> Any:
    """The value itself if it is a number or a text, or else a snapshot of it."""
    return value if isinstance(value, str | int | float | np.generic | Snapshot | None) else Snapshot(value)


def thaw(value: Any) -> Any:
    """The opposite of `freeze`."""
    return value.copy() if isinstance(value, Snapshot) else value


def read_only(array: Array) -> Array:
    """For an array that a cache will hand to more than one caller."""
    array.flags.writeable = False
    return array
