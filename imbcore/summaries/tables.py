"""Sentences on a table, its classes, its validation and its resampling."""

import pandas as pd

from imbcore.data.labels import find_column
from imbcore.data.table import Table
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.display import describe, list_notes, tabulate
from imbcore.evaluation.resampled_table import FEWEST_DRAWN, Picture
from imbcore.summaries.runs import sampler_notes
from imbcore.wording import class_rows, counted, listed, percent, ratio_text

ALL_CLEAR = (
    "Checked for identifiers, constant columns, leaks, copied or oversampled rows, several rows for one key, and "
    "labels that cluster in time. None was found."
)


@describe.register
def describe_table(table: Table) -> str:
    return f"{table.name}: {counted(len(table.frame), 'row')} and {counted(table.frame.shape[1], 'column')}."


@describe.register
def describe_task(task: Task) -> str:
    size = f"{counted(len(task.y), 'row')} and {counted(len(task.features), 'feature')}"
    return f"Finding {task.positive_name} in {task.table.name}, from {size}. {describe_distribution(task)}"


tabulate.register(Table, lambda table: table.frame.head())
tabulate.register(
    Task, lambda task: pd.DataFrame({"rows": task.counts, "share": task.counts / len(task.y)}, task.class_names)
)
list_notes.register(Table, lambda table: list(table.notes))
list_notes.register(Task, lambda task: [finding.message for finding in task.findings])


def describe_left_out(task: Task) -> str:
    """Every column that the model does not see, and why."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in task.why_left_out.items():
        by_reason.setdefault(reason, []).append(name)
    return "Left out: " + "; ".join(f"{listed(names, 40)} ({reason})" for reason, names in by_reason.items()) + "."


def describe_advice(task: Task, plan: Validation) -> str:
    """Why the table's own validation is by group or by time, and whether `plan` follows it."""
    own = task.validation
    reason = {"group": f'Several rows share each "{own.column}"', "time": f'The labels cluster along "{own.column}"'}[
        own.kind
    ]
    if (plan.kind, plan.column) == (own.kind, own.column):
        return f"{reason}, so the validation is by {own.kind}."
    return f"{reason}, and this validation ignores that, so the scores may be too optimistic."


def describe_distribution(task: Task) -> str:
    counts, names = task.counts, task.class_names
    return (
        f"{names[counts.argmax()]} outnumbers {names[counts.argmin()]} by {ratio_text(counts.max(), counts.min())}. "
        f"Always guessing {names[counts.argmax()]} would be {percent(counts.max() / counts.sum())} accurate."
        if counts.max() > counts.min()
        else "The classes are equal in size, 1 : 1."
    )


def describe_validation_column(task: Task, plan: Validation) -> str:
    values = task.frame[find_column(task.frame, plan.column)]
    if plan.kind == "time":
        caution = "" if values.dtype.kind == "M" else " This is not a date: check that it rises with time."
        gaps = f" Rows with no time ({values.isna().sum():,}) are neither trained on nor scored." * values.hasnans
        return f"The earliest rows only train.{caution}{gaps}"
    groups = values.nunique()
    caution = ", one for each row, so nothing is kept together" * (groups == len(values))
    return f"{counted(groups, 'group')}{caution}."


def describe_sizes(picture: Picture, after: bool) -> str:
    counts = picture.after if after else picture.counts[["kept", "removed"]].sum(axis=1).to_numpy()
    return f"{counted(counts.sum(), 'row')}, {ratio_text(counts.max(), counts.min())}"


def describe_resampling(task: Task, picture: Picture, name: str) -> str:
    verbs = {"copied": "copied", "synthetic": "synthesised", "removed": "removed"}
    done = [
        f"{verb} {class_rows(rows, task.class_names[code])}"
        for origin, verb in verbs.items()
        for code, rows in picture.counts[origin].items()
        if rows
    ]
    return f"{name} {'; '.join(done)}." if done else f"{name}: every row is kept as it is."


@list_notes.register
def picture_notes(picture: Picture) -> list[str]:
    notes, rows = sampler_notes(picture.steps), picture.counts.to_numpy().sum()
    if picture.sampled < rows:
        notes.append(
            f"Sampled for drawing only: {picture.sampled:,} of {rows:,} rows, in proportion, but with at "
            f"least {FEWEST_DRAWN} of each class."
        )
    if len(picture.points) < picture.sampled:
        notes.append("Rows with no value in one of the two columns are not drawn.")
    return notes
