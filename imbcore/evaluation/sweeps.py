"""How the result moves with one setting, or with more data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.comparison import outcome_of
from imbcore.evaluation.cross_validation import evaluate_all
from imbcore.evaluation.runs import Run
from imbcore.evaluation.significance import Estimate
from imbcore.evaluation.splits import Plan, resolve_plan, splits
from imbcore.techniques.goals import Goal
from imbcore.techniques.recipe import Recipe, tuning_values

TRAINING_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


def _table(task: Task, points: list[tuple[float, Run | ImbcoreError]], goal: Goal) -> pd.DataFrame:
    """A row a point. One that failed has its reason and no figures."""
    if not any(isinstance(run, Run) for _, run in points):
        raise ImbcoreError(str(points[-1][1]))
    rows: list[dict[str, object]] = []
    for value, run in points:
        if isinstance(run, ImbcoreError):
            rows.append({"value": value, "reason": str(run)})
            continue
        outcome = outcome_of(task, run, goal)
        spread = Estimate.from_folds(outcome.default, outcome.test_to_train) if len(outcome.default) > 1 else None
        margins = {"tuned_margin": outcome.estimate().margin(), "default_margin": spread.margin() if spread else 0}
        rows.append({"value": value, "tuned": outcome.tuned.mean(), "default": outcome.default.mean(), **margins})
    return pd.DataFrame(rows, columns=["value", "default", "default_margin", "tuned", "tuned_margin", "reason"])


def sweep_recipes(task: Task, recipe: Recipe, setting: str) -> dict[float, Recipe]:
    tunable = replace(recipe, tune=setting)  # refuses a setting that the sampler lacks
    return {value: tunable.at(setting, value) for value in tuning_values(task, setting)}


def sweep(task: Task, recipe: Recipe, setting: str, plan: Plan = None, goal: Goal = Goal()) -> pd.DataFrame:
    """Score a recipe at several values of one setting.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    setting : {"ratio", "grow", "weights"}
    plan : Validation or scikit-learn splitter, optional
    goal : Goal, optional
        The metric; by default F1.

    Returns
    -------
    DataFrame
        A row for each `value`: the metric at 0.5 (`default`) and at a `tuned` threshold, each with a 95% margin.
    """
    recipes, plan = sweep_recipes(task, recipe, setting), resolve_plan(task, plan)
    return _table(task, list(zip(recipes, evaluate_all(task, list(recipes.values()), plan), strict=True)), goal)


def learning_curve(task: Task, recipe: Recipe, plan: Plan = None, goal: Goal = Goal()) -> pd.DataFrame:
    """Score a recipe with more and more training rows. All classes are thinned alike.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    plan : Validation or scikit-learn splitter, optional
    goal : Goal, optional
        The metric; by default F1.

    Returns
    -------
    DataFrame
        As from `sweep`, where `value` is the number of positive rows trained on.
    """
    plan = resolve_plan(task, plan)
    points: dict[float, Run | ImbcoreError] = {}
    for share in TRAINING_SHARES:
        thinned = replace(plan, train_share=share)
        positives = np.mean([np.sum(task.y[cut.train] == task.positive_code) for cut in splits(task, thinned)])
        (points[round(positives)],) = evaluate_all(task, [recipe], thinned)
    return _table(task, list(points.items()), goal)
