"""What a lesson is, and the live pieces that lessons share. A lesson is one file in pages/lessons/."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import streamlit as st

from imbcore import Recipe, Task, Validation
from imbcore.cache import results
from imbcore.data.examples import RemoteFile, examples
from imbcore.figures.curves import Series
from imbcore.figures.panel import Panel, series_of
from pages.ui import jobs, state
from pages.ui.live_panel import live
from pages.ui.live_panel.sliders import Slider
from pages.ui.view import View

T = TypeVar("T")
Facts = Mapping[str, float]
USUAL_METRICS = ("recall", "precision", "f1", "accuracy")


@dataclass(frozen=True)
class Step:
    """Predict, try, explain. The texts are templates, filled with what `measure` computes.

    `answers` lists the right one first; they are shown in alphabetical order. `holds` states the claim that
    the explanation makes, and the tests check it.
    """

    question: str
    answers: tuple[str, ...]
    try_this: str
    explore: Callable[[Task], object]
    measure: Callable[[Task], Facts]
    holds: Callable[[Facts], bool]
    explanation: str
    title: str = ""
    table: str = ""  # its name, if the step is not on the lesson's own table


@dataclass(frozen=True)
class Lesson:
    """`view` names the lesson's table, and is what the full app opens on afterwards."""

    id: str
    number: int
    title: str
    view: View
    steps: tuple[Step, ...]
    ends_on: str = "lab"

    @property
    def is_case_study(self) -> bool:
        return isinstance(examples()[self.view.source.example].source, RemoteFile)


@cache
def lessons() -> dict[str, Lesson]:
    from pages import lessons as folder

    modules = (importlib.import_module(f"{folder.__name__}.{it.name}") for it in pkgutil.iter_modules(folder.__path__))
    return {lesson.id: lesson for lesson in sorted((module.LESSON for module in modules), key=lambda it: it.number)}


@results
def facts(task: Task, step: Step) -> Facts:
    return step.measure(task)


def pick(label: str, choices: Mapping[str, T], about: str) -> T:
    """One of a few named choices; the first to begin with."""
    name = st.segmented_control(label, list(choices), default=next(iter(choices)), required=True, help=about, wrap=True)
    return choices[str(name)]


def threshold() -> float:
    """Where the student has left this step's slider."""
    return state.get().learning.thresholds.get((state.view().lesson, state.view().step), 0.5)


def showing(**changes: Any) -> None:
    """Say which parts of a view are on screen, for "Open this in the full app"."""
    state.get().learning.on_screen.update(changes)


def slider(recipe: Recipe, setting: str, first: float, stops: tuple[float, ...], **more: Any) -> Slider:
    """A live weight or ratio, where the student has left it. Its `recipe` has that value."""
    value = state.get().learning.amounts.get((state.view().lesson, setting), first)
    return Slider(recipe.at(setting, value), Validation(), setting, value, stops, _keep_amount, **more)


def _keep_amount(setting: str, value: float) -> None:
    state.get().learning.amounts[state.view().lesson, setting] = value


def show(task: Task, panel: Panel, sliders: Sequence[Slider] = ()) -> None:
    keep = partial(state.get().learning.thresholds.__setitem__, (state.view().lesson, state.view().step))
    showing(threshold=threshold(), twin=panel.twin)
    live.show(task, panel, threshold(), keep, max(2, len(panel.charts)), sliders)


def panel(
    task: Task,
    recipe: Recipe,
    baseline: Recipe | None = None,
    plan: Validation = Validation(),
    sliders: Sequence[Slider] = (),
    **shown: Any,
) -> None:
    """The Lab's live panel, with only the `metrics` and `charts` that the step needs. Charts replace the matrices."""
    showing(recipe=recipe, plan=plan)
    differ = baseline is not None and baseline.model != recipe.model

    def side(shown: Recipe) -> Series:
        is_plain = shown == shown.baseline
        name = shown.model_name if is_plain and (differ or baseline is None) else shown.label if differ else None
        return series_of(jobs.run_of(task, shown, plan.once), name)

    usual: dict[str, Any] = {"metrics": USUAL_METRICS, "charts": (), "presets": (("Back to 0.5", 0.5),)}
    usual["matrices"] = "charts" not in shown
    sides, names = (side(recipe), side(baseline) if baseline else None), (task.positive_name, task.negative_name)
    show(task, Panel(*sides, *names, **usual | shown), sliders)
