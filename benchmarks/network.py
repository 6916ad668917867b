"""The network beside MLPClassifier, and beside Keras where KERAS_PYTHON names an environment that has it."""

import json
import os
import subprocess
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

import imbcore
from benchmarks.printing import heading, line, seconds
from benchmarks.tables import table
from imbcore import Recipe, Task, Validation
from imbcore.data.examples import examples
from imbcore.data.splitters import Split
from imbcore.evaluation.cross_validation import coded_rows, training_set
from imbcore.evaluation.network_training import PRESETS, NetworkGrid, Trainer, grid_search

GRID = NetworkGrid((6, 10, 15, 25), (100, 200, 300, 400, 500), ("adam", "rmsprop"))


def _rows(task: Task, split: Split) -> dict[str, np.ndarray]:
    encoder, X = training_set(task, split).encode()
    held = encoder.transform(coded_rows(task)[1].take(split.test))
    return {"X": X, "y": task.y[split.train], "X_val": held, "y_val": task.y[split.test]}


def _keras(rows: dict[str, np.ndarray], *settings: object) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "rows.npz", **rows)
        command = [os.environ["KERAS_PYTHON"], Path(__file__).with_name("keras_side.py"), path, *settings]
        output = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout
    return json.loads(output.splitlines()[-1])


def network() -> None:
    stand_in = examples()["heart"].needs_download
    task = Task.from_table(table("numeric", 4240, prevalence=0.15)) if stand_in else imbcore.example("heart")
    rows = _rows(task, task.splitter.hold_out(imbcore.splits(task, Validation())[0]))
    heading(
        f"The plain preset on {task.table.name}",
        "Trainer",
        "Seconds",
        "Ours is faster by",
        "Validation loss at the end",
    )
    runs = []
    ours = seconds(lambda: runs.extend(Trainer(replace(task), PRESETS["Plain"], Validation()).run()), 3)
    line("Ours, with every curve", ours, "", float(runs[-1].history["val_loss"].iloc[-1]))
    mlp = MLPClassifier((8, 8), alpha=0, batch_size=10, max_iter=300, n_iter_no_change=300, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        took = seconds(lambda: mlp.fit(rows["X"], rows["y"]))
    line("MLPClassifier", took, took / ours, log_loss(rows["y_val"], mlp.predict_proba(rows["X_val"])))
    if has_keras := "KERAS_PYTHON" in os.environ:
        theirs = _keras(rows, 10, 300, "adam", 1)
        line("Keras, defaults", theirs["seconds"], theirs["seconds"] / ours, theirs["val_loss"])

    heading(
        "The grid: 4 batch sizes x 5 epoch counts x 2 optimisers x 10 folds", "Trainer", "Seconds", "Ours is faster by"
    )
    plan = Validation(folds=10)
    ours = seconds(lambda: list(grid_search(task, Recipe(model="network"), GRID, plan)))
    line("Ours", ours, "")
    if has_keras:
        rows = _rows(task, imbcore.splits(task, plan)[0])
        parts = [_keras(rows, size, 12, name, 64) for size in GRID.batch_sizes for name in GRID.optimisers]
        epoch = sum(part["epoch_seconds"] for part in parts)
        compiling = sum(part["seconds"] for part in parts) - 12 * epoch
        for name, epochs, fits in (
            ("a fit for each cell", sum(GRID.epochs), 5),
            ("longest runs only", max(GRID.epochs), 1),
        ):
            total = plan.folds * (epochs * epoch + fits * compiling)
            line(f"Keras, steps_per_execution=64, {name} (extrapolated from 12 epochs)", total, total / ours)
