"""Through imbcore, beside plain pipelines. Every timing starts from a fresh task, so nothing is cached."""

import io
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import (
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_validate,
    learning_curve,
    train_test_split,
    validation_curve,
)

import imbcore
from benchmarks import plain
from benchmarks.printing import beside, heading, line, seconds
from benchmarks.tables import KINDS, SIZES, table
from imbcore import Goal, Recipe, Table, Task, Validation
from imbcore.evaluation.sweeps import TRAINING_SHARES

# The plain way takes minutes for each of these on the largest table.
TOO_SLOW = {"numeric": (), "mixed": ("evaluate, SMOTE", "sweep", "decide"), "text": ("sweep",)}


def comparisons() -> None:
    heading(
        "Comparing 11 samplers x 2 weightings x 5 folds",
        "Table",
        "Model",
        "Plain (s)",
        "Ours (s)",
        "Times as fast",
        "Largest AUC gap",
    )
    cases = [("numeric", 4000, "logistic"), ("numeric", 20_000, "logistic"), ("mixed", 4000, "logistic")]
    cases += [("text", 4000, "logistic"), ("numeric", 2000, "forest"), ("numeric", 4000, "boosting")]
    for kind, rows, model in cases:
        line(f"{rows:,} {kind}", model, *_comparison(table(kind, rows), model))


def _comparison(frame: pd.DataFrame, model: str) -> tuple[float, float, float, str]:
    X, y = frame.drop(columns="label"), frame["label"]
    grid = [(sampler, weights) for sampler in plain.SAMPLERS for weights in (None, "balanced")]
    aucs: dict[str, np.ndarray] = {}

    def theirs() -> None:
        runs = (
            cross_validate(plain.pipeline(X, *it, model), X, y, cv=plain.FOLDS, scoring="roc_auc", n_jobs=2)
            for it in grid
        )
        aucs["plain"] = np.array([run["test_score"].mean() for run in runs])

    def ours() -> None:
        recipes = [Recipe(sampler, weights=weights, model=model) for sampler, weights in grid]
        aucs["ours"] = imbcore.compare(Task.from_table(frame), recipes, Validation()).table["roc_auc"][: len(grid)]

    cross_validate(plain.pipeline(X, "smote"), X, y, n_jobs=2)  # Starting the workers is not charged to them.
    slow, fast = seconds(theirs), seconds(ours, 3)
    return slow, fast, slow / fast, f"{np.abs(aucs['plain'] - aucs['ours']).max():.4f}"


def _actions(frame: pd.DataFrame) -> dict[str, tuple[Callable[[], object] | None, Callable[[Task], object]]]:
    """For each public function: the plain way, if there is one, and ours on a given task."""
    X, y, smote, f1 = frame.drop(columns="label"), frame["label"], Recipe("smote"), Goal("f1")
    pipeline, contents = plain.pipeline(X, "smote"), frame.to_csv(index=False).encode()
    folds, half = {"cv": plain.FOLDS, "scoring": "f1"}, len(frame) // 2
    ratios = {"param_name": "resample__sampling_strategy", "param_range": [0.1, 0.2, 0.4, 0.7, 1.0]}

    def checked(read: pd.DataFrame) -> object:
        return read.nunique(), read.duplicated().sum(), read["label"].value_counts()

    def plain_final() -> object:
        train, test = train_test_split(frame, test_size=0.2, stratify=y)
        return clone(pipeline).fit(train[X.columns], train["label"]).predict_proba(test[X.columns])

    def second_file(_: Task) -> object:
        return imbcore.with_final_table(Task.from_table(frame[:half]), Table("second", frame[half:]))

    return {
        "read_table, Task": (
            lambda: checked(pd.read_csv(io.BytesIO(contents))),
            lambda _: Task.from_table(imbcore.read_table(contents, "t.csv")),
        ),
        "splits": (lambda: list(plain.FOLDS.split(X, y)), lambda task: imbcore.splits(task, Validation())),
        "evaluate, baseline": (lambda: cross_val_predict(plain.pipeline(X), X, y, cv=plain.FOLDS), imbcore.evaluate),
        "evaluate, SMOTE": (
            lambda: cross_val_predict(pipeline, X, y, cv=plain.FOLDS),
            lambda task: imbcore.evaluate(task, smote),
        ),
        "resample": (lambda: clone(pipeline[:2]).fit_resample(X, y), lambda task: imbcore.resample(task, smote)),
        "sweep": (
            lambda: validation_curve(pipeline, X, y, **ratios, **folds),
            lambda task: imbcore.sweep(task, smote, "ratio", Validation(), f1),
        ),
        "learning_curve": (
            lambda: learning_curve(plain.pipeline(X), X, y, train_sizes=TRAINING_SHARES, **folds),
            lambda task: imbcore.learning_curve(task, Recipe(), Validation(), f1),
        ),
        "decide": (
            lambda: cross_validate(TunedThresholdClassifierCV(pipeline, scoring="f1", cv=0.3), X, y, cv=plain.FOLDS),
            lambda task: imbcore.decide(task, smote, f1),
        ),
        "deploy": (lambda: clone(pipeline).fit(X, y), lambda task: imbcore.deploy(task, smote)),
        "set_aside, final_curve": (plain_final, lambda task: imbcore.final_curve(imbcore.set_aside(task, 0.2), smote)),
        "Task, with_final_table": (None, second_file),
    }


def _function_times(kind: str, rows: int) -> dict[str, str]:
    frame, cells, smote = table(kind, rows, 30, SIZES[rows]), {}, Recipe("smote")
    task = Task.from_table(frame)
    for name, (theirs, ours) in _actions(frame).items():
        fast = seconds(lambda it=ours: it(replace(task)))  # A copy of a task shares none of its cached work.
        too_slow = rows > 100_000 and name in TOO_SLOW[kind]
        cells[name] = beside(fast, None if theirs is None or too_slow else seconds(theirs))
    decision, compared = imbcore.decide(task, smote, Goal("f1")), imbcore.compare(task, [smote], Validation())
    cells["script, after its run"] = f"{seconds(partial(imbcore.script, task, smote)):.2g}"
    return cells | {"report, after its runs": f"{seconds(partial(imbcore.report, task, decision, compared)):.2g}"}


def functions() -> None:
    for kind in KINDS:
        found = [_function_times(kind, rows) for rows in SIZES]
        heading(f"Functions, {kind}: our seconds (times as fast as plain)", "Call", *(f"{it:,} rows" for it in SIZES))
        for name in found[0]:
            line(name, *(cells[name] for cells in found))


def reading() -> None:
    heading("A clean 285,000 x 31 CSV to a task", "From", "pandas.read_csv (s)", "Ours (s)", "Times as long")
    with tempfile.TemporaryDirectory() as folder:
        table("numeric", 285_000, 30, 0.0017).to_csv(path := Path(folder) / "large.csv", index=False)
        contents = path.read_bytes()
        for name, theirs, ours in (
            ("an upload's bytes", lambda: io.BytesIO(contents), contents),
            ("a path", lambda: path, path),
        ):
            bare = seconds(lambda it=theirs: pd.read_csv(it()), 5)
            whole = seconds(lambda it=ours: Task.from_table(imbcore.read_table(it, "large.csv")), 5)
            line(name, bare, whole, whole / bare)


def growth() -> None:
    heading("From 28,500 rows to 285,000: bytes to a SMOTE run", "Table", "Times the time", "Times the memory")
    for kind in KINDS:
        costs = []
        for rows in (28_500, 285_000):
            contents = table(kind, rows, 30, 0.0017).to_csv(index=False).encode()

            def job(contents: bytes = contents) -> None:
                imbcore.evaluate(Task.from_table(imbcore.read_table(contents, "t.csv")), Recipe("smote"))

            took = seconds(job, 3)
            tracemalloc.start()
            job()
            costs.append(np.array([took, tracemalloc.get_traced_memory()[1]]))
            tracemalloc.stop()
        line(kind, *(costs[1] / costs[0]))
