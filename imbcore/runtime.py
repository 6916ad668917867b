"""Running fits side by side, so that they can be watched and abandoned."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import joblib
from sklearn import config_context
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

CORES = joblib.cpu_count()
TINY_SECONDS = 0.007  # jobs this short are mostly Python, and threads would only fight over its lock
WORKING_MB = 32  # for scikit-learn's blocks of distances, which by default may take 1,024


class Abandoned(Exception):
    """The watcher no longer wants the result."""


@dataclass(eq=False)
class Watch:
    """Shared between work and whoever waits for it. Set `stopped` to end the work at its next checkpoint.

    With `send`, work that can be long or large goes there instead, where it can be ended at any time.
    """

    done: float = 0.0
    stopped: bool = False
    send: Callable[[Callable[[], Any], "Watch"], Any] | None = None
    has_left: Callable[[], bool] = bool
    is_shared: bool = False  # other visitors will use its results
    began: float = field(default_factory=time.monotonic)
    seconds: float = 0.0  # that workers have spent on it
    needs: int = 0  # bytes for each job, once one has been ended for its size

    @property
    def is_unwanted(self) -> bool:
        return self.stopped or self.has_left()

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
    if watch.is_unwanted:
        raise Abandoned
    if done is not None:
        watch.done = done


@cache
def _thread_pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


class _SingleThreadedBlas:
    """While folds run side by side, BLAS's own threads only fight them for the cores.

    The limit belongs to the whole process, so the first caller in sets it and the last one out lifts it.
    """

    def __init__(self) -> None:
        self.lock, self.callers, self.limit = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.callers:
                self.limit.enter_context(_thread_pools("blas").limit(limits=1))
            self.callers += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.limit.close()


single_threaded_blas = _SingleThreadedBlas()


def compute(job: Callable[[], T], is_quick: bool = False) -> T:
    """The job's result. Where a server has workers, one of them runs it unless it is known to be quick and small."""
    checkpoint()
    if (watch := _watch.get()) and watch.send and not is_quick:
        return watch.send(job, watch)
    one_thread, small_blocks = _thread_pools("openmp").limit(limits=1), config_context(working_memory=WORKING_MB)
    with one_thread, single_threaded_blas, small_blocks, _setting(_working, True):
        return job()


def _work(job: Callable[[], T], watch: Watch | None) -> T:
    with watching(watch), _setting(_working, True):
        checkpoint()
        return job()


def in_parallel(jobs: Sequence[Callable[[], T]], seconds: float = math.inf) -> Generator[T, None, None]:
    """Each job's result, in order, as it arrives. `seconds` is a guess at how long they all take.

    They run on threads, or on the joblib back end that is configured.
    """
    if _working.get():  # Already inside a job.
        for job in jobs:
            checkpoint()
            yield job()
        return
    if not jobs:
        return
    watch = _watch.get()
    worth_threads = len(jobs) > 1 and seconds > TINY_SECONDS * len(jobs)
    parallel = joblib.Parallel(-1 if worth_threads else None, prefer="threads", return_as="generator", batch_size=1)
    with single_threaded_blas:
        results = parallel(joblib.delayed(_work)(job, watch) for job in jobs)
        try:
            for finished, result in enumerate(results, start=1):
                checkpoint(finished / len(jobs))
                yield result
        except BaseException:
            # Closing joblib's generator would warn of unused results; an exception just cancels the rest.
            with suppress(Abandoned):
                results.throw(Abandoned())
            raise
