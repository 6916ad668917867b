"""A network trained in view, epoch by epoch, and a grid search over how to train it."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.evaluation.cross_validation import FoldJob, fold_jobs
from imbcore.evaluation.runs import Fold, curve_of
from imbcore.evaluation.splits import splits
from imbcore.metrics import OVER_ALL_THRESHOLDS, Curve
from imbcore.runtime import checkpoint, compute, in_parallel
from imbcore.techniques.models import MODELS
from imbcore.techniques.pipeline import start_training
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.registry import Entry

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
    fold: Fold

    @property
    def is_complete(self) -> bool:
        return self.stopped_epoch is not None or len(self.history) == self.epochs

    @property
    def overfits(self) -> bool:
        """Validation loss has risen well clear of its lowest point, while training loss kept falling."""
        lowest = self.history.loc[self.history["val_loss"].idxmin()]
        recent = self.history.tail(max(1, len(self.history) // 20)).mean()
        return bool(recent["val_loss"] > 1.03 * lowest["val_loss"] and recent["loss"] < lowest["loss"])


class EpochLoop:
    """One network in training. A copy that has not begun goes through the very same epochs."""

    def __init__(self, job: FoldJob) -> None:
        self.job, self.epoch = job, 0

    def advance(self, past: int) -> tuple[pd.DataFrame, tuple[int, int, int | None], Fold]:
        """Train for a moment, and beyond that epoch. Gives the history, its marks, and the held-out scores."""
        rows, deadline = self.job.sets[0], time.monotonic() + SECONDS_BETWEEN_VIEWS
        if not self.epoch:
            self.fitted = self.job.pipeline.tuned(rows)
            self.epochs = start_training([self.fitted], [rows], validate=True)
        self.epoch = 0
        for epoch in self.epochs:
            network = self.fitted.model_
            if epoch > past and time.monotonic() > deadline and epoch < network.epochs and not network.stopped_epoch_:
                self.epoch = epoch
                break
        else:
            self.fitted.calibrate(rows)
        network = self.fitted.model_
        history = pd.DataFrame(map(vars, network.history_), pd.RangeIndex(1, len(network.history_) + 1))
        marks = (network.epochs, network.best_epoch_, network.stopped_epoch_)
        return history, marks, Fold.of(self.job.recipe, self.fitted, rows)


class Trainer:
    """Trains on the plan's first fold. After a stop, `run` goes on from the epoch that it had reached."""

    def __init__(self, task: Task, recipe: Recipe, plan: Validation) -> None:
        self.task, self.recipe, self.plan, self.lock = task, recipe, plan.once, threading.Lock()
        self.first = splits(task, self.plan)[:1]
        self.loop, self.reached = EpochLoop(*fold_jobs(task, recipe, self.first)), 0

    def run(self) -> Iterator[Training]:
        """The state so far, a few times a second and at the end."""
        if known := results.find(self.task, key := ("training", self.recipe, self.plan)):
            yield known
            return
        baseline = curve_of(self.task, fold_jobs(self.task, Recipe(), self.first)[0].folds())
        watched = self.task.y[self.loop.job.sets[0].hold_out().split.test]
        majority = np.bincount(watched).max() / len(watched)
        with self.lock:
            while not (known := results.find(self.task, key)):
                history, marks, fold = compute(partial(self.loop.advance, self.reached))
                so_far = Training(self.recipe, history, *marks, majority, curve_of(self.task, [fold]), baseline, fold)
                self.reached = len(history)
                if so_far.is_complete:
                    known = results.keep(self.task, key, so_far)
                    break
                yield so_far
                checkpoint(self.reached / so_far.epochs)
        yield known


@dataclass(frozen=True)
class NetworkGrid:
    batch_sizes: tuple[int, ...] = (16, 32, 64)
    epochs: tuple[int, ...] = (10, 20, 40, 80)
    optimisers: tuple[str, ...] = ("adam", "rmsprop")

    def __post_init__(self) -> None:
        for name, values in {
            "batch_size": self.batch_sizes,
            "epochs": self.epochs,
            "optimiser": self.optimisers,
        }.items():
            for value in values:
                Entry.check(MODELS["network"], name, value)

    def recipes(self, recipe: Recipe) -> list[Recipe]:
        """The longest run of each batch size and optimiser. Shorter ones are read off these."""
        return [
            grid_cell(recipe, size, name, max(self.epochs)) for size, name in product(self.batch_sizes, self.optimisers)
        ]


def grid_cell(recipe: Recipe, batch_size: int, optimiser: str, epochs: int) -> Recipe:
    """Exactly what one cell scores. The grid sets the epochs, so there is no early stopping."""
    options = {"batch_size": batch_size, "optimiser": optimiser, "epochs": epochs, "early_stopping": False}
    return replace(recipe, model_options={**recipe.model_options, **options}, tune=None, calibration="none")


def _score_at_epochs(job: FoldJob, marks: Sequence[int]) -> list[dict[str, object]]:
    fits, rows = [job.pipeline.tuned(part) for part in job.sets], []
    positive = job.pipeline.classes.positive
    for epoch in start_training(fits, job.sets, validate=False):
        checkpoint()
        if epoch in marks:
            held = ((fitted, *part.held_out()) for fitted, part in zip(fits, job.sets, strict=True))
            curves = [
                Curve.of(fitted.score_coded(coded)[:, positive], y == positive, None, job.pipeline.odds_factor)
                for fitted, coded, y in held
            ]
            means = {name: pd.Series([getattr(c, name) for c in curves]).mean() for name in OVER_ALL_THRESHOLDS}
            means["accuracy"] = np.mean([curve.at(0.5).metric("accuracy") for curve in curves])
            network = job.pipeline.model
            rows.append({"batch_size": network.batch_size, "optimiser": network.optimiser, "epochs": epoch} | means)
    return rows


def grid_search(task: Task, recipe: Recipe, grid: NetworkGrid, plan: Validation) -> Iterator[pd.DataFrame]:
    """The table so far, a row a setting, with means over the plan's folds."""
    if (known := results.find(task, key := ("grid", recipe, grid, plan))) is not None:
        yield known
        return
    by_repeat, rows = [fold_jobs(task, it, splits(task, plan)) for it in grid.recipes(recipe)], []
    jobs = [replace(each[0], sets=tuple(part for job in each for part in job.sets)) for each in by_repeat]
    for new in in_parallel([partial(compute, partial(_score_at_epochs, job, grid.epochs)) for job in jobs]):
        rows += new
        yield pd.DataFrame(rows)
    results.keep(task, key, pd.DataFrame(rows))
