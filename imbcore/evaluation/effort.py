"""A rough guess at how long work will take, so that the app can ask before it starts minutes of it."""

from collections.abc import Iterable

from imbcore.data.task import Task
from imbcore.evaluation.folds import INNER_FOLDS, Validation
from imbcore.techniques.entries import sizes_of
from imbcore.techniques.models import MODELS
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.resampling import Sampling, wanted_counts
from imbcore.techniques.samplers import SAMPLERS
from imbcore.workers import CORES

ASK_FIRST_SECONDS = 60
COLUMNS_PER_KIND = {"number": 1, "category": 3, "date": 5, "text": 100, "ignored": 0}


def expected_seconds(task: Task, recipes: Iterable[Recipe], plan: Validation) -> float:
    """Good to within a few times, on an ordinary laptop."""
    columns = sum(COLUMNS_PER_KIND[kind] for kind in task.kinds.values())
    folds = 1 if plan.kind == "split" else plan.folds * plan.repeats
    share = plan.train_share * (1 - (plan.test_share if plan.kind == "split" else 1 / plan.folds))
    counts = {label: max(1, int(rows * share)) for label, rows in enumerate(task.counts)}
    sampling_seconds: dict[Sampling, float] = {}
    fit_seconds = 0.0
    for recipe in recipes:
        after, seconds = _sampled(recipe.sampling, counts, columns)
        fits = (1 + 2 * (recipe.calibration in ("sigmoid", "isotonic"))) * (1 + 4 * INNER_FOLDS * bool(recipe.tune))
        sampling_seconds[recipe.sampling] = fits * seconds
        fit_seconds += fits * _size(recipe) * MODELS[recipe.model].effort.seconds(after.values(), columns)
    return folds * (fit_seconds + sum(sampling_seconds.values())) / min(CORES, folds)


def _sampled(sampling: Sampling, counts: dict[int, int], columns: int) -> tuple[dict[int, int], float]:
    counts, seconds = (counts, 0.0) if sampling.before is None else _sampled(sampling.before, counts, columns)
    entry = SAMPLERS[sampling.sampler]
    wanted = wanted_counts(entry, sampling, counts) if entry.takes_ratio else None
    after = counts | wanted if isinstance(wanted, dict) else counts
    return after, seconds + entry.effort.seconds(counts.values(), columns)


def _size(recipe: Recipe) -> float:
    """How many times the default work the model's options ask for."""
    size = 1.0
    for option in MODELS[recipe.model].options:
        value = recipe.model_options.get(option.id, option.default)
        if option.id in ("n_estimators", "max_iter", "epochs"):
            size *= value / float(option.default)
        elif option.id == "batch_size":
            size *= max(0.3, float(option.default) / value)
        elif option.id == "layers":
            size *= 1 + sum(units**2 for units in sizes_of(value)) / 3000
    return size


def rows_within(task: Task, recipes: list[Recipe], plan: Validation, seconds: float) -> int:
    """A round number of rows on which those recipes would take about that long."""
    full = expected_seconds(task, recipes, plan)
    entries = [entry for r in recipes for entry in (SAMPLERS[r.sampler], MODELS[r.model])]
    power = 2 if any(entry.effort.quadratic for entry in entries) else 1
    return max(500, int(float(f"{len(task.y) * (seconds / full) ** (1 / power):.1g}")))
