"""Keeping the address bar in step with the view, and finding a visitor's work again after a reload.

A reload starts a new session. Where the address cannot hold everything, it holds a random token, under which the
server remembers the settings and the log, though never a table. Those of an upload are found only with its file.
"""

import secrets
import threading
from dataclasses import dataclass, replace

import streamlit as st
from cachetools import TTLCache

from imbcore.export.log import Event, Log
from imbcore.wording import listed
from pages.ui import links, state
from pages.ui.view import UPLOAD, View

TOKEN = "work"
REMEMBERED_HOURS = 12


@dataclass(frozen=True)
class Record:
    view: View
    events: tuple[Event, ...]


def _size(record: Record) -> int:
    return min(2**22, 5000 + 300 * len(record.events) + 40 * len(record.view.source.final_rows))


_records: TTLCache[tuple[str, str], Record] = TTLCache(2**24, 3600 * REMEMBERED_HOURS, getsizeof=_size)
_lock = threading.Lock()


def recall(table: str) -> tuple[View, Log] | None:
    """What this visitor had before a reload, given an example's id or an upload's digest."""
    with _lock:
        record = _records.get((state.get().token, table))
    return (record.view, Log(list(record.events))) if record else None


def forget(table: str) -> None:
    with _lock:
        _records.pop((state.get().token, table), None)


def read(page: str) -> None:
    """Follow the address on a first visit, and after Back or Forward."""
    now, params = state.get(), st.query_params.to_dict()
    # A click can carry an address that is one update behind, so a click always wins.
    first, acted, now.acted = now.address is None, now.acted, False
    if not first and (acted or not params or params == now.address):
        return
    token, _, place = params.get(TOKEN, "").partition(".")
    now.view, refused = links.decode(params, page)
    example = now.view.source.example
    if refused:
        state.notify(f"The link's {listed(refused)} could not be used, and fell back to the default.")
    if first:
        now.token = token if len(token) == 16 else secrets.token_hex(8)
        if example != UPLOAD and (before := recall(example)):
            rows = before[0].source.final_rows if links.encode(before[0]) == links.encode(now.view) else ()
            now.view, now.workspace.log = links.changed(now.view, {"source.final_rows": rows}), before[1]
        elif example != UPLOAD and token:
            now.workspace.log.events.append(Event("lost"))
    elif token == now.token and place.isdecimal() and int(place[:9]) < len(now.history):
        now.view = links.with_names_of(now.history[int(place[:9])], now.view)
    elif example == UPLOAD and (last := now.workspace.last_view):
        now.view = links.with_names_of(last, now.view)


def of(view: View, page: str) -> dict[str, str]:
    """The address of a view on a page."""
    now = state.get()
    view = view if page == "learn" else replace(view, lesson=None, step=1)
    # On Decide the goal gives its own threshold back, and writing that down would be a step that Back cannot undo.
    params = links.encode(replace(view, threshold=None) if page == "decide" and view.threshold_from == "goal" else view)
    source = view.source
    if source.example == UPLOAD or source.final_rows:
        if (names := links.with_names_of(view, View())) not in now.history:
            now.history.append(names)
        params[TOKEN] = f"{now.token}.{now.history.index(names)}"
    elif source.final_share or source.final_file:
        params[TOKEN] = now.token
    return params


def write(page: str) -> None:
    now, source = state.get(), state.view().source
    if source.example == UPLOAD and "table" not in now.workspace.files:  # It is waiting for its file.
        now.address = {**links.encode(now.view), TOKEN: now.token} if not st.query_params else st.query_params.to_dict()
    else:
        now.address, now.workspace.last_view = of(now.view, page), now.view
        if TOKEN in now.address:
            table = now.workspace.files["table"].digest if source.example == UPLOAD else source.example
            with _lock:
                _records[now.token, table] = Record(now.view, tuple(now.workspace.log.events))
    if now.address != st.query_params.to_dict():
        st.query_params.from_dict(now.address)
