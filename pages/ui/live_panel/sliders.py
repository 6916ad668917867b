"""The live class weight and sampling ratio. Every stop is a real cross-validated fit, shared between visitors.

The browser asks for a few stops at a time, after the first picture. So a click never waits long behind them, and a
closed tab asks for no more.
"""

import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from imbcore import Recipe, Task, Validation
from imbcore.cache import results
from imbcore.evaluation.cross_validation import evaluate_all, finished_run
from imbcore.evaluation.time_estimates import expected_seconds
from imbcore.figures.panel import Panel, series_of
from imbcore.techniques.weights import relative_weight
from pages.ui import jobs, state
from pages.ui.component import mounted
from pages.ui.controls import RATIOS, WEIGHTS

SLOWEST_STOP, TURN_SECONDS = 0.4, 0.15
_turn = threading.Lock()  # One visitor at a time, so that a class leaves a core for clicks.


@dataclass(frozen=True)
class Slider:
    setting: str
    label: str
    value: float
    stops: tuple[float, ...]

    @classmethod
    def of(cls, setting: str, label: str, value: float, stops: Iterable[float]) -> "Slider":
        return cls(setting, label, value, tuple(sorted({*stops, value})))


def sliders_of(task: Task, recipe: Recipe, after: np.ndarray) -> tuple[Slider, ...]:
    """Those that apply to the recipe, whose training classes have the sizes `after`."""
    found, sampler = [], recipe.sampling.entry
    if recipe.score_column or recipe.tune:
        return ()
    if recipe.model_entry.takes_weights and not isinstance(recipe.weights, Mapping):
        weight = recipe.weights if isinstance(recipe.weights, float) else 1.0
        if recipe.weights == "balanced":
            weight = float(f"{relative_weight(recipe.weights, task.labels, after):.3g}")
        found.append(Slider.of("weights", "Class weight", weight, (1.0, *WEIGHTS)))
    if sampler.takes_ratio and not recipe.grow:
        found.append(Slider.of("ratio", "Sampling ratio", recipe.ratio, RATIOS))
    return tuple(found)


def move(setting: str, value: float) -> None:
    state.update({f"recipe.{setting}": value})


@results
def _preview(task: Task, panel: Panel, recipe: Recipe, plan: Validation, threshold: float) -> dict[str, Any] | None:
    run = next(evaluate_all(task, [recipe], plan))
    if isinstance(run, Exception):
        results.keep(task, ("failed", recipe, plan), True)
        return None
    return panel.preview(series_of(run), threshold)


@st.fragment
def fill(
    task: Task, panel: Panel, recipe: Recipe, plan: Validation, threshold: float, each: tuple[Slider, ...]
) -> None:
    """Send the stops that are ready. Where fits are slow there are none, and a slider answers on release."""
    wanted = {
        (it, stop): recipe if stop == it.value else recipe.at(it.setting, stop) for it in each for stop in it.stops
    }
    is_quick = all(expected_seconds(task, [it], plan) <= SLOWEST_STOP for it in wanted.values())
    ready: dict[str, dict[int, Any]] = {it.setting: {} for it in each}
    is_asked = bool(st.session_state.get("stops", {}).get("more"))
    has_turn, waiting = is_asked and not jobs.running and _turn.acquire(blocking=False), 0
    deadline = time.monotonic() + TURN_SECONDS
    try:
        for slider, stop in sorted(wanted, key=lambda it: abs(np.log(it[1] / it[0].value))) if is_quick else []:
            own, has_time = wanted[slider, stop], has_turn and time.monotonic() < deadline
            if has_time or (is_asked and finished_run(task, own, plan)) or results.find(task, ("failed", own, plan)):
                ready[slider.setting][slider.stops.index(stop)] = _preview(task, panel, own, plan, threshold)
            else:
                waiting += 1
    finally:
        if has_turn:
            _turn.release()
    wait = 0 if not waiting else 20 if has_turn else 350
    data = {"name": recipe.technique, "threshold": threshold, "ready": ready, "wait": wait, "at": time.monotonic()}
    mounted("stops", data, key="stops", on_more_change=lambda: None)
