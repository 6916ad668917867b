"""The workers' queue: visitors take turns, and all the processes together stay within the memory limit.

A job is pickled to a worker over a socket, while its thread waits for the answer. One supervising thread kills the
workers of jobs that are no longer wanted or that need too much memory, and the waiting thread sees the socket close.
"""

import io
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

import psutil

from imbcore import cache
from imbcore.errors import ImbcoreError
from imbcore.memory import MB, memory_limit, usable_memory
from imbcore.runtime import CORES, Abandoned, Watch
from pages.ui.workers.process import CAN_FORK, Answer, JobPickler, Worker, anonymous_bytes, process_context

T = TypeVar("T")

TURN_SECONDS = 1.0  # of processor time, after which a job no longer holds up the queue, and yields the cores to it
SHORT_SECONDS, SHARE_SECONDS = 0.25, 4.0  # for all the jobs of one visitor's action
PATIENCE_SECONDS, TRIES = 10.0, 6  # for a job that waits for memory
GRACE_SECONDS = 0.5  # for a job that is no longer wanted to end by itself
IDLE_SECONDS = 30.0
TICK_SECONDS = 0.015
WORKER_BYTES = 40 * MB  # with a small job


@dataclass(eq=False)
class _Job:
    watch: Watch
    arrival: float = field(default_factory=time.monotonic)
    may_start: threading.Event = field(default_factory=threading.Event)
    seconds: float = 0.0  # of processor time
    began: float = 0.0  # the worker's processor time before it
    worker: Worker | None = None
    unwanted_since: float | None = None
    outgrew: bool = False
    was_crowded: bool = False  # it was ended to make room for others

    @property
    def rank(self) -> tuple[float, ...]:
        """Short actions first, then what many visitors will share, then by arrival; but each only up to its share."""
        watch = self.watch
        return watch.seconds // SHARE_SECONDS, watch.seconds > SHORT_SECONDS, not watch.is_shared, watch.began

    def end(self, was_crowded: bool) -> None:
        """For its memory."""
        assert self.worker is not None
        if (held := self.worker.bytes_held) > 2 * WORKER_BYTES or self.seconds > TURN_SECONDS:
            self.watch.needs = 2 * held
        self.outgrew, self.was_crowded = True, was_crowded
        self.worker.kill()
        time.sleep(3 * TICK_SECONDS)  # for its memory to come back


def _second_slow_job(running: list[_Job]) -> _Job | None:
    slow = sorted((job for job in running if job.seconds > TURN_SECONDS), key=lambda it: it.seconds)
    return next((job for job in slow if sum(it.watch is job.watch for it in slow) > 1), None)


class Workers:
    """Put `run` in a `Watch`, and that watch's long or large work comes here."""

    def __init__(self) -> None:
        self.context = process_context()
        self.jobs, self.idle = list[_Job](), list[Worker]()
        self.changed, self.helpers, self.tidied_at = threading.Condition(), 0, 0.0
        self.server, self.room = psutil.Process(), usable_memory()
        threading.Thread(target=self._supervise, daemon=True).start()

    def warm_up(self) -> None:
        """Load the libraries for the workers, which takes a second or two."""
        self.run(int, Watch())

    @property
    def has_queue(self) -> bool:
        return any(not job.may_start.is_set() for job in list(self.jobs) if not job.watch.needs)

    def bytes_held(self) -> int:
        """By the server and all its helpers."""
        workers = [*self.idle, *(job.worker for job in list(self.jobs) if job.worker)]
        return self.server.memory_info().rss + self.helpers + sum(worker.bytes_held for worker in workers)

    def has_room(self, needed: int) -> bool:
        """Whether the server can hold that many more bytes, once what is kept only to save time is gone."""
        if self.bytes_held() + needed > usable_memory():
            cache.clear(cache.matrices, cache.resamplings)
        if self.bytes_held() + needed > usable_memory():
            self._retire(0)
        return self.bytes_held() + needed <= usable_memory()

    def run(self, work: Callable[[], T], watch: Watch) -> T:
        """A job that is ended for its size is tried again when there is room: with no caches, and one at a time."""
        for tries in range(TRIES):
            pickler = JobPickler(pickled := io.BytesIO(), may_cache=not watch.needs)
            pickler.dump(work)
            job, was_ended_before = _Job(watch), bool(watch.needs)
            if answer := self._answer(job, pickled.getvalue(), pickler.left_out):
                if answer[1]:
                    raise answer[1]
                return answer[0]
            if watch.is_unwanted:
                raise Abandoned
            has_died = not (job.worker and job.worker.was_killed)
            if has_died or (job.outgrew and was_ended_before and not job.was_crowded):
                break
            if tries and not watch.needs:  # It is small, so the server itself is what is too large.
                cache.clear(*cache.POOLS)
                time.sleep(tries)
        limit = f"needs more memory than this server has free, of its {memory_limit() // MB:,} MB"
        raise ImbcoreError(
            f"This work {limit if job.outgrew else 'was ended unexpectedly'}. Use a sample of the rows, fewer "
            "columns or a simpler model, or run the app on your own computer."
        )

    def _answer(self, job: _Job, pickled: bytes, needs: dict[int, object]) -> Answer | None:
        """None if the job was ended first."""
        answer = None
        with self.changed:
            self.jobs.append(job)
            self._start_next()
            self.changed.notify()
        try:
            while not job.may_start.wait(0.1):
                if job.watch.is_unwanted:
                    return None
            worker = self._worker_for(needs)
            job.began, job.worker = worker.reported, worker
            answer = job.worker.ask(pickled, needs)
        except (EOFError, OSError, pickle.UnpicklingError):
            pass
        finally:
            with self.changed:
                self.jobs.remove(job)
                job.watch.seconds += max(job.seconds, job.worker.reported - job.began if job.worker else 0)
                if is_kept := job.worker and answer and not job.worker.yields:
                    job.worker.idle_since = time.monotonic()
                    self.idle.append(job.worker)
                self._start_next()
            if job.worker and not is_kept:
                job.worker.close()
        return answer

    def _worker_for(self, needs: dict[int, object]) -> Worker:
        with self.changed:
            self.idle.sort(key=lambda it: (needs.keys() <= it.kept.keys(), -it.idle_since))
            worker = self.idle.pop() if self.idle else None
        if worker and not worker.was_killed and worker.process.is_alive():
            return worker
        worker = Worker(self.context)
        if CAN_FORK and not self.helpers:  # the process that the workers are forked from
            self.helpers = sum(map(anonymous_bytes, self.server.children()))
        return worker

    def _start_next(self) -> None:
        """A visitor has a second core only when no one else waits for one."""
        while True:
            started = [job for job in self.jobs if job.may_start.is_set()]
            waiting = [job for job in self.jobs if job not in started]
            room = self.room - sum(job.watch.needs or WORKER_BYTES for job in started if not job.worker)
            if not (waiting := [job for job in waiting if self._can_start(job, started, room)]):
                return
            served = [job.watch for job in started]
            min(waiting, key=lambda job: (job.watch in served, *job.rank)).may_start.set()

    def _can_start(self, job: _Job, started: list[_Job], room: int) -> bool:
        fresh, has_one = sum(it.seconds < TURN_SECONDS for it in started), any(it.watch is job.watch for it in started)
        if (len(started) if has_one else fresh) >= CORES:
            return False
        if job.watch.needs:
            is_due = time.monotonic() - job.arrival > (PATIENCE_SECONDS if started else 1)
            return not has_one and (room > job.watch.needs or (is_due and not self.has_queue))
        # With no room for another worker, it waits for one that will soon be free.
        return room > (WORKER_BYTES / 2 if self.idle else 1.5 * WORKER_BYTES) or not (fresh or has_one)

    def _retire(self, idle_seconds: float, spare: int = 0) -> None:
        with self.changed:
            self.idle.sort(key=lambda it: it.idle_since)
            old = [it for it in self.idle[spare:] if time.monotonic() - it.idle_since >= idle_seconds]
            self.idle = [it for it in self.idle if it not in old]
        for worker in old:
            worker.close()

    def _supervise(self) -> None:
        limit = self.room
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.jobs, 1)
                self._start_next()
                running, now = [job for job in self.jobs if job.worker], time.monotonic()
            self._retire(IDLE_SECONDS)
            self._retire(TURN_SECONDS, spare=CORES)
            for job in running:
                assert job.worker is not None
                job.seconds = max(job.seconds, job.worker.seconds - job.began)
                if job.seconds > TURN_SECONDS and any(it.watch is not job.watch for it in running):
                    job.worker.give_way()
                job.unwanted_since = job.unwanted_since or (now if job.watch.is_unwanted else None)
                if job.unwanted_since and now - job.unwanted_since > GRACE_SECONDS:
                    job.worker.kill()
            self.room = limit - self.bytes_held()  # Measured here alone: each reading gives up Python's lock.
            if self.room < 0:
                self._make_room(running)
            elif self.room < 1.5 * WORKER_BYTES and self.has_queue and (second := _second_slow_job(running)):
                second.end(was_crowded=True)
            elif self.room < 2 * WORKER_BYTES and now > self.tidied_at + 2:
                self.tidied_at = now
                cache.clear(cache.matrices, cache.resamplings)
            time.sleep(TICK_SECONDS)

    def _make_room(self, running: list[_Job]) -> None:
        """The largest job is paused while memory is given back, since it may be growing fast."""
        if not running:
            if not self.has_room(0):
                cache.clear(*cache.POOLS)
            return
        job = max(running, key=lambda it: it.worker.bytes_held + WORKER_BYTES * it.worker.yields if it.worker else 0)
        assert job.worker is not None
        with suppress(psutil.Error):
            job.worker.gauge.suspend()
            if self.has_room(4 * MB):
                job.worker.gauge.resume()
            else:
                job.end(2 * job.worker.bytes_held < sum(it.worker.bytes_held for it in running if it.worker))
