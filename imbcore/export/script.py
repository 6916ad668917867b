"""A run as a short script. Each step is plain pandas or scikit-learn wherever that gives the same numbers."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, StratifiedShuffleSplit, TimeSeriesSplit

from imbcore.data.labels import find_column
from imbcore.data.table import AUTOMATIC
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.folds import MOST_BALANCED_GROUPS, Validation, splits
from imbcore.export.script_loop import plain_loop
from imbcore.export.source import Code, Source, changed
from imbcore.techniques.entries import within
from imbcore.techniques.recipe import Recipe, check_fits

READ_DEFAULTS = {"sep": ",", "decimal": ".", "encoding": "utf_8"}
METRICS_STEP = """\
# Flag every row that scores at least the threshold, and count.
scored = ~np.isnan(scores)
actual, scores = y[scored] == POSITIVE, scores[scored]
flagged = scores >= THRESHOLD
tn, fp, fn, tp = metrics.confusion_matrix(actual, flagged).ravel().tolist()
recall, specificity = tp / (tp + fn), tn / (tn + fp)
result = {{
    "tp": tp, "fp": fp, "fn": fn, "tn": tn,
    "recall": recall,
    "precision": tp / (tp + fp) if flagged.any() else None,
    "f1": metrics.f1_score(actual, flagged),
    "f_beta": metrics.fbeta_score(actual, flagged, beta={beta!r}),
    "accuracy": metrics.accuracy_score(actual, flagged),
    "majority_accuracy": max(actual.mean(), 1 - actual.mean()),
    "balanced_accuracy": (recall + specificity) / 2,
    "specificity": specificity,
    "false_positive_rate": 1 - specificity,
    "g_mean": (recall * specificity) ** 0.5,
    "mcc": metrics.matthews_corrcoef(actual, flagged) if 0 < tp + fp < len(flagged) else None,
    "roc_auc": metrics.roc_auc_score(actual, scores),
    "average_precision": metrics.average_precision_score(actual, scores),
    "brier": metrics.brier_score_loss(actual, scores),
}}
print(json.dumps(result))
"""


def script(
    task: Task, recipe: Recipe, plan: Validation | None = None, threshold: float = 0.5, beta: float = 2.0
) -> str:
    """Source text. `python script.py DATA_FILE` prints `run.metrics(threshold)` as JSON on its last line.

    For a task made from a DataFrame or a generated example, DATA_FILE is that table as CSV.
    """
    if not within(threshold, 0, 2):
        raise ImbcoreError("The threshold must be a number from 0 to 1.")
    check_fits(recipe, task)
    plan, source = (plan or Validation()).once, Source()
    plan = replace(plan, column=plan.column and find_column(task.frame, plan.column))
    source.imports["sklearn"] = {"metrics"}
    loop = plain_loop(source, task, recipe, plan)
    folds = _plain_folds(source, task, plan) if loop else None
    reading = _plain_reading(source, task, plan) if folds else None
    steps = [f"THRESHOLD = {float(threshold)!r}\nPOSITIVE = {task.positive_code}  # the positive class's code in y"]
    steps.append(reading or _imbcore_reading(source, task))
    if loop:
        cuts = f"folds = [(cut.train, cut.test) for cut in imbcore.splits(task, {source.value(plan)})]"
        steps += [folds or f"# imbcore keeps copies, groups and moments together.\n{cuts}", loop]
    else:
        steps.append(
            "# This recipe needs imbcore's own steps. In each fold: preprocess, resample, weight, fit.\n"
            f"recipe = {source.value(recipe)}\nrun = imbcore.evaluate(task, recipe, {source.value(plan)})\n"
            'scores = run.scores.set_index("row")["score"].reindex(data.index).to_numpy()'
        )
    libraries = [
        "import numpy as np",
        "import pandas as pd",
        *["import imbcore"] * (not reading),
        *source.import_lines(),
    ]
    head = [
        '"""Reproduces a run of Imbalance Explorer. Usage: python script.py DATA_FILE"""',
        "import json\nimport sys",
    ]
    return "\n\n".join([*head, "\n".join(libraries), *steps, METRICS_STEP.format(beta=float(beta))])


def _imbcore_reading(source: Source, task: Task) -> str:
    options = {} if task.table.options == AUTOMATIC else {"options": task.table.options}
    choices = changed(task.choices) | {"target": task.target, "positive": task.positive}
    lines = [
        "# imbcore tidies the file, and leaves out columns that would mislead.",
        f"table = {source.call(Code('imbcore.read_table'), Code('sys.argv[1]'), **options)}",
        f"task = {source.call(Code('imbcore.Task.from_table'), Code('table'), **choices)}",
        *(f"task = {source.call(Code(f'imbcore.{name}'), Code('task'), *args)}" for name, args in task.narrowed_by),
        "data, y = task.frame, task.y",
    ]
    return "\n".join(lines)


def _plain_reading(source: Source, task: Task, plan: Validation) -> str | None:
    """One `read_csv` call, if trying it gives the task's own rows."""
    table, decided = task.table, task.table.decided
    if task.narrowed_by or (table.source and not decided.separator):
        return None
    used = list(dict.fromkeys([*task.features, *filter(None, [plan.column])]))
    found = {
        "sep": r"\s+" if decided.separator == " " else decided.separator,
        "decimal": decided.decimal,
        "encoding": decided.encoding,
    }
    options: dict[str, Any] = {name: it for name, it in found.items() if it not in (None, READ_DEFAULTS[name])}
    if decided.header_row == 0:
        options["names"] = list(table.frame.columns)
    if dates := [name for name in used if task.frame[name].dtype.kind == "M"]:
        options |= {"parse_dates": dates, "date_format": "ISO8601"}
    codes = {label: code for code, label in enumerate(task.classes)}
    # Decimals survive a DataFrame's own CSV exactly, and writing them out would be most of the wait.
    tried = [name for name in used if table.source or table.frame[name].dtype.kind != "f"]
    try:
        contents = table.source or table.frame[[*tried, task.target]].to_csv(index=False).encode()
        data = pd.read_csv(io.BytesIO(contents), **options, low_memory=False)
        same = np.array_equal(data[task.target].map(codes), task.y) and all(
            _same(data[name], task.frame[name]) for name in tried
        )
    except (ValueError, KeyError):
        return None
    read = source.call(Code("pd.read_csv"), Code("sys.argv[1]"), **options)
    return f"data = {read}\ny = data[{task.target!r}].map({source.value(codes)}).to_numpy()" if same else None


def _same(theirs: pd.Series, ours: pd.Series) -> bool:
    if theirs.dtype.kind != ours.dtype.kind:
        return False
    return bool(((theirs.to_numpy() == ours.to_numpy()) | (theirs.isna().to_numpy() & ours.isna().to_numpy())).all())


def _plain_folds(source: Source, task: Task, plan: Validation) -> str | None:
    """One of scikit-learn's splitters, if it gives our folds."""
    if task.copies is not None or task.counts.min() < plan.folds or (plan.column and task.frame[plan.column].hasnans):
        return None
    rows, groups, column = np.arange(len(task.y)), None, f"data[{plan.column!r}]"
    before, call = "", "{}.split(data, y)"
    if plan.kind == "time":
        rows, dealer = np.argsort(task.frame[plan.column].to_numpy(), kind="stable"), TimeSeriesSplit(plan.folds)
        before = f'order = np.argsort({column}.to_numpy(), kind="stable")\n'
        call = "[(order[past], order[now]) for past, now in {}.split(order)]"
    elif plan.kind == "group":
        groups, names = pd.factorize(task.frame[plan.column])
        if len(names) > MOST_BALANCED_GROUPS:
            return None
        dealer = StratifiedGroupKFold(plan.folds, shuffle=True, random_state=plan.seed)
        before, call = f"groups, _ = pd.factorize({column})\n", "{}.split(data, y, groups)"
    elif plan.kind == "split":
        dealer = StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
    else:
        dealer = StratifiedKFold(plan.folds, shuffle=True, random_state=plan.seed)
    pairs = zip(dealer.split(rows, task.y, groups), splits(task, plan), strict=True)
    if not all(np.array_equal(rows[train], ours.train) for (train, _), ours in pairs):
        return None
    return f"{before}folds = {call.format(source.value(dealer))}"
