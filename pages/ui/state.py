"""One visitor's view, kept in step with the widgets and the address bar."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

import streamlit as st
from cachetools import LRUCache

from imbcore import ImbcoreError
from imbcore.values import Frozen
from imbcore.wording import listed
from pages.ui import links
from pages.ui.view import UPLOAD, View

Changes = Mapping[str, Any]
COLUMN_PATHS = ("plan.column", "recipe.weight_column", "goal.miss_column", "goal.alarm_column", "x", "y")
REMEMBERED_ADDRESSES = 200


def view() -> View:
    return st.session_state["view"]


def show(new: View) -> None:
    st.session_state["view"] = new
    st.session_state["acted"] = True


def update(changes: Changes) -> None:
    """Change the view at dotted paths. A change that is refused leaves it as it was, with a message."""
    try:
        show(links.changed(view(), changes))
    except ImbcoreError as error:
        notify(str(error))


def table_settings(old: View) -> dict[str, Any]:
    """The settings outside the source that name a table's columns or classes, and so belong to it."""
    paths = [path for path in COLUMN_PATHS if attrgetter(path)(old) is not None]
    paths += ["plan.kind"] * ("plan.column" in paths) + ["recipe.weights"] * isinstance(old.recipe.weights, Mapping)
    return {path: attrgetter(path)(old) for path in paths}


def cleared(paths: Iterable[str]) -> dict[str, Any]:
    return {path: attrgetter(path)(View()) for path in paths}


def last_views() -> dict[str, View]:
    """How the visitor left each table."""
    return st.session_state.setdefault("last views", {})


def upload_history() -> LRUCache[Frozen[str, str], View]:
    """The view behind each address on the upload. An address lacks its names, which Back must not lose."""
    return st.session_state.setdefault("upload history", LRUCache(REMEMBERED_ADDRESSES))


def notify(message: str) -> None:
    st.session_state.setdefault("messages", []).append(message)


def messages() -> list[str]:
    return st.session_state.pop("messages", [])


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, on_change: Callable[[Any], None], **named: Any
) -> Any:
    """A widget that shows `value` and reports edits, so that it keeps no state of its own to lose."""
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


def read_address() -> None:
    """Follow the address on a first visit, and after Back or Forward."""
    params, first = st.query_params.to_dict(), "view" not in st.session_state
    # A click can carry an address that is one update behind, so a click always wins.
    acted = st.session_state.pop("acted", False)
    if not first and (acted or not params or params == st.session_state.get("address")):
        return
    new, refused = links.decode(params)
    if refused:
        notify(f"The link's {listed(refused)} could not be used, and fell back to the default.")
    if new.source.example == UPLOAD and "upload" not in st.session_state:
        notify("This link was made on an upload, and a link never holds one. Upload the file again on the Data page.")
        last_views()[UPLOAD] = new
        new = links.changed(new, {"source": View().source})
    elif new.source.example == UPLOAD:
        last = last_views()[UPLOAD]
        new = upload_history().get(Frozen(params)) or links.changed(new, table_settings(last) | {"source": last.source})
    st.session_state["view"] = new


def write_address(page: str) -> None:
    shown = view() if page == "learn" else links.changed(view(), {"lesson": None, "step": 1})
    # On Decide the goal gives its own threshold back, and writing that down would be a step that Back cannot undo.
    implied = page == "decide" and shown.threshold == st.session_state.get("goal followed", (None, None))[1]
    params = st.session_state["address"] = links.encode(replace(shown, threshold=None) if implied else shown)
    last_views()[shown.source.example] = shown
    if shown.source.example == UPLOAD:
        upload_history()[Frozen(params)] = shown
    if params != st.query_params.to_dict():
        st.query_params.from_dict(params)
