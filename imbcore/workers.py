"""Running fits side by side, within bounds, so that they can be watched and abandoned."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

CORES = joblib.cpu_count()
# Long jobs queue apart from short ones, so one visitor's long job never holds up the others' clicks.
_LANES = {long: threading.Semaphore(CORES) for long in (False, True)}


class Abandoned(Exception):
    """The watcher no longer wants the result."""


@dataclass
class Watch:
    """Shared between work and whoever waits for it. Set `stopped` to end the work at its next checkpoint."""

    done: float = 0.0
    stopped: bool = False

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Watch, ()  # A worker on another machine cannot be watched.


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)
_working: ContextVar[bool] = ContextVar("working", default=False)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def watching(watch: Watch | None) -> AbstractContextManager[None]:
    return _setting(_watch, watch)


def checkpoint(done: float | None = None) -> None:
    """A place where work may be abandoned, optionally with the share of it that is done."""
    if (watch := _watch.get()) is None:
        return
    if watch.stopped:
        raise Abandoned
    if done is not None:
        watch.done = done


class _OneThreadEach:
    """While folds run side by side, BLAS's own threads only fight them for the cores."""

    def __init__(self) -> None:
        self.lock, self.users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limits = _thread_pools().limit(limits=1, user_api="blas")
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limits.restore_original_limits()


_one_blas_thread = _OneThreadEach()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _work(job: Callable[[], T], watch: Watch | None, long: bool) -> T:
    # OpenMP's limit belongs to the calling thread; BLAS's belongs to the process.
    with _LANES[long], watching(watch), _setting(_working, True), _one_blas_thread:
        checkpoint()
        with _thread_pools().select(user_api="openmp").limit(limits=1):
            return job()


def in_parallel(jobs: Sequence[Callable[[], T]], long: bool = False) -> Generator[T, None, None]:
    """Each job's result, in order, as it arrives. Uses threads, or the joblib back end that is configured."""
    if _working.get():  # Already inside a job, which holds a place in its lane.
        for job in jobs:
            checkpoint()
            yield job()
        return
    watch = _watch.get()
    parallel = joblib.Parallel(
        -1 if len(jobs) > 1 else 1, prefer="threads", return_as="generator", batch_size=1
    )
    results = parallel(joblib.delayed(_work)(job, watch, long) for job in jobs)
    try:
        for finished, result in enumerate(results, start=1):
            checkpoint(finished / len(jobs))
            yield result
    except BaseException:
        # Closing joblib's generator would warn of unused results; an exception just cancels the rest.
        with suppress(Abandoned):
            results.throw(Abandoned())
        raise
