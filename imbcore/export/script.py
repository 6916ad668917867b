"""A run as a short script. Each step is plain pandas or scikit-learn wherever that gives the same numbers."""

import io
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTEN, SMOTENC
from sklearn import model_selection
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from imbcore.data.table import AUTOMATIC
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.fitting import coded, resampled, set_up
from imbcore.evaluation.folds import Validation, splits
from imbcore.export.source import Code, Source, changed
from imbcore.techniques.encoding import DATE_PARTS, MISSING, MOST_LEVELS
from imbcore.techniques.entries import within
from imbcore.techniques.recipe import Recipe, check_fits
from imbcore.techniques.samplers import SAMPLERS
from imbcore.techniques.weights import class_weights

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
    source.imports["sklearn"] = {"metrics"}
    loop = _plain_loop(source, task, recipe, plan)
    folds = _plain_folds(source, task, plan) if loop else None
    reading = _plain_reading(source, task) if folds else None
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


def _plain_reading(source: Source, task: Task) -> str | None:
    """One `read_csv` call, if trying it gives the task's own rows."""
    table, decided = task.table, task.table.decided
    if task.narrowed_by or (table.source and not decided.separator):
        return None
    options: dict[str, Any] = {"sep": r"\s+" if decided.separator == " " else decided.separator or ","}
    options |= {"decimal": decided.decimal or ".", "encoding": decided.encoding or "utf_8"}
    options = {
        name: value
        for name, value in options.items()
        if value not in (",", ".", "utf_8") or (name, value) == ("decimal", ",")
    }
    if decided.header_row == 0:
        options["names"] = list(table.frame.columns)
    if dates := task.columns_of("date"):
        options |= {"parse_dates": dates, "date_format": "ISO8601"}
    codes = {label: code for code, label in enumerate(task.classes)}
    # Decimals survive a DataFrame's own CSV exactly, and writing them out would be most of the wait.
    tried = [name for name in task.features if table.source or table.frame[name].dtype.kind != "f"]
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
    alike = theirs.dtype.kind == ours.dtype.kind
    return alike and bool(
        ((theirs.to_numpy() == ours.to_numpy()) | (theirs.isna().to_numpy() & ours.isna().to_numpy())).all()
    )


def _plain_folds(source: Source, task: Task, plan: Validation) -> str | None:
    """One of scikit-learn's splitters, if it gives our folds."""
    if task.copies is not None or plan.train_share < 1 or (plan.column and task.frame[plan.column].hasnans):
        return None
    rows, groups, column = np.arange(len(task.y)), None, f"data[{plan.column!r}]"
    shuffled = {"shuffle": True, "random_state": plan.seed}
    if plan.kind == "time":
        rows = np.argsort(task.frame[plan.column].to_numpy(), kind="stable")
        dealer = model_selection.TimeSeriesSplit(plan.folds)
        text = (
            f'order = np.argsort({column}.to_numpy(), kind="stable")\nfolds = [(order[past], order[now]) for past, '
            f"now in {{}}.split(order)]"
        )
    elif plan.kind == "group":
        groups, dealer = (
            pd.factorize(task.frame[plan.column])[0],
            model_selection.StratifiedGroupKFold(plan.folds, **shuffled),
        )
        text = f"groups, _ = pd.factorize({column})\nfolds = {{}}.split(data, y, groups)"
    else:
        one = model_selection.StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
        dealer = one if plan.kind == "split" else model_selection.StratifiedKFold(plan.folds, **shuffled)
        text = "folds = {}.split(data, y)"
    if plan.kind != "time" and (task.counts.min() < plan.folds or (groups is not None and groups.max() > 1000)):
        return None
    theirs = dealer.split(rows, task.y, groups)
    if not all(
        np.array_equal(rows[train], ours.train) for (train, _), ours in zip(theirs, splits(task, plan), strict=True)
    ):
        return None
    start, _, end = text.rpartition("{}")
    return start + source.value(dealer) + end


def _plain_loop(source: Source, task: Task, recipe: Recipe, plan: Validation) -> str | None:
    """The fit loop, unless it needs a step that only imbcore has."""
    special = recipe.tune or recipe.weight_column or recipe.calibration != "none" or recipe.model == "network"
    if special or (task.choices.lemmatise and task.columns_of("text")):
        return None
    cuts, coder = splits(task, plan), coded(task)[0]
    each = [resampled(task, cut, recipe.sampling) for cut in cuts]
    fitted, _ = set_up(task, recipe, cuts[0])
    steps, layout = each[0].steps, fitted.encoder.layout
    by_codes = any(isinstance(step, SMOTENC | SMOTEN) for step in steps)
    forms = {tuple(Source().value(step, sampling_strategy=None) for step in result.steps) for result in each}
    if (
        len(forms) > 1
        or fitted.columns is not None
        or (each[0].made is not None and layout.has_categories and not by_codes)  # needs snapping to real levels
        or (by_codes and any(len(levels) >= MOST_LEVELS for levels in coder.levels.values()))
        # Most pairs of texts are equally far apart, so rounding alone would pick the neighbours.
        or (layout.words and (recipe.model == "knn" or (steps and not recipe.sampler.startswith("random"))))
        or (steps and task.counts.min() < 30 and len(task.classes) > 2)  # small classes are spared
        or any("nothing to do" in note for result in each for note in result.notes)
    ):
        return None

    setup, prepare = _preparation(source, task, by_codes)
    body = [
        f"prepare = {prepare}",
        "X_train, y_train = prepare.fit_transform(X.iloc[train]), y[train]",
        "X_test = prepare.transform(X.iloc[test])",
    ]
    for step, sampling in zip(steps, filter(None, [recipe.sampling.before, recipe.sampling]), strict=False):
        wanted = _strategy(SAMPLERS[sampling.sampler].action, sampling.ratio, sampling.grow, len(task.classes))
        if wanted and "counts" in wanted:
            body.append("counts = np.bincount(y_train)")
        body.append(f"sampler = {source.value(step, **({'sampling_strategy': Code(wanted)} if wanted else {}))}")
        body.append("X_train, y_train = sampler.fit_resample(X_train, y_train)  # training rows only")
        if coder.levels and isinstance(step, SMOTENC | SMOTEN):
            plain = layout.continuous + layout.flags
            parts = [("plain", "passthrough", Code(f"slice(0, {plain})"))] * bool(plain)
            parts.append(("one_hot", OneHotEncoder(handle_unknown="ignore"), Code(f"slice({plain}, None)")))
            body.append(f"encode = {source.call(ColumnTransformer, parts, sparse_threshold=0)}")
            body.append("X_train, X_test = encode.fit_transform(X_train), encode.transform(X_test)")
    body.append(f"model = {source.value(fitted.model)}")
    weights = ""
    if recipe.weights is not None:
        by_class = dict(enumerate(class_weights(recipe.weights, task, task.counts)))
        given = "balanced" if recipe.weights == "balanced" else by_class
        body.append(f"weights = {source.call(compute_sample_weight, given, Code('y_train'))}  # after resampling")
        weights = ", sample_weight=weights if (weights != 1).any() else None"
    body.append(f"model.fit(X_train, y_train{weights})")
    if hasattr(fitted.model, "predict_proba"):
        body.append("scores[test] = model.predict_proba(X_test)[:, list(model.classes_).index(POSITIVE)]")
    elif len(task.classes) == 2:
        body.append(f"scores[test] = 1 / (1 + np.exp({'-' * task.positive_code}model.decision_function(X_test)))")
    else:
        return None
    loop = (
        "# Nothing learns from a row that it is scored on.\nscores = np.full(len(y), np.nan)\nfor train, test in "
        "folds:\n"
    )
    return f"{setup}\n\n{loop}" + textwrap.indent("\n".join(body), "    ")


def _strategy(action: str | None, ratio: float, grow: float | None, classes: int) -> str | None:
    """`sampling_strategy` as an expression in the fold's class counts; None to keep the sampler's own."""
    if action not in ("grows", "cuts"):
        return None
    if action == "grows" and grow:
        size = f"round(n * {grow!r})" if classes == 2 else f"min(counts.max(), round(n * {grow!r}))"
        return f"{{c: {size} for c, n in enumerate(counts) if c != counts.argmax()}}"
    if classes == 2:
        return repr(ratio)
    if action == "grows":
        return f"{{c: max(n, int(counts.max() * {ratio!r})) for c, n in enumerate(counts)}}"
    size = f"int(counts.min() / {ratio!r})"
    return f"{{c: {size} for c, n in enumerate(counts) if n > {size}}}"


def _preparation(source: Source, task: Task, by_codes: bool) -> tuple[str, Code]:
    """The lines that build X, and the transformer for one fold."""
    coder, choices = coded(task)[0], task.choices
    lines, numbers = [f"X = data[{source.value(task.features)}].copy()"], list(coder.numbers)
    parts: list[tuple[str, Any, str]] = []
    if coder.dates:
        lines.append(f"for name in {source.value(coder.dates)}:\n    for part in {DATE_PARTS!r}:")
        lines.append('        X[f"{name}: {part}"] = getattr(X[name].dt, part)')
        numbers += [f"{name}: {part}" for name in coder.dates for part in DATE_PARTS]
    fill = {"strategy": choices.fill} | ({"fill_value": choices.fill_value} if choices.fill == "constant" else {})
    for group, names, filling in (("numbers", numbers, fill), ("flags", coder.flags, {"strategy": "most_frequent"})):
        if names:
            lines.append(f"{group} = {source.value(names)}\nX[{group}] = X[{group}].astype(float)")
            imputer = SimpleImputer(**filling, keep_empty_features=True)
            parts.append((group, source.call(make_pipeline, imputer, StandardScaler()), Code(group)))
    if coder.levels:
        lines.append(f"categories = {source.value(list(coder.levels))}")
        lines.append(f'X[categories] = X[categories].astype("str").fillna({MISSING!r})')
        ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS)
        parts.append(("categories", ordinal if by_codes else one_hot, Code("categories")))
    for number, name in enumerate(coder.vectorisers, start=1):
        lines.append(f'X[{name!r}] = X[{name!r}].astype("str").fillna("")')
        parts.append((f"text {number}", TfidfVectorizer(stop_words="english" if choices.stop_words else None), name))
    return "\n".join(lines), source.call(ColumnTransformer, parts, sparse_threshold=int(bool(coder.vectorisers)))
