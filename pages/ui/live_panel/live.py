"""The live panel: a slider, matrices and metrics in one component, with markers over Plotly charts."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from imbcore import Task
from imbcore.cache import results
from imbcore.figures.panel import CHARTS, Panel
from pages.ui import state
from pages.ui.charts import chart, place
from pages.ui.component import mounted
from pages.ui.live_panel.sliders import Slider, move


@dataclass(frozen=True)
class _Drawn:
    panel: Panel  # held so that the cache counts its curves, which its key keeps alive
    figures: dict[str, go.Figure]
    payload: dict[str, Any]


@results
def _drawn(task: Task, panel: Panel, extra_stop: float | None) -> _Drawn:
    figures = panel.figures() if extra_stop is None else _drawn(task, panel, None).figures
    return _Drawn(panel, figures, panel.payload(figures, extra_stop))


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
                move(moved.setting, float(sent[moved.setting]))
            elif "threshold" in sent:
                on_release(float(sent["threshold"]))

    drawn = _drawn(task, panel, None)
    if threshold not in drawn.payload["thresholds"]:
        drawn = _drawn(task, panel, threshold)
    now: dict[str, Any] = {
        "threshold": threshold,
        "serial": state.get().released,
        "sliders": list(map(asdict, sliders)),
    }
    now["large"] = state.view().large
    mounted("live", drawn.payload | now, key="live", on_released_change=released)
    columns: list[Any] = []
    for name, figure in drawn.figures.items():
        columns = columns or list(st.columns(across))
        with columns.pop(0).container(gap=None):
            st.markdown(f"**{CHARTS[name].title}**")
            chart(figure, CHARTS[name].title, at=place(name))
            st.caption(CHARTS[name].help)
    return columns
