"""The final test set: a share of the table, or a second file."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imbcore.data.checks.copies import equal_rows, find_copies
from imbcore.data.checks.findings import Finding
from imbcore.data.labels import match_labels
from imbcore.data.reading.columns import column_names
from imbcore.data.reading.files import read_like
from imbcore.data.table import Table
from imbcore.data.task import FinalSet, Task, make_task, schema_of
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.values import Array
from imbcore.wording import counted


def set_aside(task: Task, share: float, plan: Validation | None = None) -> Task:
    """Hold out a share of the rows as a final test set, which nothing reads until `final_curve`.

    Parameters
    ----------
    task : Task
    share : float
    plan : Validation, optional
        Whose groups or times the held-out rows follow. By default, ``task.validation``.

    Returns
    -------
    Task
        Rebuilt from the other rows.
    """
    plan, splitter = plan or task.validation, task.splitter
    split = splitter.hold_out(splitter.whole(plan), share)
    if not splitter.has_both_sides(split.test):
        raise ImbcoreError(
            f"That final test set would lack {task.positive_name} or {task.negative_name}. Set more rows aside."
        )
    # A class with all its rows set aside could never be predicted, so such rows stay.
    unseen = split.test[~np.isin(task.y[split.test], task.y[split.train])]
    rest = with_rows_aside(task, task.frame.index[np.setdiff1d(split.test, unseen)].tolist())
    return replace(rest, narrowed_by=(*task.narrowed_by, ("set_aside", (share, plan))))


def with_rows_aside(task: Task, rows: Sequence[int]) -> Task:
    """The task rebuilt without the table's rows at those positions, which become its final test set."""
    is_aside, index = task.frame.index.isin(rows), task.frame.index
    rest = make_task(
        task.table, replace(task.choices, target=task.target, positive=task.positive), index[~is_aside].to_numpy()
    )
    y = match_labels(task.classes, rest.classes)[task.y[is_aside]]
    if not 0 < (y == rest.positive_code).sum() < (y >= 0).sum():
        raise ImbcoreError(f"The final test set lacks {task.positive_name} or {task.negative_name}. Draw it again.")
    test = index[is_aside][y >= 0]
    frame = schema_of(rest).read(task.table.frame.iloc[test], ignored=True).set_axis(test)
    final = FinalSet(frame, y[y >= 0], f"{is_aside.mean():.0%} of the table", _digest(list(rows)), tuple(rows))
    # These tell of rows that were gone before the rest were screened.
    earlier = [it for it in task.findings if it.code in ("target_guess", "unlabelled", "odd_labels", "oversampled")]
    findings = (*earlier, *(it for it in rest.findings if it.code not in {found.code for found in earlier}))
    labels = replace(rest.labels, aliases=task.labels.aliases) if rest.classes == task.classes else rest.labels
    calls = (*task.narrowed_by, ("with_rows_aside", (list(rows),)))
    return replace(rest, labels=labels, findings=findings, final=final, narrowed_by=calls)


def with_final_table(task: Task, table: Table | pd.DataFrame | str | Path) -> Task:
    """Use a second labelled table as the final test set, less any copies of the task's own rows.

    Parameters
    ----------
    task : Task
    table : Table, DataFrame or path
        A file is read with the first file's options, and every cell by the first table's schema.

    Returns
    -------
    Task
    """
    schema, needed = schema_of(task), [*task.features, task.target]
    if isinstance(table, str | Path):
        name, cells = Path(table).name, read_like(table, schema.options, needed)
    elif isinstance(table, pd.DataFrame):
        name, cells = "table", table
    else:
        own = {option: value for option, value in vars(table.options).items() if value is not None}
        name = table.name
        cells = read_like(table.source, replace(schema.options, **own), needed) if table.source else table.frame
    frame, (at,) = schema.read(cells, ignored=True), match_labels([task.target], column_names(cells))
    if at < 0 or ((y := task.labels.encode(cells.iloc[:, at])) < 0).all():
        raise ImbcoreError(f'The final test file has no labels in "{task.target}". Use a labelled file.')
    frame, y, findings = frame[y >= 0], y[y >= 0], task.findings
    if task.choices.copies_together and (copied := _copied(task, frame, y)).any():
        if copied.mean() > 0.9:
            raise ImbcoreError(
                f"{copied.sum():,} of the final test file's {counted(len(y), 'row')} are in the first table too, so "
                "they would test nothing. Use a file of other rows, or set a share of the table aside."
            )
        message = f"Left out of the final test set: {counted(copied.sum(), 'row')} that the first table also has."
        frame, y, findings = frame[~copied], y[~copied], (*findings, Finding("final_copies", (), message))
    sample = [len(cells), *cells.iloc[:: max(1, len(cells) // 50)].to_numpy().tolist()]
    return replace(task, findings=findings, final=FinalSet(frame, y, f'the file "{name}"', _digest(sample)))


def _copied(task: Task, frame: pd.DataFrame, y: Array) -> Array:
    both, size = pd.concat([schema_of(task).read(task.frame), frame[task.features]], ignore_index=True), len(task.y)
    # Where rows are often equal by chance, the same file given twice still shows by their order.
    if len(y) == size and not np.ptp(equal_rows(both).reshape(2, size), axis=0).any():
        return np.ones(size, dtype=bool)
    blocks, _ = find_copies(both, np.concatenate([task.y, y]))
    return np.zeros(len(y), dtype=bool) if blocks is None else np.isin(blocks[size:], blocks[:size])


def _digest(values: Sequence[object]) -> str:
    """The same on every server, since a saved project holds it."""
    return hashlib.sha256(str(values).encode()).hexdigest()[:16]
