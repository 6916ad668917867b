"""What belongs to the whole server: its workers, room for uploads, and dropping what departed visitors left."""

import asyncio
import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from imbcore import ImbcoreError
from imbcore.cache import release_departed
from imbcore.data.reading.limits import MAX_FILE_BYTES
from imbcore.memory import MB, give_back, memory_limit
from imbcore.runtime import Abandoned, Watch, single_threaded_blas, watching
from pages.ui.allocators import keep_arrays_apart
from pages.ui.workers.pool import Workers

LOOK_SECONDS, SWEEP_SECONDS = 2, 60
# Of a small server's memory, the libraries take 450 MB, and reading a file takes several times its size.
MOST_UPLOAD_MB = max(5, min(MAX_FILE_BYTES // MB, (memory_limit() // MB - 450) // 10))
READING_COPIES = 6
ALWAYS_TAKEN_BYTES, ROOMY_BYTES = 2 * MB, 1200 * MB
LIBRARY_BYTES = 150 * MB  # that the first worker brings
HEAD_START_SECONDS = 0.06  # after which a slow run lets the next one in

workers = Workers()
busy: dict[int, float] = {}  # the threads that are drawing a page, and since when; background work waits for them
_door, _left, _arrivals = threading.Lock(), threading.Event(), deque[float](maxlen=100)
_visits: dict[str, tuple[Any, Any]] = {}  # each session's state and fragments
_seen: dict[str, float] = {}
_started, _background, _rests_until = threading.Lock(), threading.Lock(), 0.0


def _session() -> str:
    return context.session_id if (context := get_script_run_ctx(suppress_warning=True)) else ""


def watch() -> Watch:
    """For the present visitor's work, which is no longer wanted once their tab has closed."""
    session, server = _session(), runtime.get_instance() if runtime.exists() else None
    return Watch(send=workers.run, has_left=lambda: server is not None and not server.is_active_session(session))


@contextmanager
def drawing() -> Iterator[None]:
    """Around a run of the page. Runs go one by one, since side by side they would only fight for Python's lock."""
    _note_visit()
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


def no_room(what: str) -> ImbcoreError:
    return ImbcoreError(
        f"This server has {memory_limit() // MB:,} MB of memory, and too little of it is free for {what}. Try again "
        "in a few minutes, keep a sample of the rows, or run the app on your own computer."
    )


def has_room_for(size: int, copies: int) -> bool:
    return size <= ALWAYS_TAKEN_BYTES or workers.has_room(copies * size + LIBRARY_BYTES * (not workers.helpers))


def _admitting(add_file: Callable[[str, Any], None]) -> Callable[[str, Any], None]:
    """Streamlit keeps every upload that arrives. One for which there is no room is kept as its name alone."""

    def add(session_id: str, file: Any) -> None:
        is_taken = len(file.data) <= MOST_UPLOAD_MB * MB and has_room_for(len(file.data), READING_COPIES)
        add_file(session_id, file if is_taken else file._replace(data=b"", type="refused"))

    return add


def forget_upload(file_id: str) -> None:
    """Streamlit would keep its own copy for as long as the session."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def _note_visit() -> None:
    context, server = get_script_run_ctx(), runtime.get_instance()
    if context is None or type(server) is not runtime.Runtime:  # There is no server in a test of a page.
        return
    _visits[context.session_id] = context.session_state._state, context.fragment_storage
    if _started.acquire(blocking=False):
        sys.setswitchinterval(0.002)  # Threads that only pass work on would otherwise wait long for Python's lock.
        files: Any = server.uploaded_file_mgr
        files.add_file = _admitting(files.add_file)
        threading.Thread(target=_keep_house, args=(server,), daemon=True).start()


def _close(server: runtime.Runtime, session: str) -> None:
    if not server.is_active_session(session) and (visit := _visits.pop(session, None)):
        server.close_session(session)
        state, fragments = visit
        del _seen[session]
        # The server's loop keeps the last session that it sent to, even when it is closed.
        state.__init__()  # Its own `clear` keeps the widgets' callbacks.
        fragments.clear()


def _keep_house(server: runtime.Runtime) -> None:
    """Streamlit drops a closed tab's session only when another visitor leaves, so this closes it a little sooner."""
    wait, next_sweep = 0.75 * st.get_option("server.disconnectedSessionTTL"), time.monotonic() + SWEEP_SECONDS
    loop = asyncio.ensure_future(server.stopped).get_loop()
    with single_threaded_blas:
        time.sleep(LOOK_SECONDS)  # The first page comes first.
        if memory_limit() > ROOMY_BYTES:  # A small server spends no memory on workers until it needs one.
            workers.warm_up()
        else:
            keep_arrays_apart()
        while True:
            time.sleep(LOOK_SECONDS)
            now = time.monotonic()
            for session in list(_visits):
                if server.is_active_session(session):
                    _seen[session] = now
                elif now - _seen.setdefault(session, now) > wait:
                    loop.call_soon_threadsafe(_close, server, session)
                    next_sweep = min(next_sweep, now + 1)
            if now > next_sweep:  # After every click, collecting would slow a class down.
                next_sweep = now + SWEEP_SECONDS
                gc.collect()
                release_departed()
                give_back()
