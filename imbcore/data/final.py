"""A second file as the final test set."""

from dataclasses import replace

import numpy as np
import pandas as pd

from imbcore.data import labels
from imbcore.data.copies import equal_rows, find_copies
from imbcore.data.findings import Finding
from imbcore.data.table import Table
from imbcore.data.task import FinalSet, Task, matching_rows
from imbcore.errors import ImbcoreError
from imbcore.values import Array, counted, listed


def with_final_table(task: Task, table: Table) -> Task:
    """The task with a second labelled table as its final test set, less any copies of the task's own rows."""
    ignored = task.columns_of("ignored")
    at_hand = [it for it, at in zip(ignored, labels.match_labels(ignored, list(table.frame)), strict=True) if at >= 0]
    frame = matching_rows(table.frame, task.kinds_in_use | dict.fromkeys([task.target, *at_hand], "ignored"))
    y = _classes(task, frame[task.target])
    frame, y, findings = frame[y >= 0], y[y >= 0], task.findings
    if task.choices.copies_together and (copied := _copied(task, frame, y)).any():
        if copied.mean() > 0.9:
            raise ImbcoreError(
                f"{copied.sum():,} of the final test file's {counted(len(y), 'row')} are in the first table too, so "
                "they would test nothing. Use a file of other rows, or set a share of the table aside."
            )
        message = f"Left out of the final test set: {counted(copied.sum(), 'row')} that the first table also has."
        frame, y, findings = frame[~copied], y[~copied], (*findings, Finding("final_copies", (), message))
    return replace(task, findings=findings, final=FinalSet(frame, y, f'the file "{table.name}"'))


def _classes(task: Task, values: pd.Series) -> Array:
    """The task's code for each row's label, or -1 where it has none."""
    codes, found = labels.merge_spellings(values)
    known = labels.match_labels(found, task.classes)
    if task.choices.one_vs_rest:
        known[known < 0] = 1 - task.positive_code
    if strangers := [label for label, code in zip(found, known, strict=True) if code < 0]:
        raise ImbcoreError(
            f"The final test file has the classes {listed(strangers)}, but the first table has "
            f"{listed(task.classes)}. Spell the labels the same way in both."
        )
    if not found:
        raise ImbcoreError(f'The final test file has no labels in "{task.target}". Use a labelled file.')
    return np.append(known, -1)[codes]


def _copied(task: Task, frame: pd.DataFrame, y: Array) -> Array:
    both, size = pd.concat([task.frame[task.features], frame[task.features]], ignore_index=True), len(task.y)
    # Where rows are often equal by chance, the same file given twice still shows by their order.
    if len(y) == size and not np.ptp(equal_rows(both).reshape(2, size), axis=0).any():
        return np.ones(size, dtype=bool)
    blocks, _ = find_copies(both, np.concatenate([task.y, y]))
    return np.zeros(len(y), dtype=bool) if blocks is None else np.isin(blocks[size:], blocks[:size])
