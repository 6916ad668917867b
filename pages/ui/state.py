"""All that the app knows of one visitor, in one object. Every page, hand-off, download and report reads it."""

from collections.abc import Hashable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import streamlit as st
from cachetools import LRUCache

from imbcore import Goal, ImbcoreError, ReadOptions, Recipe, Table, Task, Validation
from imbcore.evaluation.comparison import Comparison, goal_for
from imbcore.evaluation.network_training import NetworkGrid, Trainer, Training
from imbcore.export.log import Log
from imbcore.export.project import File
from pages.ui import links
from pages.ui.view import OPENING, Source, View

Changes = Mapping[str, Any]
COLUMN_PATHS = (
    "plan.column",
    "recipe.weight_column",
    "recipe.score_column",
    "goal.miss_column",
    "goal.alarm_column",
    "x",
    "y",
)


@dataclass
class Workspace:
    """One table's files and history. An example has no "table" file, unless the visitor supplied it."""

    files: dict[str, File] = field(default_factory=dict)  # by role, as in a project
    log: Log = field(default_factory=Log)
    last_view: View | None = None
    answered: bool = False  # the questions after an upload
    compared: tuple[tuple[str, Validation, Goal], Comparison] | None = None  # by task, plan and goal
    kept_runs: dict[tuple[str, Validation, Recipe, int], Training] = field(default_factory=dict)
    searched: tuple[Source, Recipe, NetworkGrid, Validation] | None = None
    trainer: Trainer | None = None
    tables: LRUCache[ReadOptions, Table] = field(default_factory=lambda: LRUCache(1))
    tasks: LRUCache[tuple[Source, File | None], Task] = field(default_factory=lambda: LRUCache(3))


@dataclass(frozen=True)
class Refused:
    """An upload that gave no task, kept so that other reading options or another target can be tried on it."""

    file: File
    options: ReadOptions
    reason: str
    table: Table | None = None


@dataclass
class Learning:
    answers: dict[tuple[str, int], str] = field(default_factory=dict)
    thresholds: dict[tuple[str | None, int], float] = field(default_factory=dict)
    amounts: dict[tuple[str | None, str], float] = field(default_factory=dict)  # by lesson and setting
    entries: list[tuple[str, float, float, float]] = field(default_factory=list)  # in the cost challenge
    on_screen: dict[str, Any] = field(default_factory=dict)  # as changes to the lesson's view


@dataclass
class State:
    view: View = OPENING
    workspaces: dict[str, Workspace] = field(default_factory=dict)
    refused: Refused | None = None
    learning: Learning = field(default_factory=Learning)
    messages: list[str] = field(default_factory=list)
    # The address bar
    token: str = ""
    address: dict[str, str] | None = None
    history: list[View] = field(default_factory=list)  # an address holds no name of an upload's, but a place in this
    acted: bool = False
    next_page: str | None = None
    # Work and its results
    stopped: LRUCache[Hashable, list[Any]] = field(default_factory=lambda: LRUCache(20))
    approved: set[tuple[str, Recipe]] = field(default_factory=set)
    wanted: str | None = None  # the download that was clicked
    wants_search: bool = False  # asked for in the Model menu
    delivery: File | None = None
    released: float | None = None  # the serial number of the slider's last release
    uploads: int = 0  # in the uploaders' keys, since only a new key empties one

    @property
    def workspace(self) -> Workspace:
        return self.workspace_of(self.view.source.example)

    def workspace_of(self, example: str) -> Workspace:
        return self.workspaces.setdefault(example, Workspace())


def get() -> State:
    if "state" not in st.session_state:
        st.session_state["state"] = State()
    return st.session_state["state"]


def view() -> View:
    return get().view


def show(new: View) -> None:
    get().view, get().acted = new, True


def edited(changes: Changes) -> View:
    """The view with those changes at dotted paths. A new goal chooses the threshold anew."""
    column = changes["recipe"].score_column if "recipe" in changes else changes.get("recipe.score_column", False)
    if column not in (False, view().recipe.score_column):  # The units change.
        changes = {"threshold": None, **changes}
    new = links.changed(view(), {"threshold_from": "hand", **changes} if "threshold" in changes else changes)
    is_stale = new.goal != view().goal and "threshold" not in changes
    return links.changed(new, {"threshold_from": "goal"}) if is_stale and new.threshold is not None else new


def update(changes: Changes) -> None:
    """A change that is refused leaves the view as it was, with a message."""
    try:
        show(edited(changes))
    except ImbcoreError as error:
        notify(str(error))


def discard(held: MutableMapping[Any, Any], key: Hashable) -> None:
    held.pop(key, None)


def judged_by(task: Task) -> Goal:
    """The goal as a metric. With many classes, F1 means macro F1."""
    goal = view().goal.metric
    return goal_for(task, None) if goal.aim == "f1" and len(task.classes) > 2 else goal


def notify(message: str) -> None:
    get().messages.append(message)


def record_tried(task: Task, recipes: Iterable[Recipe]) -> None:
    """For recipes that have finished."""
    for recipe in recipes:
        get().workspace.log.add(task, "tried", recipe.label)


def table_settings(old: View) -> dict[str, Any]:
    """The settings outside the source that name a table's columns or classes, and so belong to it."""
    paths = [path for path in COLUMN_PATHS if attrgetter(path)(old) is not None]
    paths += ["plan.kind", "plan_chosen"] * (old.plan.kind != "split") + ["study.added"] * bool(old.study.added)
    paths += ["recipe.weights"] * isinstance(old.recipe.weights, Mapping)
    return {path: attrgetter(path)(old) for path in paths}


def cleared(paths: Iterable[str]) -> dict[str, Any]:
    return {path: attrgetter(path)(View()) for path in paths}
