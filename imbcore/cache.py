"""Work that is done once per task and shared by everything that needs it.

Entries are keyed on a task's token, never on a sample of its contents, so a result is only ever
returned to someone who holds that task. They leave when the task does, or when their pool is full.
"""

import dataclasses
import threading
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import cloudpickle
import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy import sparse

from imbcore.memory import MB, give_back, memory_limit


class Owner(Protocol):
    @property
    def token(self) -> str: ...


P = ParamSpec("P")
R = TypeVar("R")
OwnerT = TypeVar("OwnerT", bound=Owner)

# A finaliser can interrupt any code, so it only leaves word here; the next call clears up.
_departed: deque[str] = deque()
_counted: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def new_token(owner: object) -> str:
    """A cache identity that lasts as long as `owner`."""
    token = uuid.uuid4().hex
    weakref.finalize(owner, _departed.append, token)
    return token


class _ByteCounter:
    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def size_of(value: Any) -> int:
    """Roughly the bytes that `value` adds to what is kept. Many results share an array, which counts in full once."""
    if isinstance(value, int | float | None):
        return 32
    if isinstance(value, str | bytes):
        return 64 + len(value)
    if isinstance(value, np.ndarray):
        is_shared, _counted[id(value)] = id(value) in _counted, value
        return 128 + value.nbytes // (16 if is_shared else 1)
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if hasattr(value, "model_"):
        cloudpickle.dump(value.model_, counter := _ByteCounter())
        return counter.size
    if isinstance(value, list) and len(value) > 100:
        return 32 * len(value)
    if sparse.issparse(value):
        return 12 * value.nnz
    if dataclasses.is_dataclass(value) or isinstance(value, dict):
        value = tuple((value if isinstance(value, dict) else vars(value)).values())
    if isinstance(value, tuple | list):
        return 256 + sum(map(size_of, value))
    return 64


class _Entries(LRUCache[Any, Any]):
    """Also finds a value that was too large to keep, or was pushed out, for as long as anyone still holds it."""

    def __init__(self, budget: float) -> None:
        super().__init__(budget, getsizeof=size_of)
        self.in_use: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()

    def __setitem__(self, key: Any, value: Any) -> None:
        with suppress(TypeError):  # Tuples cannot be referred to weakly.
            self.in_use[key] = value
        super().__setitem__(key, value)

    def __missing__(self, key: Any) -> Any:
        return self.in_use[key]


class Pool:
    """A size-bounded cache. As a decorator, it remembers a function whose first argument is a task.

    Callers that ask for the same thing at the same time wait for one computation.
    """

    def __init__(self, share_of_memory: float, most_mb: int) -> None:
        self.entries = _Entries(min(share_of_memory * memory_limit(), most_mb * MB))
        self.condition = threading.Condition()
        self.get = cached(self.entries, key=lambda key, _: key, condition=self.condition)(lambda _, compute: compute())

    def __call__(self, function: Callable[Concatenate[OwnerT, P], R]) -> Callable[Concatenate[OwnerT, P], R]:
        @wraps(function)
        def call(owner: OwnerT, /, *args: P.args, **named: P.kwargs) -> R:
            return self.memo(owner)((function, *args, *named.items()), partial(function, owner, *args, **named))

        return call

    def memo(self, owner: Owner) -> "Memo":
        release_departed()
        return Memo(self, owner.token)

    def find(self, owner: Owner, key: Hashable) -> Any:
        """What `keep` stored under that key, or None."""
        release_departed()
        with self.condition:
            return self.entries.get((owner.token, key))

    def keep(self, owner: Owner, key: Hashable, value: R) -> R:
        with self.condition, suppress(ValueError):  # A value larger than the pool is not kept.
            self.entries[owner.token, key] = value
        return value


@dataclasses.dataclass(frozen=True)
class Memo:
    """One task's part of a pool, to hand to work that may share it. Without a pool, it remembers nothing."""

    pool: Pool | None = None
    token: str = ""

    def __call__(self, key: Hashable, compute: Callable[[], R]) -> R:
        return compute() if self.pool is None else self.pool.get((self.token, key), compute)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Memo, ()  # Another process has no part in this one's pools.


# Separate pools, so that bulky matrices that are cheap to rebuild never push out fitted scores.
results = Pool(0.04, 2000)
matrices = Pool(0.1, 900)
resamplings = Pool(0.03, 48)
POOLS = (results, matrices, resamplings)


def release_departed() -> None:
    """Free everything that was kept for tasks that no longer exist."""
    while _departed:
        try:
            token = _departed.popleft()
        except IndexError:
            return
        for pool in POOLS:
            with pool.condition:
                for key in [key for key in pool.entries if key[0] == token]:
                    del pool.entries[key]


def clear(*pools: Pool) -> None:
    """Drop what those pools keep, and give the memory back."""
    release_departed()
    for pool in pools:
        with pool.condition:
            pool.entries.clear()
    give_back()
