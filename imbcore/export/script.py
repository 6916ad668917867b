"""A run as a script that needs only published libraries.

Each step is plain pandas or scikit-learn wherever that gives the same numbers. Any other step is this package's
own, and its source is appended to the script.
"""

import textwrap
from dataclasses import replace

from sklearn.base import clone
from sklearn.model_selection import FixedThresholdClassifier

from imbcore.data.final import set_aside, with_rows_aside
from imbcore.data.labels import find_column
from imbcore.data.reading import read_table
from imbcore.data.table import AUTOMATIC
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import evaluate
from imbcore.evaluation.decision import decide
from imbcore.evaluation.deployment import deploy
from imbcore.evaluation.splits import Plan, resolve_plan, splits
from imbcore.export.bundle import SHIPPED, SUPPORT, requirements, sources
from imbcore.export.model import export_model
from imbcore.export.plain_steps import plain_folds, plain_pipeline, plain_reading
from imbcore.export.source import Code, SourceWriter, changed
from imbcore.options import within
from imbcore.techniques.goals import Goal
from imbcore.techniques.recipe import Recipe, make_pipeline

HEAD = '''\
"""Reproduces a run of Imbalance Explorer.

python script.py DATA_FILE          prints the cross-validated metrics
python script.py DATA_FILE FOLDER   also retrains on every row, and saves the model in FOLDER

{pins}
"""

import json
import sys
'''
LOOP = """\
# Nothing learns from a row that it is scored on. The sampler sees the training rows only.
scores = np.full(len(y), np.nan)
for train, test in folds:
    model = {clone}(pipeline).fit(X.iloc[train], y.iloc[train])
    scores[test] = {scores}"""
SAVE = """\
if len(sys.argv) > 2:
    model = {model}.fit(X, y)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    Path(sys.argv[2], "model.pkl").write_bytes(cloudpickle.dumps(model))"""
SCORING = """\
# Flag every row that scores at least the threshold, and count.
scored = ~np.isnan(scores)
actual, scores = (y == POSITIVE).to_numpy()[scored], scores[scored]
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
    "brier": metrics.brier_score_loss(actual, scores),{cost}
}}
print(json.dumps(result))
"""
APPENDIX = f"\n\n# Below is the source of the steps that main() imports from {SHIPPED}. It needs no editing.\n"
LAUNCH = f"""
with tempfile.TemporaryDirectory() as folder:
    for name, text in SOURCES.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    for name in [name for name in sys.modules if name.split(".")[0] == "{SHIPPED}"]:
        del sys.modules[name]  # left by another script in this process
    sys.path.insert(0, folder)
    main()
"""


def script(
    task: Task, recipe: Recipe, plan: Plan = None, threshold: float = 0.5, beta: float = 2.0, goal: Goal | None = None
) -> str:
    """Write a run as a Python script that does not need this package.

    ``python script.py DATA_FILE`` prints ``run.metrics(threshold)`` as JSON on its last line. A folder after
    that gets the model, retrained on every row. For a task made from a DataFrame, DATA_FILE is that frame as CSV.

    Parameters
    ----------
    task : Task
    recipe : Recipe
    plan : Validation or scikit-learn splitter, optional
    threshold : float, default=0.5
    beta : float, default=2.0
        For "f_beta".
    goal : Goal, optional
        Adds the total "cost" at this goal's costs to the metrics.

    Returns
    -------
    str
    """
    make_pipeline(task, recipe)  # Refuses what cannot be fitted.
    if not within(threshold, 0, 2):
        raise ImbcoreError("The threshold must be a number from 0 to 1.")
    given, plan = plan, resolve_plan(task, plan).once
    plan = replace(plan, column=plan.column and find_column(task.frame, plan.column))
    costs = [find_column(task.frame, it) for it in (goal.miss_column, goal.alarm_column) if it] if goal else []
    used, writer = list(dict.fromkeys([*task.features, *filter(None, [plan.column]), *costs])), SourceWriter()
    if plan.given and not isinstance(getattr(given, "random_state", None), int):  # Run again, it might shuffle anew.
        given = [(train.tolist(), test.tolist()) for train, test in plan.given.pairs]
    written_plan = given if plan.given else plan

    if pipeline := plain_pipeline(writer, task, recipe, plan):
        folds = plain_folds(writer, task, plan)
        reading = folds and plain_reading(writer, task, used)
        fitting = [pipeline, folds or _own_folds(writer, written_plan), *_plain_fit(writer, task, recipe)]
    else:
        writer = SourceWriter()
        reading, fitting = None, [_own_fit(writer, recipe, written_plan)]
    steps = [
        f"THRESHOLD = {float(threshold)!r}\nPOSITIVE = {writer.value(task.positive)}",
        f"{reading or _own_reading(writer, task)}\nX, y = data.drop(columns={task.target!r}), data[{task.target!r}]",
        *fitting,
        SCORING.format(beta=float(beta), cost=_cost(task, goal) if goal else "")
        if task.odds_factor == 1
        else _scoring_in_use(writer, beta, goal),
    ]
    writer.imports["sklearn"] = {"metrics"}
    modules = [*writer.imports, *["simplemma"] * task.choices.lemmatise]
    pinned = [it for it in requirements(modules) if writer.own_modules or not it.startswith(tuple(SUPPORT))]
    pins = textwrap.fill(" ".join(["It was written for:", *pinned]), 100, break_on_hyphens=False)
    head = HEAD.format(pins=pins) + "import tempfile\n" * bool(writer.own_modules) + "from pathlib import Path\n"
    libraries = (
        ["import cloudpickle"] * bool(pipeline) + ["import numpy as np"] + ["import pandas as pd"] * bool(reading)
    )
    head += "\n".join(["", *libraries, *writer.import_lines(own=False)])
    if not writer.own_modules:
        return "\n\n".join([head, *steps])
    body = textwrap.indent("\n\n".join(["\n".join(writer.import_lines(own=True)), *steps]), "    ")
    files = "".join(f"{path!r}: {_literal(text)},\n" for path, text in sources(*writer.own_modules).items())
    return f"{head}\n\n\ndef main():\n{body}{APPENDIX}SOURCES = {{\n{files}}}\n{LAUNCH}"


def _scoring_in_use(writer: SourceWriter, beta: float, goal: Goal | None) -> str:
    lines = ["# The counts are scaled to the prevalence in use.", f"result = run.metrics(THRESHOLD, {float(beta)!r})"]
    if goal:
        decision = writer.call(decide, Code("task"), Code("recipe"), goal, Code("plan"))
        lines.append(f'result["cost"] = float({decision}.curve.at(THRESHOLD).cost)')
    return "\n".join(
        [*lines, "print(json.dumps({name: None if np.isnan(it) else it for name, it in result.items()}))", ""]
    )


def _literal(text: str) -> str:
    quotes = "'" * 3
    return repr(text) if quotes in text else f"r{quotes}\n{text}{quotes}"


def _cost(task: Task, goal: Goal) -> str:
    def each(column: str | None, fixed: float, errors: str, count: str) -> str:
        if column is None:
            return f"{fixed!r} * {count}"
        values = f"data[{find_column(task.frame, column)!r}]"
        return f"float({values}.fillna({values}.median())[scored][{errors}].sum())"

    misses = each(goal.miss_column, goal.miss, "actual & ~flagged", "fn")
    return f'\n    "cost": {misses} + {each(goal.alarm_column, goal.alarm, "~actual & flagged", "fp")},'


def _plain_fit(writer: SourceWriter, task: Task, recipe: Recipe) -> list[str]:
    scores, threshold = "model.predict_proba(X.iloc[test])[:, list(model.classes_).index(POSITIVE)]", "THRESHOLD"
    if not hasattr(make_pipeline(task, recipe).model, "predict_proba"):
        scores = f"1 / (1 + np.exp({'-' * task.positive_code}model.decision_function(X.iloc[test])))"
        threshold = "np.log(THRESHOLD) - np.log1p(-THRESHOLD)"
    model = "pipeline"
    if len(task.classes) == 2:  # scikit-learn's thresholds are for two classes.
        model = writer.call(
            FixedThresholdClassifier, Code(model), threshold=Code(threshold), pos_label=Code("POSITIVE")
        )
    return [LOOP.format(clone=writer.name(clone), scores=scores), SAVE.format(model=model)]


def _own_reading(writer: SourceWriter, task: Task) -> str:
    options = {} if task.table.options == AUTOMATIC else {"options": task.table.options}
    choices = changed(task.choices) | {"target": task.target, "positive": task.positive}
    calls = {"Task.sample": Code("Task.sample"), "set_aside": set_aside, "with_rows_aside": with_rows_aside}
    lines = [
        "# This tidies the file, and leaves out columns that would mislead.",
        f"table = {writer.call(read_table, Code('sys.argv[1]'), **options)}",
        f"task = {writer.call(Code(f'{writer.name(Task)}.from_table'), Code('table'), **choices)}",
        *(f"task = {writer.call(calls[name], Code('task'), *args)}" for name, args in task.narrowed_by),
    ]
    return "\n".join([*lines, "data = task.frame"])


def _own_folds(writer: SourceWriter, plan: Plan) -> str:
    return (
        "# These folds keep copies, groups and moments together.\n"
        f"folds = [(split.train, split.test) for split in {writer.call(splits, Code('task'), plan)}]"
    )


def _own_fit(writer: SourceWriter, recipe: Recipe, plan: Plan) -> str:
    model = writer.call(deploy, *map(Code, ("task", "recipe", "plan", "THRESHOLD")))
    return (
        "# In each fold: preprocess, resample, weight, fit, calibrate.\n"
        f"recipe = {writer.value(recipe)}\nplan = {writer.value(plan)}\n"
        f"run = {writer.call(evaluate, Code('task'), Code('recipe'), Code('plan'))}\n"
        'scores = run.scores.query("repeat == 0").set_index("row")["score"].reindex(data.index).to_numpy()\n\n'
        f"if len(sys.argv) > 2:\n    {writer.call(export_model, model, Code('sys.argv[2]'))}"
    )
