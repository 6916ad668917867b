"""The live panel: a slider, matrices and metrics in one component, with markers over Plotly charts."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from imbcore import Task
from imbcore.cache import results
from imbcore.figures.panel import CHARTS, Panel
from imbcore.values import Array
from pages.ui import state
from pages.ui.charts import Drawing, chart
from pages.ui.component import mounted, with_json
from pages.ui.live_panel.sliders import Slider, fill, stops_id
from pages.ui.navigation import frame


@dataclass(frozen=True)
class _Drawn:
    panel: Panel  # held so that the cache counts its curves, which its key keeps alive
    drawings: dict[str, Drawing]
    markers: list[dict[str, Any]]
    thresholds: Array
    table: bytes  # as JSON, since writing that would take a third of each run of the page


@results
def _drawn(task: Task, panel: Panel, extra_stop: float | None) -> _Drawn:
    if extra_stop is None:
        figures = panel.figures()
        drawings, markers = {it: Drawing.of(figures[it]) for it in figures}, panel.markers(figures)
    else:
        drawings, markers = (usual := _drawn(task, panel, None)).drawings, usual.markers
    payload = panel.payload(markers, extra_stop)
    table = json.dumps(payload, allow_nan=False, separators=(",", ":")).encode()
    return _Drawn(panel, drawings, markers, np.array(payload["thresholds"]), table)


def _set_threshold(value: float) -> None:
    state.update({"threshold": value})


def show(
    task: Task,
    panel: Panel,
    threshold: float,
    on_release: Callable[[float], None] = _set_threshold,
    across: int = 3,
    sliders: Sequence[Slider] = (),
) -> list[Any]:
    """Returns the columns that the charts' last row leaves free."""

    def released() -> None:
        if sent := st.session_state["live"].get("released"):
            state.get().released = sent["serial"]
            if moved := next((it for it in sliders if it.setting in sent), None):
                moved.on_release(moved.setting, float(sent[moved.setting]))
            elif "threshold" in sent:
                on_release(float(sent["threshold"]))

    drawn = _drawn(task, panel, None)
    if threshold not in drawn.thresholds:
        drawn = _drawn(task, panel, threshold)
    now: dict[str, Any] = {
        "threshold": threshold,
        "serial": state.get().released,
        "sliders": [it.payload() for it in sliders],
        "stopsId": stops_id(task, panel, threshold, sliders),
        "large": state.view().large,
    }
    mounted("live", with_json(now, drawn.table), key="live", on_released_change=released)
    columns: list[Any] = []
    for name, drawing in drawn.drawings.items():
        columns = columns or list(st.columns(across))
        with columns.pop(0):
            chart(drawing, CHARTS[name].title, name, CHARTS[name].help)
    if sliders:
        with frame().unseen:
            fill(task, panel, threshold, sliders)
    return columns
