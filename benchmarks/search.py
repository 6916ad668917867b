"""The model search on held-out rows, beside AutoGluon and FLAML where AUTOML_PYTHON names an environment with both."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import train_test_split

import imbcore
from benchmarks.printing import heading, line
from benchmarks.tables import table
from imbcore import Goal, Recipe, Task
from imbcore.data.examples import data_folder
from imbcore.evaluation.search import search_stepwise

MOST_ROWS = 6000
PEERS = ("autogluon", "flaml")


def _tasks() -> Iterator[tuple[str, Task]]:
    folder = data_folder()
    for path in sorted(folder.iterdir()) if folder else []:
        if path.suffix in (".csv", ".arff", ".xls") and path.name != "spam.csv":
            yield path.name, Task.from_table(imbcore.read_table(path))
    yield "card fraud (generated)", imbcore.example("fraud")
    for kind in ("numeric", "mixed"):
        yield f"{kind} (generated)", Task.from_table(table(kind, 5000, prevalence=0.05, seed=3))
    X, y = make_friedman1(5000, 20, noise=3, random_state=0)
    frame = pd.DataFrame(X).add_prefix("v").assign(label=y > np.quantile(y, 0.94))
    yield "Friedman (generated)", Task.from_table(frame, "label")


def _peer(name: str, train: pd.DataFrame, test: pd.DataFrame) -> tuple[list[float], float]:
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        test.to_csv(Path(folder, "test.csv"), index=False)
        command = [os.environ["AUTOML_PYTHON"], str(Path(__file__).with_name("automl_side.py")), name]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        output = subprocess.run(command, cwd=folder, env=one_thread, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output.splitlines()[-1])


def model_search() -> None:
    peers = PEERS * ("AUTOML_PYTHON" in os.environ)
    columns = ["Logistic", "Search", "It reported", "CPU s", "Wall s", *(it for n in peers for it in (n, "CPU s"))]
    heading("Average precision on a held-out third", "Table", *columns)
    rows = []
    for name, whole in _tasks():
        features = whole.features
        frame = whole.frame[features].assign(label=(whole.y == whole.positive_code).astype(int)).drop_duplicates()
        frame.columns = [*(f"c{n}" for n in range(len(features))), "label"]  # LightGBM refuses some characters.
        frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
        train, test = train_test_split(frame, test_size=1 / 3, stratify=frame["label"], random_state=0)
        task, cpu, wall = Task.from_table(train, "label", 1), time.process_time(), time.perf_counter()
        with joblib.parallel_config("sequential"):  # One thread, as the peers have.
            found = imbcore.search(task, metric="average_precision")
            best = found.recommended or Recipe()
            scores = [imbcore.deploy(task, it).score_table(test)["score"] for it in (Recipe(), best)]
        row = [average_precision_score(test["label"], it) for it in scores]
        row += [found.scored[best].means["tuned"], time.process_time() - cpu, time.perf_counter() - wall]
        for theirs, seconds in (_peer(peer, train, test) for peer in peers):
            row += [average_precision_score(test["label"], theirs), seconds]
        rows.append(row)
        line(name, *(f"{it:.3f}" for it in row))
    line("Mean", *(f"{it:.3f}" for it in np.mean(rows, axis=0)))
    for at, peer in enumerate(peers):
        leads = np.array([row[1] - row[5 + 2 * at] for row in rows])
        error = leads.std(ddof=1) / np.sqrt(len(leads))
        print(f"\nLead over {peer}: {leads.mean():+.3f} ± {error:.3f}; ahead on {sum(leads > 0)} of {len(leads)}.")


def search_optimism() -> None:
    heading("The winner's reported score minus its score on 20,000 fresh rows", "Tables", "Average precision", "F1")
    gaps = []
    for seed in range(24):
        frame = table("numeric", 21_500, prevalence=0.08, seed=seed)
        known, fresh = frame[:1500].copy(), frame[1500:]
        task, gap = Task.from_table(known, "label"), []
        for metric in ("average_precision", "f1"):
            found = imbcore.search(task, metric=metric)
            means = found.scored[best := found.recommended or Recipe()].means
            scores = imbcore.deploy(task, best).score_table(fresh)["score"]
            real = f1_score(fresh["label"], scores >= means["threshold"])
            gap.append(means["tuned"] - (real if metric == "f1" else average_precision_score(fresh["label"], scores)))
        gaps.append(gap)
    errors = np.std(gaps, axis=0, ddof=1) / np.sqrt(len(gaps))
    line(
        "24 generated, of 1,500 rows",
        *(f"{m:+.3f} ± {e:.3f}" for m, e in zip(np.mean(gaps, axis=0), errors, strict=True)),
    )


def search_speed() -> None:
    heading("The search's seconds, on generated tables", "Rows x columns", "First answer", "Model chosen", "All")
    for rows, columns, prevalence in ((5000, 15, 0.05), (285_000, 30, 0.0017)):
        task, began = Task.from_table(table("numeric", rows, columns, prevalence)), time.perf_counter()
        steps = [(it, time.perf_counter() - began) for it in search_stepwise(task, task.validation, Goal())]
        chosen = next(at for it, at in steps if it.winner)
        line(f"{rows:,} x {columns}", *(f"{it:.1f}" for it in (steps[0][1], chosen, steps[-1][1])))
