"""One visitor's view, kept in step with the widgets and the address bar."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import streamlit as st

from imbcore import ImbcoreError, Validation
from imbcore.values import listed
from pages.ui import links
from pages.ui.view import UPLOAD, View

Changes = Mapping[str, Any]
# Settings that name a table's columns or classes, and so cannot outlive it.
FOR_ANOTHER_TABLE: Changes = {
    "recipe.weight_column": None,
    "goal.miss_column": None,
    "goal.alarm_column": None,
    "threshold": None,
    "x": None,
    "y": None,
}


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


def for_another_table(old: View) -> dict[str, Any]:
    changes = dict(FOR_ANOTHER_TABLE)
    if old.plan.column is not None:
        changes |= {"plan.kind": "folds", "source.final_plan": Validation()}
    if isinstance(old.recipe.weights, Mapping):
        changes["recipe.weights"] = None
    return changes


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
        new = links.changed(new, {"source": View().source})
    elif new.source.example == UPLOAD == view().source.example:
        new = links.changed(new, {"source": view().source, "plan": view().plan})
    if not first and new.source.example != view().source.example:
        st.session_state.pop("final_table", None)
    st.session_state["view"] = new


def write_address(page: str) -> None:
    shown = view() if page == "learn" else links.changed(view(), {"lesson": None, "step": 1})
    params = st.session_state["address"] = links.encode(shown)
    if params != st.query_params.to_dict():
        st.query_params.from_dict(params)
