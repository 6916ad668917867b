"""What a sampler does to the whole table: for looking at, never for testing on."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from imblearn.under_sampling import TomekLinks
from sklearn.decomposition import PCA

from imbcore.cache import matrices, resamplings, results
from imbcore.data.labels import match_labels
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import explain_failure, is_quick, training_set
from imbcore.evaluation.deployment import fit_whole
from imbcore.runtime import compute
from imbcore.techniques.fast_samplers import nearest_other
from imbcore.techniques.preprocessing import OTHER, as_levels, dense, stack
from imbcore.techniques.recipe import Recipe, check_sampling, make_pipeline
from imbcore.techniques.resampling import Resampled, SamplerStep, Sampling
from imbcore.techniques.training_set import TrainingSet
from imbcore.values import Array

ORIGINS = ("kept", "copied", "synthetic", "removed")
SCATTER = (0.7548776662, 0.5698402910)  # multiples of these fill a square evenly
MOST_DRAWN, FEWEST_DRAWN = 1200, 200  # of a class's own rows, or of those added to it


def whole_table(task: Task, seed: int = 0) -> TrainingSet:
    return training_set(task, task.splitter.whole(Validation(seed=seed)))


def _is_quick(task: Task, sampling: Sampling) -> bool:
    return is_quick(task, Recipe(sampling.sampler, grow=sampling.grow, sampler_options=sampling.options))


def _lineage(task: Task, result: Resampled) -> pd.DataFrame:
    """The original rows in order, then the added ones. `at` points into the originals and then the made rows."""
    size = len(task.y)
    added = np.flatnonzero((result.rows >= size) | pd.Series(result.rows).duplicated().to_numpy())
    origins = [np.where(np.isin(np.arange(size), result.rows), 0, 3), np.where(result.rows[added] < size, 1, 2)]
    return pd.DataFrame(
        {
            "at": np.concatenate([np.arange(size), result.rows[added]]),
            "label": np.concatenate([task.y, result.y[added]]),
            "origin": pd.Categorical.from_codes(np.concatenate(origins), ORIGINS),
        }
    )


def _in_original_units(task: Task, result: Resampled, at: Array, seed: int) -> pd.DataFrame:
    made = at >= len(task.y)
    real = task.frame[task.features].iloc[at[~made]].set_axis(np.flatnonzero(~made))
    if not made.any():
        return real
    encoder, _ = whole_table(task, seed).encode()
    new = encoder.original_units(result.made[at[made] - len(task.y)]).set_axis(np.flatnonzero(made))
    for name in task.columns_of("category"):
        if real[name].dtype.kind in "biuf":  # numbers that are categories keep their type, where they can
            as_numbers = pd.to_numeric(new[name], errors="coerce")
            new[name] = as_numbers if as_numbers.hasnans else as_numbers.astype(real[name].dtype)
    return pd.concat([real, new[task.features]]).sort_index()


@results
def fix_tuning(task: Task, recipe: Recipe, plan: Validation) -> Recipe:
    """A tuned recipe at the value that it takes on the whole table."""
    if recipe.tune is None:
        return recipe
    choose = partial(make_pipeline(task, recipe, plan).tuned, training_set(task, task.splitter.whole(plan)))
    with explain_failure(recipe):
        fixed = compute(choose)
    return recipe.at(recipe.tune, fixed.best_value_ or 1)


def source_rows(task: Task, sampling: Sampling, seed: int = 0) -> pd.Series:
    """For each row that `resample` gives, its position in the table; missing for a synthetic row."""
    result = compute(partial(whole_table(task, seed).resample, sampling), _is_quick(task, sampling))
    at = _lineage(task, result)["at"].to_numpy()
    return pd.Series(task.frame.index, dtype="Int64", name="row").reindex(at).reset_index(drop=True)


def resample(task: Task, recipe: Recipe, seed: int = 0) -> pd.DataFrame:
    """Resample the whole table, to see what the sampler does. Never test on the result.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    seed : int, default=0

    Returns
    -------
    DataFrame
        In original units, with each row's "origin". The table's own rows come first, each "kept" or "removed";
        then the "copied" and "synthetic" ones.
    """
    check_sampling(recipe.sampling, task)
    recipe = fix_tuning(task, recipe, replace(task.validation, seed=seed))
    return compute(partial(_resampled_frame, task, recipe.sampling, seed), _is_quick(task, recipe.sampling))


def _resampled_frame(task: Task, sampling: Sampling, seed: int) -> pd.DataFrame:
    result = whole_table(task, seed).resample(sampling)
    lineage = _lineage(task, result)
    frame = _in_original_units(task, result, lineage["at"].to_numpy(), seed)
    frame[task.target] = pd.Index(task.classes).take(lineage["label"])
    # The user's own "origin" column makes way, since callers look for this name.
    return frame.rename(columns={"origin": "origin (table)"}).assign(origin=lineage["origin"].astype("str"))


@dataclass(frozen=True)
class Picture:
    """`points` has x, y, label and origin, thinned for drawing. `counts` is of all rows, by class and origin."""

    points: pd.DataFrame
    counts: pd.DataFrame
    links: Array  # a row a Tomek link: x, y of one end, then of the other
    axes: tuple[str, str]
    levels: dict[str, list[str]]  # for an axis that is a category: what stands at 0, 1, 2 and so on
    steps: tuple[SamplerStep, ...]
    sampled: int  # the rows that were picked for drawing, with any that lack a value on an axis

    @property
    def after(self) -> Array:
        """Each class's rows after resampling."""
        return self.counts.drop(columns="removed").sum(axis=1).to_numpy()


@matrices
def _projection(task: Task, seed: int) -> PCA | None:
    _, X = whole_table(task, seed).encode()
    with np.errstate(invalid="ignore"):  # Columns that never vary have no shares of variance.
        return PCA(2, random_state=seed).fit(X) if min(X.shape) > 2 else None


@results
def picture(task: Task, sampling: Sampling, axes: tuple[str, str] | None, seed: int = 0) -> Picture:
    """On two of the task's columns, or with `axes=None` on principal components of the original rows."""
    check_sampling(sampling, task)
    return compute(partial(_picture, task, sampling, axes, seed), _is_quick(task, sampling))


def _picture(task: Task, sampling: Sampling, axes: tuple[str, str] | None, seed: int) -> Picture:
    start, result = (whole_table(task, seed).resample(it) for it in (sampling.before or Sampling(), sampling))
    _, X = whole_table(task, seed).encode()
    everything = X if result.made is None else stack([X, result.made])
    lineage = _lineage(task, result)
    named = [name for name in axes or () if task.kinds[name] == "category"]
    levels = {name: [*sorted(as_levels(task.frame[name]).unique()), OTHER] for name in named}

    def place(at: Array) -> tuple[Array, Array]:
        if axes is not None:
            frame = _in_original_units(task, result, at, seed)
            x, y = (_along(frame[name], levels.get(name), at * step) for name, step in zip(axes, SCATTER, strict=True))
            return x, y
        if not len(at):
            return np.zeros(0), np.zeros(0)
        projection = _projection(task, seed)
        flat = dense(everything[at]) if projection is None else projection.transform(everything[at])
        return flat[:, 0], flat[:, -1]

    drawn = _thinned(lineage, len(task.y), seed)
    pairs = _tomek_pairs(task, start, result, everything)[:MOST_DRAWN]
    drawn = lineage.loc[drawn.index.union(pd.Index(pairs[pairs < len(task.y)]))]
    x, y = place(drawn["at"].to_numpy())
    counts = lineage.groupby(["label", "origin"], observed=False).size().unstack()
    links = np.array([*place(pairs[:, 0]), *place(pairs[:, 1])], dtype=object).T
    names = axes or ("First principal component", "Second principal component")
    points = drawn.assign(x=x, y=y).drop(columns="at").dropna()
    if points.empty:
        raise ImbcoreError("No row has a value in both of those columns. Choose others.")
    return Picture(points, counts, links, names, levels, result.steps, len(drawn))


def _thinned(lineage: pd.DataFrame, own_rows: int, seed: int) -> pd.DataFrame:
    """The table's own rows are thinned alike whether kept or removed, so that the picture keeps their mix."""
    groups = 2 * lineage["label"].to_numpy() + (lineage.index >= own_rows)
    sizes, random = np.bincount(groups), np.random.default_rng(seed)
    wanted = np.clip(sizes * MOST_DRAWN // sizes.max(), np.minimum(sizes, FEWEST_DRAWN), sizes)
    picks = [random.choice(np.flatnonzero(groups == group), rows, replace=False) for group, rows in enumerate(wanted)]
    return lineage.iloc[np.sort(np.concatenate(picks))]


def _along(values: pd.Series, levels: list[str] | None, turns: Array) -> Array:
    """Places on an axis. The rows of one level are spread a little, or they would all be one dot."""
    if levels is None:
        return values.to_numpy(float if values.dtype == bool else None)
    return match_labels(as_levels(values).tolist(), levels) + 0.6 * (turns % 1 - 0.5)


def _tomek_pairs(task: Task, start: Resampled, result: Resampled, everything: Array) -> Array:
    if not result.steps or not isinstance(result.steps[-1].sampler, TomekLinks):
        return np.zeros((0, 2), dtype=int)
    nearest = nearest_other(everything[start.rows], start.y, resamplings.memo(task))
    ends = np.flatnonzero(TomekLinks.is_tomek(start.y, nearest, np.unique(start.y).tolist()))
    ends = ends[ends < nearest[ends]]
    return start.rows[np.column_stack([ends, nearest[ends]])]


def is_flat(task: Task) -> bool:
    """Whether the model sees exactly two number columns, so that its whole boundary can be drawn."""
    return len(task.features) == len(task.columns_of("number")) == 2


@results
def score_grid(task: Task, recipe: Recipe, plan: Validation, axes: tuple[str, str]) -> tuple[Array, Array, Array]:
    """The x values, the y values and the scores of a model fitted on all rows, across a flat task."""
    ends = ((task.frame[name].min(), task.frame[name].max()) for name in axes)
    xs, ys = (np.linspace(low - (high - low) / 20, high + (high - low) / 20, 80) for low, high in ends)
    grid = pd.DataFrame({name: values.ravel() for name, values in zip(axes, np.meshgrid(xs, ys), strict=True)})
    job = partial(fit_whole(task, recipe, plan.once).predict_proba, grid)
    scores = compute(job, is_quick(task, recipe))[:, task.positive_code]
    return (xs, ys, scores.reshape(len(ys), len(xs)))
