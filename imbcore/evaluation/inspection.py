"""What a model relies on: permutation importance, and how its score moves with one column."""

from functools import partial

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.labels import find_column
from imbcore.data.splitters import Split
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import coded_rows, explain_failure, is_quick, training_set
from imbcore.evaluation.deployment import fit_whole
from imbcore.evaluation.significance import Estimate
from imbcore.evaluation.splits import Plan, resolve_plan, splits
from imbcore.evaluation.time_estimates import expected_seconds
from imbcore.metrics import Curve
from imbcore.runtime import checkpoint, compute, in_parallel
from imbcore.techniques.pipeline import ImbalancedClassifier, fit_each
from imbcore.techniques.preprocessing import Coded, as_levels
from imbcore.techniques.recipe import Recipe, make_pipeline
from imbcore.techniques.training_set import TrainingSet
from imbcore.values import Array

MOST_PER_CLASS = 2000  # held-out rows in a fold; ROC AUC does not depend on the classes' shares
SHUFFLES, RESAMPLES = 3, 40


def _losses(pipeline: ImbalancedClassifier, training: TrainingSet, columns: list[str], is_alone: bool) -> Array:
    """The ROC AUC that each column's shuffling loses. A fold that `is_alone` adds a row for each bootstrap draw."""
    (model,), positive = fit_each(pipeline, [training]), pipeline.classes.positive
    random, test = np.random.default_rng(training.split.fold), training.split.test
    is_positive = training.rows.y[test] == positive
    rows = np.concatenate([random.permutation(test[side])[:MOST_PER_CLASS] for side in (is_positive, ~is_positive)])
    rows, size = np.tile(rows, SHUFFLES), len(rows)
    coded, actual = training.coded.take(rows), training.rows.y[rows] == positive
    donors = training.coded.take(random.choice(test, len(rows)))
    draws = [np.arange(len(rows))]
    for _ in range(RESAMPLES * is_alone):
        draws.append((random.choice(size, size) + size * np.arange(SHUFFLES)[:, None]).ravel())
    areas = []
    for column in [None, *columns]:
        checkpoint()
        shuffled = coded if column is None else training.coder.swap_column(coded, column, donors)
        scores = model.score_coded(shuffled)[:, positive]
        areas.append([Curve.of(scores[drawn], actual[drawn]).roc_auc for drawn in draws])
    return (np.array(areas[0]) - np.array(areas[1:])).T


@results
def _importance(task: Task, recipe: Recipe, plan: Validation) -> pd.DataFrame:
    cuts: list[Split] = [cut for cut in splits(task, plan) if task.splitter.has_both_sides(cut.test)]
    if not cuts:
        raise ImbcoreError(f"No fold holds both {task.positive_name} and {task.negative_name}. Use fewer folds.")
    pipeline, columns = make_pipeline(task, recipe, plan), task.features
    jobs = [partial(_losses, pipeline, training_set(task, cut), columns, len(cuts) == 1) for cut in cuts]
    jobs = [partial(compute, job, is_quick(task, recipe)) for job in jobs]
    with explain_failure(recipe):
        losses = np.vstack(list(in_parallel(jobs, 0.2 + 2 * expected_seconds(task, [recipe], plan))))
    sizes = len(cuts[0].test) / len(cuts[0].train)
    each = [Estimate.from_folds(it, sizes) if cuts[1:] else Estimate.from_bootstrap(it[0], it[1:]) for it in losses.T]
    rows = [
        (name, it.mean, it.mean - it.margin(), it.mean + it.margin()) for name, it in zip(columns, each, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["column", "importance", "low", "high"])
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def importance(task: Task, recipe: Recipe | None = None, plan: Plan = None) -> pd.DataFrame:
    """Measure how much ROC AUC is lost on held-out rows when each column is shuffled.

    Parameters
    ----------
    task : Task
    recipe : Recipe, optional
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``. Only its first repeat is used.

    Returns
    -------
    DataFrame
        "column", "importance", and "low" and "high" for a 95% interval; the most important first.
    """
    return _importance(task, recipe or Recipe(), resolve_plan(task, plan).once).copy()


@results
def partial_dependence(task: Task, recipe: Recipe, plan: Validation, column: str) -> pd.DataFrame:
    """The mean "score" of up to 1,000 rows when all are given one "value" of the column."""
    model, (_, coded) = fit_whole(task, recipe, plan.once), coded_rows(task)
    values = task.frame[name := find_column(task.frame, column)].reset_index(drop=True)
    if task.kinds[name] == "category":
        values = as_levels(values)
        donors = values[values.isin(values.value_counts().index[:12])].drop_duplicates().sort_values()
    else:
        ordered = values.dropna().sort_values()
        donors = ordered.iloc[(np.linspace(0.02, 0.98, 20) * len(ordered)).astype(int)].drop_duplicates()
    rows = coded.take(np.random.default_rng(0).permutation(len(values))[:1000])
    job = partial(_mean_scores, model, rows, name, coded.take(donors.index.to_numpy()))
    return pd.DataFrame({"value": donors.to_numpy(), "score": compute(job, is_quick(task, recipe))})


def _mean_scores(model: ImbalancedClassifier, rows: Coded, name: str, donors: Coded) -> list[float]:
    each = (donors.take(np.full(len(rows.levels), at)) for at in range(len(donors.levels)))
    changed = (model.encoder_.coder.swap_column(rows, name, it) for it in each)
    return [model.score_coded(it)[:, model.classes.positive].mean() for it in changed]
