"""A task's splits, under a `Validation` or under any scikit-learn splitter."""

from typing import Any, TypeAlias

import joblib
import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from imbcore.cache import results
from imbcore.data.splitters import Split
from imbcore.data.task import Task
from imbcore.data.validation import GivenSplits, Validation
from imbcore.errors import ImbcoreError, first_sentence

Plan: TypeAlias = Any  # a Validation, a scikit-learn splitter, or None for the task's own validation

FEW_GROUPS = 9  # an identifier that never repeats is a better guess than a column with fewer


def resolve_plan(task: Task, plan: Plan) -> Validation:
    """Any plan as a `Validation`. A splitter is run once, since it may shuffle anew on each call."""
    if plan is None or isinstance(plan, Validation):
        return plan or task.validation
    own, rows = task.validation, np.arange(len(task.y))
    try:
        cv = check_cv(plan, task.y, classifier=True)
        by_group = bool(get_routing_for_object(cv).consumes("split", ["groups"]))
        groups = {"groups": task.splitter.groups(rows, own)} if by_group else {}
        if by_group and own.kind != "group" and task.copies is None:
            raise ValueError("it needs groups, and this table has none that are known")
        pairs = tuple((rows[train], rows[test]) for train, test in cv.split(task.frame, task.y, **groups))
        if not pairs or any(np.isin(test, train).any() for train, test in pairs):
            raise ValueError("it must give training rows and test rows that do not overlap")
    except (ValueError, TypeError, IndexError) as error:
        raise ImbcoreError(
            f"The plan cannot split these rows ({first_sentence(error)}). Give a scikit-learn splitter that can, or "
            'an imbcore.Validation, such as Validation(kind="group", column=...).'
        ) from error
    name = " ".join(repr(cv).split()) if hasattr(plan, "split") else f"{len(pairs)} given splits"
    given = GivenSplits(name, joblib.hash(pairs), pairs)
    seed = state if isinstance(state := getattr(cv, "random_state", None), int) else 0
    if all(len(train) and train.max() < test.min(initial=len(rows)) for train, test in pairs):
        return Validation(seed=seed, kind="time", given=given)
    if own.kind == "group":
        return Validation(seed=seed, kind="group", column=own.column, given=given)
    return Validation(seed=seed, given=given)


def splits(task: Task, plan: Plan = None) -> tuple[Split, ...]:
    """List the folds that `evaluate` would use.

    Parameters
    ----------
    task : Task
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``.

    Returns
    -------
    tuple of Split
        Every repeat's folds in order, each with `train` and `test` positions in ``task.frame``.
    """
    plan = resolve_plan(task, plan)
    return results.memo(task)(("splits", plan), lambda: task.splitter.split(plan))


@results
def validation_columns(task: Task, kind: str) -> list[str]:
    """The likeliest first: for time, dates and then counters; for groups, many levels that repeat."""
    if kind == "time":
        names = [*task.columns_of("date"), *task.left_out("identifier"), *task.columns_of("ignored", "number")]
        return [name for name in dict.fromkeys(names) if task.frame[name].dtype.kind in "Miuf"]
    if kind != "group":
        return []
    levels = task.frame[task.columns_of("ignored", "category")].nunique()
    ranked = levels.where(levels < len(task.y), FEW_GROUPS).sort_values(ascending=False, kind="stable")
    repeated = [name for name in task.columns_of("number") if task.frame[name].nunique() < 0.9 * len(task.y)]
    return [*ranked.index, *repeated]
