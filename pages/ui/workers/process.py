"""One worker process, from both sides of its socket. It must not import Streamlit."""

import gc
import io
import multiprocessing
import os
import pickle
import socket
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import pandas as pd
import psutil

from imbcore import cache
from imbcore.data.task import Task
from imbcore.evaluation.network_training import EpochLoop
from imbcore.memory import MB
from imbcore.runtime import Watch, compute, watching
from imbcore.techniques.preprocessing import Coded, Coder

Answer = tuple[Any, Exception | None]  # a result or an error
SENT_ONCE = (Task, pd.DataFrame, Coded, Coder, EpochLoop)  # A worker keeps these until it is sent others.
CAN_FORK = sys.platform == "linux"
COPIED_BYTES = 28 * MB  # the shared pages that a forked worker writes to, which its resident size does not show


def process_context() -> Any:
    if not CAN_FORK:
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")  # Workers start in milliseconds, and share the libraries.
    context.set_forkserver_preload(["sklearn.ensemble", "imblearn", "pandas", "imbcore"])
    return context


class JobPickler(pickle.Pickler):
    """Leaves out what is sent once, and lets a job use its worker's caches unless memory is short."""

    def __init__(self, file: io.BytesIO, may_cache: bool) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.left_out, self.may_cache = dict[int, object](), may_cache

    def persistent_id(self, value: object) -> Hashable:
        if isinstance(value, SENT_ONCE) or (type(value) is bytes and len(value) > MB):  # These are sent with no copy.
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
    with connection.makefile("rwb") as stream, suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            is_new, job = pickle.load(stream)
            if is_new:
                kept.clear()
                cache.clear(*cache.POOLS)
                kept.update(pickle.load(stream))
            unpickler = _Unpickler(io.BytesIO(job))
            unpickler.kept = kept
            answer: Answer
            try:
                with watching(Watch()):
                    answer = compute(unpickler.load()), None
            except Exception as error:
                answer = None, error.with_traceback(None)
            pickle.dump((answer, time.process_time()), stream, pickle.HIGHEST_PROTOCOL)
            stream.flush()
            del answer, unpickler


class Worker:
    def __init__(self, context: Any) -> None:
        ours, theirs = socket.socketpair()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with ours, theirs:
            self.process.start()
            self.stream = ours.makefile("rwb")
        self.gauge, self.kept, self.idle_since = psutil.Process(self.process.pid), dict[int, object](), time.monotonic()
        self.shared, self.reported, self.yields, self.was_killed = 0, 0.0, False, False
        with suppress(psutil.Error):
            self.gauge.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))  # Pages come before fits.
            self.shared = (anonymous_bytes(self.gauge.parent() or self.gauge) - COPIED_BYTES) * CAN_FORK

    @property
    def bytes_held(self) -> int:
        return max(0, anonymous_bytes(self.gauge) - self.shared)

    @property
    def seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self.gauge.cpu_times()[:2])
        return 0.0

    def give_way(self) -> None:
        """A priority cannot be raised again, so this is only done where workers are cheap to replace."""
        if CAN_FORK and not self.yields:
            self.yields = True
            with suppress(psutil.Error):
                self.gauge.nice(19)

    def ask(self, job: bytes, needs: dict[int, object]) -> Answer:
        is_new = not needs.keys() <= self.kept.keys()
        pickle.dump((is_new, job), self.stream, pickle.HIGHEST_PROTOCOL)
        if is_new:
            self.kept = needs
            pickle.dump(needs, self.stream, pickle.HIGHEST_PROTOCOL)
        self.stream.flush()
        answer, self.reported = pickle.load(self.stream)
        return answer

    def kill(self) -> None:
        self.was_killed = True
        with suppress(psutil.Error):
            self.gauge.kill()

    def close(self) -> None:
        self.kill()
        self.process.join()
        with suppress(OSError):
            self.stream.close()


def anonymous_bytes(process: psutil.Process) -> int:
    """Its resident bytes, without the libraries' files, which all the processes share."""
    with suppress(psutil.Error):
        return (found := process.memory_info()).rss - getattr(found, "shared", 0)
    return 0
