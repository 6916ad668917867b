"""How the result moves with one setting, or with more data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.comparison import outcome_of
from imbcore.evaluation.folds import Validation, splits
from imbcore.evaluation.goals import Goal
from imbcore.evaluation.metrics import METRICS
from imbcore.evaluation.runs import Run, evaluate_all, setting_values
from imbcore.evaluation.significance import Estimate
from imbcore.techniques.recipe import TUNABLE, Recipe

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
    return {value: tunable.at(setting, value) for value in setting_values(task, setting)}


def sweep(task: Task, recipe: Recipe, setting: str, plan: Validation, goal: Goal) -> pd.DataFrame:
    """The metric, with its 95% margin, at several values of "ratio", "grow" or "weights"."""
    recipes = sweep_recipes(task, recipe, setting)
    return _table(task, list(zip(recipes, evaluate_all(task, list(recipes.values()), plan), strict=True)), goal)


def learning_curve(task: Task, recipe: Recipe, plan: Validation, goal: Goal) -> pd.DataFrame:
    """The metric against the number of positives trained on. All classes are thinned alike."""
    points: dict[float, Run | ImbcoreError] = {}
    for share in TRAINING_SHARES:
        thinned = replace(plan, train_share=share)
        positives = np.mean([np.sum(task.y[cut.train] == task.positive_code) for cut in splits(task, thinned)])
        (points[round(positives)],) = evaluate_all(task, [recipe], thinned)
    return _table(task, list(points.items()), goal)


def sweep_reading(table: pd.DataFrame, setting: str, goal: Goal) -> str:
    metric, done = METRICS[goal.aim], table.dropna(subset="tuned")
    best = done.loc[(metric.sign * done["default"]).idxmax()]
    return (
        f"At threshold 0.5, the {TUNABLE[setting]} moves {metric.in_text} between {done['default'].min():.3f} and "
        f"{done['default'].max():.3f}, and is best at {best['value']:g}. With a tuned threshold it moves between "
        f"{done['tuned'].min():.3f} and {done['tuned'].max():.3f}. The best point was picked on these same "
        "folds; the tuned recipe gives the honest score."
    )


def learning_reading(table: pd.DataFrame, goal: Goal) -> str:
    metric, done = METRICS[goal.aim], table.dropna(subset="tuned")
    half, full = done.iloc[max(0, len(done) - 3)], done.iloc[-1]
    gain = metric.sign * (full["tuned"] - half["tuned"])
    verdict = "still improving, so more data would probably help"
    if gain < 0.02 * abs(half["tuned"]):
        verdict = "level, so more rows of the same kind would probably add little"
    elif gain < full["tuned_margin"] / 2:
        verdict = "improving, but by less than the noise: more data might help"
    return (
        f"From {half['value']:,.0f} to {full['value']:,.0f} positives, {metric.in_text} goes from "
        f"{half['tuned']:.3f} to {full['tuned']:.3f}. The curve is {verdict}."
    )
