"""The live class weight and sampling ratio. Every stop is a real cross-validated fit, shared between visitors.

The browser asks for a few stops at a time, after the first picture. So a click never waits long behind them, and a
closed tab asks for no more.
"""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from imbcore import Recipe, Run, Task, Validation
from imbcore.cache import results
from imbcore.evaluation.cross_validation import evaluate_all
from imbcore.evaluation.time_estimates import expected_seconds
from imbcore.figures.panel import Panel, series_of
from imbcore.runtime import Abandoned, watching
from imbcore.techniques.weights import relative_weight
from pages.ui import server, state
from pages.ui.charts import Drawing
from pages.ui.component import mounted
from pages.ui.controls import RATIOS, WEIGHTS

LABELS = {"weights": "Class weight", "ratio": "Sampling ratio"}
SLOWEST_STOP, TURN_SECONDS, PATIENCE_SECONDS = 0.4, 0.1, 1.0


def _move(setting: str, value: float) -> None:
    state.update({f"recipe.{setting}": value})


@dataclass(frozen=True)
class Slider:
    """One setting of `recipe`, which stands at `value`.

    At each stop, `beside` may give another recipe for the baseline's side, and `figures` other charts by their names.
    """

    recipe: Recipe
    plan: Validation
    setting: str
    value: float
    offered: Iterable[float]
    on_release: Callable[[str, float], None] = _move
    beside: Callable[[float], Recipe] | None = None
    figures: Callable[[Task, Recipe], Mapping[str, go.Figure]] | None = None

    @property
    def stops(self) -> list[float]:
        return sorted({*self.offered, self.value})

    def recipe_at(self, stop: float) -> Recipe:
        return self.recipe if stop == self.value else self.recipe.at(self.setting, stop)

    def payload(self) -> dict[str, Any]:
        return {"setting": self.setting, "label": LABELS[self.setting], "value": self.value, "stops": self.stops}


def sliders_of(task: Task, run: Run) -> tuple[Slider, ...]:
    """Those that apply to the run's recipe."""
    found, recipe = [], run.recipe
    if recipe.score_column or recipe.tune:
        return ()
    if recipe.model_entry.takes_weights and not isinstance(recipe.weights, Mapping):
        weight = recipe.weights if isinstance(recipe.weights, float) else 1.0
        if recipe.weights == "balanced":
            weight = float(f"{relative_weight(recipe.weights, task.labels, run.balance.after):.3g}")
        found.append(Slider(recipe, run.plan, "weights", weight, (1.0, *WEIGHTS)))
    if recipe.sampling.entry.takes_ratio and not recipe.grow:
        found.append(Slider(recipe, run.plan, "ratio", recipe.ratio, RATIOS))
    return tuple(found)


@results
def _preview(task: Task, panel: Panel, slider: Slider, stop: float, threshold: float) -> str | None:
    """As JSON, which is the smallest form to keep and the quickest to send."""
    recipes = [slider.recipe_at(stop), *([slider.beside(stop)] if slider.beside else [])]
    if expected_seconds(task, recipes, slider.plan) > SLOWEST_STOP:
        return None
    runs = evaluate_all(task, recipes, slider.plan)
    each = [series_of(replace(run)) for run in runs if isinstance(run, Run)]  # A copy, so that no curve is kept.
    if len(each) < len(recipes):
        return None
    moved = replace(panel, chosen=each[0], baseline=each[1] if slider.beside else panel.baseline)
    figures = slider.figures(task, recipes[0]) if slider.figures else {}
    charts = {name: Drawing.of(figure).spec.decode() for name, figure in figures.items()}
    return json.dumps(moved.preview(threshold, panel.scale) | {"charts": charts}, separators=(",", ":"))


def stops_id(task: Task, panel: Panel, threshold: float, each: Sequence[Slider]) -> str:
    """Names all that the stops depend on."""
    return str(hash((task.token, panel.twin, panel.beta, threshold, *((it.recipe, it.plan) for it in each))))


@st.fragment
def fill(task: Task, panel: Panel, threshold: float, each: Sequence[Slider]) -> None:
    """Send more stops, nearest first. A slow fit gives none, and there a slider answers on release."""
    name, asked = stops_id(task, panel, threshold, each), st.session_state.get("stops", {}).get("more") or {}
    has = asked["has"] if (is_asked := asked.get("id") == name) else []
    wanted = {f"{it.setting} {at}": (it, stop) for it in each for at, stop in enumerate(it.stops)}
    waiting = sorted(wanted.keys() - set(has), key=lambda key: -abs(np.log(wanted[key][1] / wanted[key][0].value)))
    ready, deadline = {}, time.monotonic() + TURN_SECONDS
    watch = replace(server.watch(), has_left=lambda: time.monotonic() > deadline + PATIENCE_SECONDS)
    with server.spare_turn() if is_asked else nullcontext(False) as has_turn, watching(watch):
        try:
            while has_turn and waiting and time.monotonic() < deadline and not server.busy:
                ready[waiting[-1]] = _preview(task, panel, *wanted[waiting[-1]], threshold)
                waiting.pop()
        except Abandoned:  # The fits are slower than they looked.
            waiting.clear()
    wait = 0 if not waiting else 10 if has_turn else 100 + 80 * server.recent_runs()
    data = {"id": name, "ready": ready, "wait": wait, "at": time.monotonic()}
    mounted("stops", data, key="stops", on_more_change=lambda: None)
