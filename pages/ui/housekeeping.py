"""The server's own thread, which drops what departed visitors left."""

import asyncio
import gc
import threading
import time
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from imbcore.cache import release_departed
from imbcore.memory import MB, give_back, memory_limit
from imbcore.runtime import single_threaded_blas
from pages.ui.allocators import keep_arrays_apart
from pages.ui.server import workers
from pages.ui.upload_room import admitting

LOOK_SECONDS, SWEEP_SECONDS = 2, 60
ROOMY_BYTES, TIGHT_BYTES = 1200 * MB, 150 * MB

_visits: dict[str, tuple[Any, Any]] = {}  # each session's state and fragments
_seen: dict[str, float] = {}
_started = threading.Lock()


def note_visit() -> None:
    context, server = get_script_run_ctx(), runtime.get_instance()
    if context is None or type(server) is not runtime.Runtime:  # There is no server in a test of a page.
        return
    _visits[context.session_id] = context.session_state._state, context.fragment_storage
    if _started.acquire(blocking=False):
        files: Any = server.uploaded_file_mgr
        files.add_file = admitting(files.add_file)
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
        while True:
            time.sleep(LOOK_SECONDS)
            if workers.room < TIGHT_BYTES:
                keep_arrays_apart()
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
