"""Files that a visitor gives: a table, a case study's file, a final test file or a project.

A file is tried in a workspace of its own, so one that cannot be used replaces nothing.
"""

from dataclasses import replace
from functools import partial

from imbcore import ImbcoreError, ReadOptions, Task, Validation, splits
from imbcore.data.examples import RemoteFile, examples
from imbcore.export.log import Event, Log
from imbcore.export.project import File, Project, is_project, read_project
from imbcore.runtime import compute
from imbcore.wording import counted, listed
from pages.ui import address, links, state, tables
from pages.ui.state import Refused, Workspace
from pages.ui.view import UPLOAD, Source, View

FEWEST_ROWS = 10


def take_table(file: File, options: ReadOptions | None = None, target: str | None = None) -> None:
    """With `options` or a `target`, the visitor is trying that file again."""
    now, space = state.get(), Workspace({"table": file})
    try:
        if is_project(file.contents):
            return open_project(compute(partial(read_project, file.contents)))
        old = now.workspace_of(UPLOAD)
        if "table" not in old.files and options is None and (before := address.recall(file.digest)):
            view, space.log, space.answered = *before, True
            return _adopt(view, space)
        source = Source(UPLOAD, options=options or ReadOptions())
        if not _carry_over(old, space, source, target):
            _start_afresh(space, links.changed(source, {"choices.target": target}))
    except ImbcoreError as error:
        now.refused = Refused(file, options or ReadOptions(), str(error), next(iter(space.tables.values()), None))
    return None


def _usable(source: Source, space: Workspace) -> Task:
    task = tables.task_of(source, space)
    if len(task.y) < FEWEST_ROWS:
        raise ImbcoreError(f"It has {counted(len(task.y), 'labelled row')}. A model needs at least {FEWEST_ROWS}.")
    splits(task, Validation(folds=2))
    return task


def _adopt(view: View, space: Workspace) -> None:
    now, task = state.get(), _usable(view.source, space)
    now.workspaces[view.source.example], now.refused = space, None
    state.show(tables.pinned(replace(view, large=now.view.large), task, space))


def _start_afresh(space: Workspace, source: Source) -> None:
    now = state.get()
    view = links.changed(now.view, state.cleared([*state.table_settings(now.view), "threshold"]))
    if now.view.source.example == UPLOAD and "table" not in now.workspace.files:
        # A link to an upload: its settings hold, but nothing is known of what was done before.
        asked = now.view.source
        source = replace(source, final_share=asked.final_share, final_file=asked.final_file, sample=asked.sample)
        view, source = (
            now.view,
            links.changed(source, {"choices": replace(asked.choices, target=source.choices.target)}),
        )
        space.log.events += [Event("lost")] * bool(source.final_share or source.final_file)
    else:
        view = replace(view, recipe=view.recipe.baseline, twin=False)
    _adopt(replace(view, source=source), space)
    now.history.clear()


def _carry_over(old: Workspace, space: Workspace, source: Source, target: str | None) -> bool:
    """The same file read again, or one with the same columns, keeps the last upload's settings and log."""
    if (last := old.last_view) is None or target is not None:
        return False
    before, file = tables.task_of(last.source, old), space.files["table"]
    is_same = file.digest == old.files["table"].digest
    if source.options == ReadOptions() and not is_same and file.name == old.files["table"].name:
        source = replace(source, options=last.source.options)
    table = tables.table_of(source, space)
    if set(table.frame) != set(before.table.frame):
        if is_same or file.name == old.files["table"].name:
            state.notify("The earlier target, columns, validation and final test set do not fit, and were reset.")
        space.log = old.log if is_same else space.log
        return False
    # The same columns with one class are a fault in the file, and no reason to guess another target.
    changes = {"options": source.options, "choices.target": before.target}
    if not (is_same and len(table.frame) == len(before.table.frame)):
        changes |= {"final_rows": (), "final_choices": None}
    space.files, space.log = old.files | space.files, Log(list(old.log.events))
    space.answered = old.answered and is_same
    _adopt(replace(last, source=links.changed(last.source, changes)), space)
    return True


def take_case_study(example: str, file: File) -> None:
    space, remote = Workspace({"table": file}), examples()[example].source
    assert isinstance(remote, RemoteFile)
    try:
        remote.check(tables.table_of(Source(example), space))
        state.get().workspaces[example] = space
    except ImbcoreError as error:
        state.notify(f"{file.name} was not taken. {error}")


def take_final_file(file: File) -> None:
    now = state.get()
    changes = {"final_share": 0.0, "final_rows": (), "final_choices": None, "final_file": True}
    view = links.changed(now.view, {f"source.{name}": value for name, value in changes.items()})
    space = replace(now.workspace, files=now.workspace.files | {"final": file})
    try:
        _adopt(view, space)
    except ImbcoreError as error:
        state.notify(f"{file.name} was not taken. {error}")


def remove_upload() -> None:
    now = state.get()
    address.forget(now.workspaces.pop(UPLOAD).files["table"].digest)
    now.history.clear()
    now.stopped.clear()
    tables.choose_example(View().source.example)


def current_project(task: Task) -> Project:
    """An example that is read from a file travels with the project, since another server may not have it."""
    space, view = state.get().workspace, replace(state.view(), lesson=None, step=1)
    files = {"table": File(task.table.name, task.table.source)} if task.table.source else {}
    if view.source.example.startswith("file:"):
        view = links.changed(view, {"source.example": UPLOAD})
    settings = links.encode(view, with_names=True)
    return Project(settings, tables.final_rows(task), Log(list(space.log.events)), files | space.files)


def open_project(project: Project) -> None:
    view, refused = links.decode(project.settings)
    if refused:
        raise ImbcoreError(f"This project's {listed(refused)} cannot be used here. Open it where it was saved.")
    entry = examples().get(view.source.example)
    if ("table" in project.files) != (entry is None or not callable(entry.source)):
        raise ImbcoreError("This project file is damaged: it lacks its table. Save the project again.")
    space = Workspace(dict(project.files), project.log, answered=True)
    if entry and isinstance(entry.source, RemoteFile):
        entry.source.check(tables.table_of(view.source, space))
    _adopt(links.changed(view, {"source.final_rows": project.final_rows, "source.final_choices": None}), space)
