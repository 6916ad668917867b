"""How often the checks act on clean tables, and how much of an oversampling they undo."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from sklearn.datasets import make_classification

from benchmarks.printing import heading, line
from imbcore import ImbcoreError, Task
from imbcore.data.examples import examples

ALARMS = ("group", "time", "oversampled", "leak", "leaky_gaps", "identifier", "target_guess", "odd_labels")
SAMPLERS = {
    "SMOTE": SMOTE(random_state=0),
    "ADASYN": ADASYN(random_state=0),
    "Borderline SMOTE": BorderlineSMOTE(random_state=0),
    "Jitter 0.05": RandomOverSampler(shrinkage=0.05, random_state=0),
    "Copies": RandomOverSampler(random_state=0),
}


def clean_table(seed: int) -> pd.DataFrame:
    """Independent rows, with the kinds of column that could be mistaken for keys, times or blends."""
    random = np.random.default_rng(seed)
    rows, width = int(random.choice([150, 500, 2000, 6000])), int(random.choice([2, 3, 5, 12]))
    shape = {"n_informative": min(width, 4), "n_redundant": 0, "class_sep": 0.6, "flip_y": 0.02}
    X, y = make_classification(rows, width, weights=[random.uniform(0.6, 0.93)], random_state=seed, **shape)
    frame = pd.DataFrame(X.round(random.choice([1, 2, 6])), columns=[f"v{n}" for n in range(width)])
    levels = random.choice([12, 30, 50])
    extras = {
        "age": (45 + 10 * X[:, 0] + random.normal(0, 5, rows)).round(),
        "income": random.lognormal(10 + 0.4 * y, 0.7).round(),
        "region": [
            f"r{n}" for n in (random.integers(0, levels, rows) * (1 - y * (random.random(rows) < 0.4) / 2)).astype(int)
        ],
        "opened": pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        "visits": random.poisson(np.exp(1 + X[:, 1] / 2)),
        "spent": np.where(random.random(rows) < 0.6, 0, random.gamma(2, 50, rows).round(2)),
    }
    return frame.assign(**{name: values for name, values in extras.items() if random.random() < 0.6}, label=y)


def _real_tasks() -> Iterator[Task]:
    for entry in examples().values():
        if not (callable(entry.source) or entry.needs_download):
            yield Task.from_table(entry.table())


def false_alarms() -> None:
    heading("Findings that change the task, on clean tables", "Tables", "Found")
    found = Counter(it.code for seed in range(300) for it in Task.from_table(clean_table(seed)).findings)
    line("300 generated", str({code: found[code] for code in ALARMS if found[code]}))
    for task in _real_tasks():
        line(task.table.name, str([(it.code, *it.columns) for it in task.findings if it.code in ALARMS]))


def oversampling() -> None:
    heading("Minority rows left, after oversampling to 1 : 1 and saving with 4 decimals", "Table", "Real", *SAMPLERS)
    for task in _real_tasks():
        if len(task.classes) > 2 or len(task.columns_of("number")) < 2 or len(task.y) > 20_000:
            continue
        X, left = task.frame[task.columns_of("number")], []
        for sampler in SAMPLERS.values():
            # SMOTE truncates the columns that are stored as whole numbers, which hides its rows best.
            made, y = sampler.fit_resample(
                X.fillna(X.median()).astype(X.dtypes if "shrinkage" not in sampler.get_params() else float), task.y
            )
            try:
                left.append(str(Task.from_table(made.round(4).assign(label=y), "label").counts[task.positive_code]))
            except ImbcoreError:
                left.append("refused")
        line(task.table.name, str(task.counts[task.positive_code]), *left)
