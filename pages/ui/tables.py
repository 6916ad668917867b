"""The visitor's task. Examples are built once for everyone; an upload stays in its visitor's session."""

import threading
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import pandas as pd
import streamlit as st
from cachetools import LRUCache, cached

from imbcore import ImbcoreError, ReadOptions, Table, Task, read_table, set_aside, with_final_table
from imbcore.cache import size_of
from imbcore.data.examples import examples
from imbcore.data.generated import Shape
from imbcore.data.labels import find_column
from imbcore.data.reading.limits import MAX_FILE_BYTES
from imbcore.data.task import make_task
from imbcore.memory import MB, memory_limit
from pages.ui import links, state
from pages.ui.view import UPLOAD, Source, View

# Streamlit holds a whole upload before the app can judge it, and reading takes several times as much again.
MOST_UPLOAD_MB = max(1, min(MAX_FILE_BYTES // MB, memory_limit() // (13 * MB)))


@dataclass(frozen=True)
class Unread:
    """An upload that gave no task, kept so that other reading options can be tried on it."""

    name: str
    source: bytes
    options: ReadOptions
    reason: str


def _shared(share_of_memory: float) -> LRUCache[Any, Any]:
    """Room for that share of the memory, and always for a few tables, however large."""
    budget = share_of_memory * memory_limit()
    return LRUCache(budget, getsizeof=lambda it: min(budget / 4, max(size_of(it.frame), budget / 64)))


@cached(_shared(0.03), condition=threading.Condition())
def _example_table(example: str, shape: Shape) -> Table:
    entry = examples()[example]
    return Table(entry.label, shape.frame()) if example == "shapes" else entry.table()


def _built(table: Table, source: Source) -> Task:
    task = make_task(table, source.choices)
    task = set_aside(task, source.final_share, source.final_plan) if source.final_share else task
    return task.sample(source.sample) if source.sample and source.sample < len(task.y) else task


@cached(_shared(0.03), condition=threading.Condition())
def example_task(source: Source) -> Task:
    return _built(_example_table(source.example, source.shape), source)


def table_of(source: Source) -> Table:
    return st.session_state["upload"] if source.example == UPLOAD else _example_table(source.example, source.shape)


def final_files() -> dict[str, Table]:
    """The second file that was given for each table."""
    return st.session_state.setdefault("final files", {})


def task_of(source: Source, with_final: bool = True) -> Task:
    final = final_files().get(source.example) if with_final and not source.final_share else None
    if source.example != UPLOAD and final is None:
        return example_task(source)
    own, key = st.session_state.setdefault("tasks", LRUCache(3)), (table_of(source), source, final)
    if key not in own:
        task = _built(table_of(source), source)
        own[key] = task if final is None else with_final_table(task, final)
    return own[key]


def change(changes: state.Changes) -> None:
    """Change how the task is made, unless that gives no task: then nothing changes, and a message says why."""
    try:
        new = links.changed(state.view(), changes)
        task_of(new.source)
        state.show(new)
    except ImbcoreError as error:
        state.notify(str(error))


def switch_to(source: Source, settings: state.Changes | None = None) -> None:
    """Leave behind what belongs to the present table."""
    st.session_state.pop("unread", None)
    old = state.cleared([*state.table_settings(state.view()), "threshold"])
    state.update({**old, "source": source, **(settings or {})})


def choose_example(example: str) -> None:
    """A table comes back as it was left."""
    if last := state.last_views().get(example):
        switch_to(last.source, state.table_settings(last))
    else:
        switch_to(Source(example, choices=examples()[example].choices))


def upload(name: str, contents: bytes, options: ReadOptions) -> None:
    """Take a file as the visitor's table. One that gives no task replaces nothing, and waits for other options."""
    try:
        table = read_table(contents, name, options)
        task, kept = _set_up_as_before(table)
    except ImbcoreError as error:
        st.session_state["unread"] = Unread(name, contents, options, str(error))
        return
    final = final_files().pop(UPLOAD, None)
    state.upload_history().clear()
    st.session_state.update(upload=table, tasks=LRUCache(3))
    source = kept.source if kept else Source(UPLOAD)
    st.session_state["tasks"][table, source, None] = task
    switch_to(source, state.table_settings(kept or View()))
    if kept and final:
        _use_final_table(final)


def _set_up_as_before(table: Table) -> tuple[Task, View | None]:
    """The same file read again, or one with the same columns, keeps the last upload's settings if they fit."""
    last, old = state.last_views().get(UPLOAD), st.session_state.get("upload")
    if last and (old is None or old.name == table.name or set(old.frame) == set(table.frame)):
        try:
            for path in state.table_settings(last).keys() & set(state.COLUMN_PATHS):
                find_column(table.frame, attrgetter(path)(last))
            return _built(table, last.source), last
        except ImbcoreError:
            task = _built(table, Source(UPLOAD))
            state.notify("The earlier target, columns, validation and final test set do not fit, and were reset.")
            return task, None
    return _built(table, Source(UPLOAD)), None


def use_final_file(name: str, contents: bytes) -> None:
    _use_final_table(Table(name, pd.DataFrame(), source=contents))  # It is read by the first table's options.


def _use_final_table(table: Table) -> None:
    source = replace(state.view().source, final_share=0.0)
    try:
        with_final_table(task_of(source, with_final=False), table)
    except ImbcoreError as error:
        state.notify(str(error))
        return
    final_files()[source.example] = table
    state.update({"source": source})
