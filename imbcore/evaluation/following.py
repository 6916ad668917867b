"""Which column the folds could follow, by group or by time, and what following it means."""

from imbcore.cache import results
from imbcore.data.labels import find_column
from imbcore.data.task import Task
from imbcore.evaluation.folds import Validation
from imbcore.values import counted

FEW_GROUPS = 9  # an identifier that never repeats is a better guess than a column with fewer


@results
def columns_to_follow(task: Task, kind: str) -> list[str]:
    """The likeliest first: for time, dates and then counters; for groups, many levels that repeat."""
    if kind == "time":
        names = [*task.columns_of("date"), *task.left_out("identifier"), *task.columns_of("ignored", "number")]
        return [name for name in dict.fromkeys(names) if task.frame[name].dtype.kind in "Miuf"]
    if kind != "group":
        return []
    levels = task.frame[task.columns_of("ignored", "category")].nunique()
    ranked = levels.where(levels < len(task.y), FEW_GROUPS).sort_values(ascending=False, kind="stable")
    return [*ranked.index, *task.columns_of("number")]


def column_reading(task: Task, plan: Validation) -> str:
    values = task.frame[find_column(task.frame, plan.column)]
    if plan.kind == "time":
        caution = "" if values.dtype.kind == "M" else " This is not a date: check that it rises with time."
        return f"The earliest rows only train.{caution}"
    groups = values.nunique()
    caution = ", one for each row, so nothing is kept together" * (groups == len(values))
    return f"{counted(groups, 'group')}{caution}."
