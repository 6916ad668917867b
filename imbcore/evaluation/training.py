"""A network trained in view, epoch by epoch, and a grid search over how to train it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.evaluation.fitting import calibrated, set_up_networks
from imbcore.evaluation.folds import Validation, held_back, splits
from imbcore.evaluation.metrics import OVER_ALL_THRESHOLDS, Curve
from imbcore.evaluation.runs import Fold, curve_of, scored, settled
from imbcore.techniques.recipe import Recipe, check_fits
from imbcore.workers import checkpoint, in_lane, in_parallel, single_threaded_blas

SECONDS_BETWEEN_VIEWS = 0.2
_PLAIN = {"batch_size": 10, "epochs": 300}


def _network(weights: str | None = None, sampler: str = "none", **options: object) -> Recipe:
    return Recipe(sampler, weights=weights, model="network", model_options=_PLAIN | options)


PRESETS = {
    "Plain": _network(),
    "Early stopping": _network(early_stopping=True, patience=50),
    "L2": _network(l2=0.001),
    "L2 + dropout": _network(l2=0.001, dropout=0.1),
    "SGD with decay": _network(optimiser="sgd", rate=0.1, momentum=0.85, decay=0.1 / 300),
    "Balanced weights": _network("balanced"),
    "SMOTE": _network(sampler="smote"),
}


@dataclass(frozen=True)
class Training:
    """A network so far. `curve` and `baseline` (logistic regression) are on rows that neither has seen."""

    recipe: Recipe
    history: pd.DataFrame
    epochs: int
    best_epoch: int
    stopped_epoch: int | None
    majority: float
    curve: Curve
    baseline: Curve
    notes: tuple[str, ...]

    @property
    def is_complete(self) -> bool:
        return self.stopped_epoch is not None or len(self.history) == self.epochs

    @property
    def overfits(self) -> bool:
        """Validation loss has risen well clear of its lowest point, while training loss kept falling."""
        lowest = self.history.loc[self.history["val_loss"].idxmin()]
        recent = self.history.tail(max(1, len(self.history) // 20)).mean()
        return bool(recent["val_loss"] > 1.03 * lowest["val_loss"] and recent["loss"] < lowest["loss"])

    @property
    def reading(self) -> str:
        losses, last = self.history["val_loss"], self.history.iloc[-1]
        course = (
            f"validation loss was lowest at epoch {losses.idxmin()} ({losses.min():.3f}) and ended at "
            f"{losses.iloc[-1]:.3f}"
        )
        if self.recipe.model_options.get("early_stopping") and self.is_complete:
            ending = (
                f"Early stopping ended training at epoch {self.stopped_epoch}"
                if self.stopped_epoch
                else "The epochs ran out"
            )
            verdict = f"{ending}, and the weights of epoch {self.best_epoch} were restored: {course}."
            last = self.history.loc[self.best_epoch]
        elif self.overfits:
            verdict = f"It overfits: {course}, while training loss kept falling."
        else:
            verdict = f"It does not clearly overfit: {course}."
        stage = "" if self.is_complete else f"After {len(self.history)} of {self.epochs} epochs: "
        return (
            f"{stage}{verdict} On the validation rows it is {last['val_accuracy']:.1%} accurate (always guessing the "
            f"majority: {self.majority:.1%}), with a recall of {last['val_recall']:.1%}."
        )


def train_in_view(task: Task, recipe: Recipe, plan: Validation) -> Iterator[Training]:
    """Train on the plan's first fold, yielding the state a few times a second and at the end."""
    if known := results.find(task, key := ("training", recipe, plan.once)):
        yield known
        return
    check_fits(recipe, task)
    split = splits(task, plan.once)[0]
    watched = task.y[held_back(task, split).test]
    majority = np.bincount(watched).max() / len(watched)
    with in_lane(long=True), single_threaded_blas():
        baseline = curve_of(task, scored(task, Recipe(), (split,)))
        fixed = settled(task, recipe, split)
        (fitted,), epochs = set_up_networks(task, fixed, [split], watched=True)
        network, shown = fitted.model, time.monotonic()

        def so_far() -> Training:
            history = pd.DataFrame(map(vars, network.history_), pd.RangeIndex(1, len(network.history_) + 1))
            curve = curve_of(task, [Fold.of(task, fixed, split, fitted)])
            marks = (network.epochs, network.best_epoch_, network.stopped_epoch_)
            return Training(recipe, history, *marks, majority, curve, baseline, fitted.notes)

        for epoch in epochs:
            checkpoint(epoch / network.epochs)
            if time.monotonic() - shown > SECONDS_BETWEEN_VIEWS:
                shown = time.monotonic()
                yield so_far()
        fitted = calibrated(task, fixed, split, fitted)
    yield results.keep(task, key, so_far())


@dataclass(frozen=True)
class Grid:
    batch_sizes: tuple[int, ...] = (16, 32, 64)
    epochs: tuple[int, ...] = (10, 20, 40, 80)
    optimisers: tuple[str, ...] = ("adam", "rmsprop")

    def recipes(self, recipe: Recipe) -> list[Recipe]:
        """The longest run of each batch size and optimiser. Shorter ones are read off these."""
        fixed = {**recipe.model_options, "epochs": max(self.epochs), "early_stopping": False}
        return [
            replace(
                recipe, model_options=fixed | {"batch_size": size, "optimiser": name}, tune=None, calibration="none"
            )
            for size, name in product(self.batch_sizes, self.optimisers)
        ]


def _grid_rows(task: Task, recipe: Recipe, plan: Validation, marks: Sequence[int]) -> list[dict[str, object]]:
    cuts, rows = splits(task, plan), []
    fits, epochs = set_up_networks(task, recipe, cuts, watched=False)
    for epoch in epochs:
        checkpoint()
        if epoch in marks:
            curves = [curve_of(task, [Fold.of(task, recipe, *pair)]) for pair in zip(cuts, fits, strict=True)]
            means = {name: pd.Series([getattr(c, name) for c in curves]).mean() for name in OVER_ALL_THRESHOLDS}
            means["accuracy"] = np.mean([curve.at(0.5).metric("accuracy") for curve in curves])
            network = fits[0].model
            rows.append({"batch_size": network.batch_size, "optimiser": network.optimiser, "epochs": epoch} | means)
    return rows


def grid_search(task: Task, recipe: Recipe, grid: Grid, plan: Validation) -> Iterator[pd.DataFrame]:
    """The table so far, a row a setting, with means over the plan's folds."""
    if (known := results.find(task, key := ("grid", recipe, grid, plan))) is not None:
        yield known
        return
    check_fits(recipe, task)
    rows = []
    for new in in_parallel([partial(_grid_rows, task, it, plan, grid.epochs) for it in grid.recipes(recipe)]):
        rows += new
        yield pd.DataFrame(rows)
    results.keep(task, key, pd.DataFrame(rows))
