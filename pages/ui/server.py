"""How visitors share the server: its workers, turns for their pages, and spare turns for background work."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from imbcore.runtime import Abandoned, Watch, watching
from pages.ui.workers.pool import Workers

HEAD_START_SECONDS = 0.06  # after which a slow run lets the next one in

workers = Workers()
busy: dict[int, float] = {}  # the threads that are drawing a page, and since when; background work waits for them
_door, _left, _arrivals = threading.Lock(), threading.Event(), deque[float](maxlen=100)
_background, _rests_until = threading.Lock(), 0.0


def _session() -> str:
    return context.session_id if (context := get_script_run_ctx(suppress_warning=True)) else ""


def watch() -> Watch:
    """For the present visitor's work, which is no longer wanted once their tab has closed."""
    session, server = _session(), runtime.get_instance() if runtime.exists() else None
    return Watch(send=workers.run, has_left=lambda: server is not None and not server.is_active_session(session))


@contextmanager
def drawing() -> Iterator[None]:
    """Around a run of the page. Runs go one by one, since side by side they would only fight for Python's lock."""
    _arrivals.append(time.monotonic())
    with _door:
        while (wait := max(busy.copy().values(), default=0) + HEAD_START_SECONDS - time.monotonic()) > 0:
            _left.wait(wait)
            _left.clear()
        busy[threading.get_ident()] = time.monotonic()
    try:
        with watching(watch()), suppress(Abandoned):
            yield
    finally:
        busy.pop(threading.get_ident(), None)
        _left.set()


@contextmanager
def spare_turn() -> Iterator[bool]:
    """Whether background work may run now. The more pages were drawn lately, the longer it then rests."""
    global _rests_until
    began = time.monotonic()
    has_turn = not busy and began > _rests_until and not workers.has_queue and _background.acquire(blocking=False)
    try:
        yield has_turn
    finally:
        if has_turn:
            _rests_until = time.monotonic() + (time.monotonic() - began) * max(0, recent_runs() - 3) / 2
            _background.release()


def recent_runs() -> int:
    """In the last five seconds."""
    return sum(time.monotonic() - it < 5 for it in _arrivals.copy())


@contextmanager
def waiting() -> Iterator[None]:
    """While a page only waits for a long job, which must not hold up everyone's background work."""
    began = busy.pop(threading.get_ident(), 0.0)
    yield
    busy[threading.get_ident()] = began
