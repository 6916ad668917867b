"""The visitor's task. Examples are built once for everyone; a visitor's own files stay in their workspace."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import pandas as pd
from cachetools import LRUCache, cached

from imbcore import ImbcoreError, Table, Task, Validation, set_aside, splits, with_final_table
from imbcore.cache import size_of
from imbcore.data.examples import examples
from imbcore.data.final import with_rows_aside
from imbcore.data.generated import Shape
from imbcore.data.labels import find_column
from imbcore.data.reading.files import read_cells
from imbcore.data.task import make_task
from imbcore.memory import memory_limit
from imbcore.runtime import compute
from imbcore.techniques.own_scores import column_scores
from imbcore.techniques.weights import amounts, class_weights
from pages.ui import links, state, upload_room
from pages.ui.state import Workspace
from pages.ui.view import UPLOAD, Source, View


def _shared(share_of_memory: float) -> LRUCache[Any, Any]:
    """Room for that share of the memory, and always for a few tables, however large."""
    budget = share_of_memory * memory_limit()
    return LRUCache(budget, getsizeof=lambda it: min(budget / 4, max(size_of(it.frame), budget / 64)))


@cached(_shared(0.03), condition=threading.Condition())
def _example_table(example: str, shape: Shape) -> Table:
    entry = examples()[example]
    return Table(entry.label, shape.frame()) if example == "shapes" else entry.table()


def _build(table: Table, source: Source) -> Task:
    task, rows = make_task(table, source.choices), source.final_rows
    plan = source.final_plan if source.final_plan.column else replace(task.validation, seed=source.final_plan.seed)
    if source.final_share and not rows and source.final_choices is None:
        task = set_aside(task, source.final_share, plan)
    elif source.final_share:
        if not rows and source.final_choices is not None:
            rows = final_rows(_build(table, replace(source, choices=source.final_choices, final_choices=None)))
        task = with_rows_aside(task, rows)
    return task.sample(source.sample) if source.sample and source.sample < len(task.y) else task


def final_rows(task: Task) -> tuple[int, ...]:
    return task.final.rows if task.final else ()


@cached(_shared(0.03), condition=threading.Condition())
def example_task(source: Source) -> Task:
    return _build(_example_table(source.example, source.shape), source)


def table_of(source: Source, space: Workspace) -> Table:
    if (file := space.files.get("table")) is None:
        return _example_table(source.example, source.shape)
    if source.options not in space.tables:
        meanings = {} if source.example == UPLOAD else examples()[source.example].meanings
        table = compute(partial(read_cells, file.contents, file.name, source.options))
        if not upload_room.has_room_for(size_of(table.frame), copies=2):  # for its checks, and its cells as numbers
            raise upload_room.no_room("this table")
        space.tables[source.options] = replace(table, source=file.contents, meanings=meanings)
    return space.tables[source.options]


def task_of(source: Source, space: Workspace | None = None) -> Task:
    space = space or state.get().workspace_of(source.example)
    final = space.files.get("final") if source.final_file and not source.final_share else None
    if "table" not in space.files and final is None:
        return example_task(replace(source, final_file=False))
    if (source, final) not in space.tasks:
        if final is None:
            task = _build(table_of(source, space), source)
        else:  # It is read by the first table's options.
            second = Table(final.name, pd.DataFrame(), source=final.contents)
            task = compute(partial(with_final_table, task_of(replace(source, final_file=False), space), second))
        space.tasks[source, final] = task
    return space.tasks[source, final]


def unusable_settings(view: View, task: Task) -> dict[str, str]:
    """The settings that name a column or a class that the task cannot serve, each with the reason."""
    checks: dict[str, Callable[[Any], object]] = {
        "plan.column": lambda name: find_column(task.frame, name),
        "recipe.score_column": lambda name: column_scores(task, name),
        "recipe.weights": lambda weights: class_weights(weights, task.labels, task.counts),
        **dict.fromkeys(
            ("recipe.weight_column", "goal.miss_column", "goal.alarm_column"), lambda it: amounts(task.frame, it)
        ),
    }
    reasons = {}
    for path in checks.keys() & state.table_settings(view).keys():
        try:
            checks[path](attrgetter(path)(view))
        except ImbcoreError as error:
            reasons[path] = str(error)
    return reasons


def fitted_to(view: View, task: Task) -> View:
    """The view without settings that the task cannot serve, and on its validation unless another was chosen."""
    for path, reason in unusable_settings(view, task).items():
        state.notify(f"{reason} That setting fell back to its default.")
        tied = {"plan.column": ["plan.kind", "plan_chosen"], "recipe.score_column": ["threshold"]}.get(path, [])
        view = links.changed(view, state.cleared([path, *tied]))
    own = task.validation
    if view.plan_chosen or view.plan.kind == "split" or (view.plan.kind, view.plan.column) == (own.kind, own.column):
        return view
    folds = min(view.plan.folds, own.folds) if own.folds < Validation().folds else view.plan.folds
    return replace(view, plan=replace(view.plan, kind=own.kind, column=own.column, folds=folds))


def change(changes: state.Changes) -> None:
    """Change how the task is made or split, unless that cannot work: then nothing changes, and a message says why."""
    old = state.view().source
    try:
        new = state.edited(changes)
        if old.final_share and "source.final_share" not in changes and not new.source.final_rows:
            drawn = old.final_choices or old.choices
            new = links.changed(new, {"source.final_choices": None if drawn == new.source.choices else drawn})
        task = task_of(new.source)
        if "plan.column" in changes:
            splits(task, new.plan)
        state.show(pinned(new, task, state.get().workspace))
    except ImbcoreError as error:
        state.notify(str(error))


def pinned(view: View, task: Task, space: Workspace) -> View:
    """An upload's view holds its final rows themselves. A new final test set goes into the log."""
    if task.final:
        space.log.add(task, "drawn", task.final.source)
    if view.source.example != UPLOAD or view.source.final_rows or not view.source.final_share:
        return view
    view = links.changed(view, {"source.final_rows": final_rows(task), "source.final_choices": None})
    space.tasks[view.source, None] = task
    return view


def switch_to(source: Source, settings: state.Changes | None = None) -> None:
    """Leave behind what belongs to the present table."""
    state.get().refused = None
    old = state.cleared([*state.table_settings(state.view()), "threshold"])
    state.update({**old, "source": source, **(settings or {})})


def choose_example(example: str) -> None:
    """A table comes back as it was left."""
    if last := state.get().workspace_of(example).last_view:
        switch_to(last.source, state.table_settings(last))
    else:
        switch_to(Source(example, choices=examples()[example].choices))
