"""The recipe fitted on all of a task's rows, for scoring new ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.columns import Kind
from imbcore.data.task import Task, matching_rows
from imbcore.errors import ImbcoreError
from imbcore.evaluation.effort import expected_seconds
from imbcore.evaluation.fitting import Fitted, fit
from imbcore.evaluation.folds import Validation, whole
from imbcore.evaluation.goals import Goal
from imbcore.evaluation.metrics import Curve
from imbcore.evaluation.runs import settled
from imbcore.techniques.recipe import Recipe, check_fits
from imbcore.values import Array, Label
from imbcore.workers import in_parallel


@dataclass(frozen=True)
class DeployedModel:
    """Takes a DataFrame with the table's raw columns. `predict` follows `threshold`."""

    fitted: Fitted
    kinds: dict[str, Kind]
    classes_: Array
    positive: Label
    threshold: float

    def predict_proba(self, frame: pd.DataFrame) -> Array:
        """A column for each of `classes_`."""
        if frame.empty:
            raise ImbcoreError("There are no rows to score. Use a table with the same columns and some rows.")
        return self.fitted.scores(self.fitted.encoder.coder.code(matching_rows(frame, self.kinds)))

    def predict(self, frame: pd.DataFrame) -> Array:
        return self.score_table(frame)["prediction"].to_numpy()

    def score_table(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each row's score, and its class: the positive one if flagged, else the likeliest of the others."""
        scores, is_positive = self.predict_proba(frame), self.classes_ == self.positive
        score = scores[:, is_positive][:, 0]
        ranked = np.where(is_positive, np.where(score >= self.threshold, 2, -1)[:, None], scores)
        return pd.DataFrame({"score": score, "prediction": self.classes_[ranked.argmax(axis=1)]}, frame.index)


@results
def fit_whole(task: Task, recipe: Recipe, plan: Validation) -> Fitted:
    check_fits(recipe, task)
    split, seconds = whole(task, plan), expected_seconds(task, [recipe], Validation(kind="split"))
    (fitted,) = in_parallel([lambda: fit(task, settled(task, recipe, split), [split])[0]], seconds)
    return fitted


def deploy(task: Task, recipe: Recipe, plan: Validation = Validation(), threshold: float = 0.5) -> DeployedModel:
    """Fit on every row of the task, which leaves out its final test set."""
    fitted = fit_whole(task, recipe, plan.once)
    return DeployedModel(fitted, task.kinds_in_use, np.array(task.classes), task.positive, threshold)


def final_curve(task: Task, recipe: Recipe, plan: Validation = Validation(), goal: Goal | None = None) -> Curve:
    """Open the final test set: its scores from the model that was fitted on all the other rows.

    With a `goal`, the curve's costs are that goal's.
    """
    if task.final is None:
        raise ImbcoreError("No final test set was set aside. Do that on the Data page.")
    scores = deploy(task, recipe, plan).predict_proba(task.final.frame)[:, task.positive_code]
    return Curve.of(scores, task.final.y == task.positive_code, goal.row_costs(task, task.final) if goal else None)
