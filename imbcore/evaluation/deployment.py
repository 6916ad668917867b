"""The recipe fitted on all of a task's rows, for scoring new ones."""

from copy import deepcopy
from functools import partial

import pandas as pd

from imbcore.cache import results
from imbcore.data.labels import find_column
from imbcore.data.splitters import Splitter
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import explain_failure, is_quick, training_set
from imbcore.evaluation.splits import Plan, resolve_plan
from imbcore.metrics import Curve
from imbcore.runtime import compute
from imbcore.techniques.goals import Goal
from imbcore.techniques.own_scores import column_scores
from imbcore.techniques.pipeline import ImbalancedClassifier, fit_each
from imbcore.techniques.recipe import Recipe, make_pipeline
from imbcore.values import Array


@results
def fit_whole(task: Task, recipe: Recipe, plan: Validation) -> ImbalancedClassifier:
    """Shared between callers, so it must not be changed."""
    pipeline, training = make_pipeline(task, recipe, plan), training_set(task, task.splitter.whole(plan))
    with explain_failure(recipe):
        (fitted,) = compute(partial(fit_each, pipeline, [training]), is_quick(task, recipe))
    return pipeline.adopt(fitted).remember_rows(task.frame)


def _score_rows(model: ImbalancedClassifier, rows: pd.DataFrame) -> Array:
    return model.score_coded(model.encoder_.coder.code(rows))


def deploy(task: Task, recipe: Recipe, plan: Plan = None, threshold: float = 0.5) -> ImbalancedClassifier:
    """Fit `make_pipeline`'s estimator on every row of the task, which leaves out its final test set.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    plan : Validation or scikit-learn splitter, optional
        Gives the seed, and the groups or times for any inner folds.
    threshold : float, default=0.5
        `predict` flags the rows that score at least this.

    Returns
    -------
    ImbalancedClassifier
        With `predict`, `predict_proba` and `score_table`, which take a DataFrame of raw columns or a file.
    """
    model = deepcopy(fit_whole(task, recipe, resolve_plan(task, plan).once))
    model.threshold, model.check_rows = threshold, True
    return model


def final_curve(task: Task, recipe: Recipe, plan: Plan = None, goal: Goal | None = None) -> Curve:
    """Open the final test set: score it with the model that was fitted on all the other rows.

    Parameters
    ----------
    task : Task
        From `set_aside` or `with_final_table`.
    recipe : Recipe
    plan : Validation or scikit-learn splitter, optional
    goal : Goal, optional
        Gives the curve's costs.

    Returns
    -------
    Curve
    """
    if (final := task.final) is None:
        raise ImbcoreError("No final test set was set aside. Do that on the Data page.")
    direction, actual = 0, final.y == task.positive_code
    if recipe.score_column:
        known, direction = column_scores(task, recipe.score_column)
        if (name := find_column(task.frame, recipe.score_column)) not in final.frame:
            raise ImbcoreError(f'The final test set lacks "{name}". Add that column to its file.')
        scores = ((direction or 1) * final.frame[name].astype(float)).fillna(known.min()).to_numpy()
    else:
        model = fit_whole(task, recipe, resolve_plan(task, plan).once)
        with explain_failure(recipe):
            scores = compute(partial(_score_rows, model, final.frame))[:, task.positive_code]
    costs = goal.row_costs(Splitter(final.frame, final.y, task.labels, None)) if goal else None
    return Curve.of(scores, actual, costs, task.final_odds_factor, direction)
