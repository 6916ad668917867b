"""A rough guess at how long work will take, so that the app can ask before it starts minutes of it."""

from collections.abc import Iterable

from imbcore.data.splitters import INNER_FOLDS
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.options import parse_sizes
from imbcore.runtime import CORES
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.resampling import Sampling, wanted_counts

ASK_FIRST_SECONDS = 60
COLUMNS_PER_KIND = {"number": 1, "category": 3, "date": 5, "text": 100, "ignored": 0}


def expected_seconds(task: Task, recipes: Iterable[Recipe], plan: Validation) -> float:
    """Good to within a few times, on an ordinary laptop."""
    columns = sum(COLUMNS_PER_KIND[kind] for kind in task.kinds.values())
    folds = len(plan.given.pairs) if plan.given else 1 if plan.kind == "split" else plan.folds * plan.repeats
    share = plan.train_share * (1 - (plan.test_share if plan.kind == "split" else 1 / plan.folds))
    counts = {label: max(1, int(rows * share)) for label, rows in enumerate(task.counts)}
    sampling_seconds: dict[Sampling, float] = {}
    fit_seconds = 0.0
    for recipe in recipes:
        after, seconds = _sampled(recipe.sampling, counts, columns)
        fits = (1 + 2 * (recipe.calibration in ("sigmoid", "isotonic"))) * (1 + 4 * INNER_FOLDS * bool(recipe.tune))
        sampling_seconds[recipe.sampling] = fits * seconds
        fit_seconds += fits * _size(recipe) * recipe.model_entry.effort.seconds(after.values(), columns)
    return folds * (fit_seconds + sum(sampling_seconds.values())) / min(CORES, folds)


def _sampled(sampling: Sampling, counts: dict[int, int], columns: int) -> tuple[dict[int, int], float]:
    counts, seconds = (counts, 0.0) if sampling.before is None else _sampled(sampling.before, counts, columns)
    entry = sampling.entry
    wanted = wanted_counts(entry, sampling, counts) if entry.takes_ratio else None
    after = counts | wanted if isinstance(wanted, dict) else counts
    return after, seconds + entry.effort.seconds(counts.values(), columns)


def _size(recipe: Recipe) -> float:
    """How many times the default work the model's options ask for."""
    size, settings = 1.0, recipe.model_entry.settings(recipe.model_options)
    for option in recipe.model_entry.options:
        value = settings[option.id]
        if option.id in ("n_estimators", "max_iter", "epochs"):
            size *= value / float(option.default)
        elif option.id == "batch_size":
            size *= max(0.3, float(option.default) / value)
        elif option.id == "layers":
            size *= 1 + sum(units**2 for units in parse_sizes(value)) / 3000
    return size


def rows_within(task: Task, recipes: list[Recipe], plan: Validation, seconds: float) -> int:
    """A round number of rows on which those recipes would take about that long."""
    full = expected_seconds(task, recipes, plan)
    entries = [entry for r in recipes for entry in (r.sampling.entry, r.model_entry)]
    power = 2 if any(entry.effort.quadratic for entry in entries) else 1
    return max(500, int(float(f"{len(task.y) * (seconds / full) ** (1 / power):.1g}")))
