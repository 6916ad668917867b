"""A column of scores that were made elsewhere, to be judged with nothing trained."""

import numpy as np

from imbcore.cache import results
from imbcore.data.labels import distinct, find_column
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.metrics import Curve
from imbcore.values import Array

HINTS = "score|prob|risk|pred|rating|confidence|likelihood|logit|rank"


@results
def column_scores(task: Task, column: str) -> tuple[Array, int]:
    """Each row's score, negated if low values mean positive; and its `Curve.direction`. A gap ranks last."""
    values = task.frame[name := find_column(task.frame, column)]
    if name == task.target or values.dtype.kind not in "iufb" or distinct(values, 2) < 2:
        raise ImbcoreError(f'"{name}" cannot be a score: that takes numbers that vary, and not the target itself.')
    scores, actual = values.to_numpy(dtype=float, na_value=np.nan), task.y == task.positive_code
    known = ~np.isnan(scores)
    sign = -1 if Curve.of(scores[known], actual[known]).roc_auc < 0.5 else 1
    is_probability = sign > 0 and scores[known].min() >= 0 and scores[known].max() <= 1
    return np.where(known, sign * scores, np.nanmin(sign * scores)), 0 if is_probability else sign


@results
def likely_score_columns(task: Task) -> list[str]:
    """Numbers that rank the classes well alone, and are like probabilities, named as scores, or have few rivals."""
    numbers = [
        name for name in task.kinds if task.frame[name].dtype.kind in "iuf" and distinct(task.frame[name], 4) > 4
    ]
    numbers = [name for name in numbers if name not in task.left_out("identifier")]
    named = set(task.frame.columns[task.frame.columns.str.contains(HINTS, case=False)])
    likely = [it for it in numbers if it in named or len(task.features) <= 2 or not column_scores(task, it)[1]]
    actual = task.y == task.positive_code
    return [it for it in likely[:20] if Curve.of(column_scores(task, it)[0], actual).roc_auc > 0.7][:6]
