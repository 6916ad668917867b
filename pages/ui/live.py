"""The live panel: a slider, matrices and metrics in one component, with markers over Plotly charts."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from imbcore import Task
from imbcore.cache import results
from imbcore.figures.panel import CHARTS, Panel
from pages.ui import state
from pages.ui.component import mounted
from pages.ui.text import chart


@results
def _drawn(task: Task, panel: Panel) -> dict[str, go.Figure]:
    return panel.figures()


@results
def _payload(task: Task, panel: Panel, extra_stop: float) -> dict[str, Any]:
    return panel.payload(_drawn(task, panel), extra_stop)


def _set_threshold(value: float) -> None:
    state.update({"threshold": value})


def show(
    task: Task, panel: Panel, threshold: float, on_release: Callable[[float], None] = _set_threshold, across: int = 3
) -> list[Any]:
    """Returns the columns that the charts' last row leaves free."""

    def released() -> None:
        if sent := st.session_state["live"].get("released"):
            st.session_state["live_serial"] = sent["serial"]
            on_release(float(sent["threshold"]))

    payload = _payload(task, panel, 0.5)
    if threshold not in payload["thresholds"]:
        payload = _payload(task, panel, threshold)
    now = {"threshold": threshold, "serial": st.session_state.get("live_serial")}
    mounted("live", payload | now, key="live", on_released_change=released)
    columns: list[Any] = []
    for name, figure in _drawn(task, panel).items():
        columns = columns or list(st.columns(across))
        with columns.pop(0).container(gap=None):
            st.markdown(f"**{CHARTS[name].title}**", help=CHARTS[name].help)
            with st.container(key=f"live-chart-{name}"):
                chart(figure, CHARTS[name].title)
    return columns
