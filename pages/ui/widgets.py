"""Widgets that show a value of the view and report edits, so that they keep no state of their own to lose."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import streamlit as st

from imbcore.export.project import File
from pages.ui import server, state, upload_room
from pages.ui.state import update, view


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, on_change: Callable[[Any], None], **named: Any
) -> Any:
    # Set on every run: after a change of page the key lives on, but the browser's widget is a new one.
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **named)
    return value


def menu(
    label: str,
    key: str,
    value: Any,
    names: Mapping[Any, str],
    about: str,
    on_change: Callable[[Any], None] | None = None,
) -> None:
    """A choice among `names`' keys. Without `on_change`, `key` is the path in the view that it sets."""
    report = on_change or (lambda new: update({key: new}))
    bound(st.selectbox, label, key, value, report, options=list(names), format_func=names.get, help=about)


def control(widget: Callable[..., Any], label: str, path: str, **named: Any) -> Any:
    """A widget for one value of the view."""
    value = attrgetter(path)(view())
    if isinstance(value, tuple):
        return bound(widget, label, path, list(value), lambda new: update({path: tuple(new)}), **named)
    return bound(widget, label, path, value, lambda new: update({path: new}), **named)


def uploader(label: str, key: str, about: str, take: Callable[[File], None]) -> None:
    """It empties itself once it has handed its file over, since the state holds every file."""

    def arrived() -> None:
        if file := st.session_state[own]:
            state.get().uploads += 1
            upload_room.forget_upload(file.file_id)
            if file.type == "refused":
                state.notify(f"{file.name} was not taken. {upload_room.no_room('this file')}")
            else:
                with server.drawing():
                    take(File(file.name, file.getvalue()))

    own = f"{key} {state.get().uploads}" if state.get().uploads else key
    st.file_uploader(label, key=own, on_change=arrived, help=about, max_upload_size=upload_room.MOST_UPLOAD_MB)
