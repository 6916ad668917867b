"""Worker processes for a server: work that can be killed, within a memory limit, with visitors taking turns.

A job is pickled to a worker over a socket, while its thread waits for the answer. One supervising thread kills the
workers of jobs that are no longer wanted or that need too much memory, and the waiting thread sees the socket close.
"""

import gc
import io
import itertools
import multiprocessing
import os
import pickle
import socket
import sys
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
import psutil

from imbcore import cache
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.network_training import EpochLoop
from imbcore.memory import MB, memory_limit, usable_memory
from imbcore.runtime import CORES, Abandoned, Watch, compute, single_threaded_blas, watching
from imbcore.techniques.preprocessing import Coded, Coder

T = TypeVar("T")

SENT_ONCE = (Task, pd.DataFrame, Coded, Coder, EpochLoop)  # A worker keeps these until it is sent others.
TURN_SECONDS = 1.0  # after which a job no longer holds up the queue, and shares the cores with it
GRACE_SECONDS = 0.5  # for a job that is no longer wanted to end by itself
IDLE_SECONDS = 30.0
TICK_SECONDS = 0.01
CAN_FORK = sys.platform == "linux"
COPIED_BYTES = 12 * MB  # the shared pages that a forked worker writes to, which its resident size does not show


class _Pickler(pickle.Pickler):
    """Leaves out what is sent once, and lets a job use its worker's caches unless memory is short."""

    def __init__(self, file: io.BytesIO, may_cache: bool) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.left_out, self.may_cache = dict[int, object](), may_cache

    def persistent_id(self, value: object) -> Hashable:
        if isinstance(value, SENT_ONCE):
            self.left_out[id(value)] = value
            return id(value)
        if isinstance(value, cache.Memo) and value.pool and self.may_cache:
            return cache.POOLS.index(value.pool), value.token
        return None


class _Unpickler(pickle.Unpickler):
    kept: dict[int, object]

    def persistent_load(self, key: Any) -> object:
        return self.kept[key] if isinstance(key, int) else cache.Memo(cache.POOLS[key[0]], key[1])


def _serve(connection: socket.socket) -> None:
    """A worker's life. It ends with the server, however that ends."""
    gc.freeze()
    server, kept = multiprocessing.parent_process(), dict[int, object]()
    assert server is not None
    threading.Thread(target=lambda: (server.join(), os._exit(1)), daemon=True).start()  # type: ignore[func-returns-value]
    with connection.makefile("rwb") as stream, single_threaded_blas, suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            is_new, job = pickle.load(stream)
            if is_new:
                kept.clear()
                cache.clear(*cache.POOLS)
                kept.update(pickle.load(stream))
            unpickler = _Unpickler(io.BytesIO(job))
            unpickler.kept = kept
            answer: tuple[Any, Exception | None]
            try:
                with watching(Watch()):
                    answer = compute(unpickler.load()), None
            except Exception as error:
                answer = None, error.with_traceback(None)
            pickle.dump(answer, stream, pickle.HIGHEST_PROTOCOL)
            stream.flush()
            del answer, unpickler


class _Worker:
    def __init__(self, context: Any) -> None:
        ours, theirs = socket.socketpair()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with ours, theirs:
            self.process.start()
            self.stream = ours.makefile("rwb")
        self.gauge, self.kept, self.idle_since = psutil.Process(self.process.pid), dict[int, object](), time.monotonic()
        self.shared = 0
        with suppress(psutil.Error):
            self.gauge.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))  # Pages come before fits.
            self.shared = (_anonymous(self.gauge.parent() or self.gauge) - COPIED_BYTES) * CAN_FORK

    @property
    def bytes_held(self) -> int:
        return max(0, _anonymous(self.gauge) - self.shared)

    def ask(self, job: bytes, needs: dict[int, object]) -> tuple[Any, Exception | None]:
        is_new = not needs.keys() <= self.kept.keys()
        pickle.dump((is_new, job), self.stream, pickle.HIGHEST_PROTOCOL)
        if is_new:
            self.kept = needs
            pickle.dump(needs, self.stream, pickle.HIGHEST_PROTOCOL)
        self.stream.flush()
        return pickle.load(self.stream)

    def kill(self) -> None:
        with suppress(psutil.Error):
            self.gauge.kill()

    def close(self) -> None:
        self.kill()
        self.process.join()
        with suppress(OSError):
            self.stream.close()


def _anonymous(process: psutil.Process) -> int:
    """Its resident bytes, without the libraries' files, which all the processes share."""
    with suppress(psutil.Error):
        return (found := process.memory_info()).rss - getattr(found, "shared", 0)
    return 0


@dataclass(eq=False)
class _Job:
    watch: Watch
    arrival: int
    may_start: threading.Event = field(default_factory=threading.Event)
    began: float | None = None
    worker: _Worker | None = None
    unwanted_since: float | None = None
    outgrew: bool = False


class Workers:
    """Put `run` in a `Watch`, and that watch's long or large work comes here."""

    def __init__(self) -> None:
        self.context: Any = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
        if CAN_FORK:  # Workers then start in milliseconds, and share the libraries' memory.
            self.context.set_forkserver_preload(["sklearn.ensemble", "imblearn", "pandas", __name__])
        self.jobs, self.idle, self.arrivals = list[_Job](), list[_Worker](), itertools.count()
        self.changed, self.helpers = threading.Condition(), 0
        threading.Thread(target=self._supervise, daemon=True).start()

    def warm_up(self) -> None:
        """Load the libraries for the workers, which takes a second or two."""
        self.run(int, Watch())

    def bytes_held(self) -> int:
        """By the server and all its helpers."""
        workers = [*self.idle, *(job.worker for job in list(self.jobs) if job.worker)]
        return psutil.Process().memory_info().rss + self.helpers + sum(worker.bytes_held for worker in workers)

    def has_room(self, needed: int) -> bool:
        """Whether the server can hold that many more bytes, once what is kept only to save time is gone."""
        if self.bytes_held() + needed > usable_memory():
            self._retire(0)
            cache.clear(cache.matrices, cache.resamplings)
        return self.bytes_held() + needed <= usable_memory()

    def run(self, work: Callable[[], T], watch: Watch) -> T:
        """A job that is ended for its memory is tried once more, with no caches and beside no other large one."""
        pickler = _Pickler(pickled := io.BytesIO(), may_cache=not watch.is_large)
        pickler.dump(work)
        job, was_large = _Job(watch, next(self.arrivals)), watch.is_large
        try:
            result, error = self._answer(job, pickled.getvalue(), pickler.left_out)
        except (EOFError, OSError, pickle.UnpicklingError):
            if watch.is_unwanted:
                raise Abandoned from None
            if job.outgrew and not was_large:
                watch.is_large = True
                return self.run(work, watch)
            limit = f"needs more memory than this server has free, of its {memory_limit() // MB:,} MB"
            raise ImbcoreError(
                f"This work {limit if job.outgrew else 'was ended unexpectedly'}. Use a sample of the rows, fewer "
                "columns or a simpler model, or run the app on your own computer."
            ) from None
        if error:
            raise error
        return result

    def _answer(self, job: _Job, pickled: bytes, needs: dict[int, object]) -> tuple[Any, Exception | None]:
        answer = None
        with self.changed:
            self.jobs.append(job)
            self._start_next()
            self.changed.notify()
        try:
            while not job.may_start.wait(0.1):
                if job.watch.is_unwanted:
                    raise Abandoned
            job.worker = self._worker_for(needs)
            job.began = time.monotonic()
            answer = job.worker.ask(pickled, needs)
            return answer
        finally:
            with self.changed:
                self.jobs.remove(job)
                job.watch.seconds += time.monotonic() - job.began if job.began else 0
                if is_kept := job.worker and answer and not job.watch.is_large:
                    job.worker.idle_since = time.monotonic()
                    self.idle.append(job.worker)
                self._start_next()
            if job.worker and not is_kept:
                job.worker.close()

    def _worker_for(self, needs: dict[int, object]) -> _Worker:
        with self.changed:
            self.idle.sort(key=lambda it: (needs.keys() <= it.kept.keys(), -it.idle_since))
            worker = self.idle.pop() if self.idle else None
        if worker and worker.process.is_alive():
            return worker
        worker = _Worker(self.context)
        others = {it.pid for it in multiprocessing.active_children()}
        self.helpers = sum(_anonymous(it) for it in psutil.Process().children() if it.pid not in others)
        return worker

    def _start_next(self) -> None:
        """Whoever has had least goes first, and has a second core only when no one else waits for one."""
        while True:
            now, started = time.monotonic(), [job for job in self.jobs if job.may_start.is_set()]
            fresh = sum(job.began is None or now - job.began < TURN_SECONDS for job in started)
            served, has_large = [job.watch for job in started], any(job.watch.is_large for job in started)
            waiting = [
                job
                for job in self.jobs
                if not (job in started or (job.watch.is_large and has_large))
                and (fresh if job.watch not in served else len(started)) < CORES
            ]
            if not waiting:
                return
            min(waiting, key=lambda job: (job.watch in served, int(job.watch.seconds), job.arrival)).may_start.set()

    def _retire(self, idle_seconds: float, spare: int = 0) -> None:
        with self.changed:
            self.idle.sort(key=lambda it: it.idle_since)
            old = [it for it in self.idle[spare:] if time.monotonic() - it.idle_since >= idle_seconds]
            self.idle = [it for it in self.idle if it not in old]
        for worker in old:
            worker.close()

    def _supervise(self) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.jobs, 1)
                self._start_next()
                running, now = [job for job in self.jobs if job.worker], time.monotonic()
            self._retire(IDLE_SECONDS)
            self._retire(TURN_SECONDS, spare=CORES)
            for job in running:
                job.unwanted_since = job.unwanted_since or (now if job.watch.is_unwanted else None)
                if job.worker and job.unwanted_since and now - job.unwanted_since > GRACE_SECONDS:
                    job.worker.kill()
            if running and self.bytes_held() > usable_memory():
                self._make_room(running)
            time.sleep(TICK_SECONDS)

    def _make_room(self, running: list[_Job]) -> None:
        """The largest job is paused while memory is given back, since it may be growing fast."""
        job = max(running, key=lambda it: it.worker.bytes_held if it.worker else 0)
        assert job.worker is not None
        with suppress(psutil.Error):
            job.worker.gauge.suspend()
            if self.has_room(16 * MB):
                job.worker.gauge.resume()
            else:
                job.outgrew = True
                job.worker.kill()
                time.sleep(5 * TICK_SECONDS)  # for its memory to come back
