"""A script's steps in plain pandas, scikit-learn and imbalanced-learn. Each is None where the numbers would differ."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTEN, SMOTENC
from imblearn.pipeline import make_pipeline as make_imblearn_pipeline
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, StratifiedShuffleSplit, TimeSeriesSplit
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.utils import get_tags

from imbcore.data.splitters import MOST_BALANCED_GROUPS
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.evaluation.cross_validation import coded_rows, evaluate, finished_run
from imbcore.evaluation.runs import Fold
from imbcore.evaluation.splits import splits
from imbcore.export.source import Code, SourceWriter
from imbcore.techniques.preprocessing import DATE_PARTS, MISSING, MOST_LEVELS
from imbcore.techniques.recipe import Recipe, make_pipeline
from imbcore.techniques.weights import class_weights
from imbcore.techniques.words import is_count_vectorizers

READ_DEFAULTS = {"sep": ",", "decimal": ".", "encoding": "utf-8"}
DATE_FUNCTION = f"""\
def date_parts(dates):
    return np.column_stack([getattr(dates[name].dt, part) for name in dates for part in {DATE_PARTS!r}])

"""


def plain_reading(writer: SourceWriter, task: Task, used: list[str]) -> str | None:
    """One `read_csv` call, if trying it gives the task's own rows."""
    table, decided = task.table, task.table.decided
    if task.narrowed_by or (table.source and not decided.separator):
        return None
    found = {"sep": r"\s+" if decided.separator == " " else decided.separator, "encoding": decided.encoding}
    options: dict[str, Any] = found | {"decimal": decided.decimal}
    options = {name: it for name, it in options.items() if it not in (None, READ_DEFAULTS[name])}
    if decided.header_row == 0:
        options["names"] = list(table.frame.columns)
    if dates := [name for name in used if task.frame[name].dtype.kind == "M"]:
        options |= {"parse_dates": dates, "date_format": "ISO8601"}
    if any(task.frame[name].hasnans for name in used):
        options["na_values"] = [" ", "?"]
    # Decimals survive a DataFrame's own CSV exactly, and writing them out would be most of the wait.
    tried = [name for name in [*used, task.target] if table.source or table.frame[name].dtype.kind != "f"]
    try:
        contents = table.source or table.frame[list({*tried, task.target})].to_csv(index=False).encode()
        data = pd.read_csv(io.BytesIO(contents), **options, low_memory=False)
        same = len(data) == len(task.y) and all(_same(data[name], task.frame[name]) for name in {*tried, task.target})
    except (ValueError, KeyError):
        return None
    return f"data = {writer.call(Code('pd.read_csv'), Code('sys.argv[1]'), **options)}" if same else None


def _same(theirs: pd.Series, ours: pd.Series) -> bool:
    return theirs.dtype.kind == ours.dtype.kind and theirs.astype(ours.dtype).array.equals(ours.array)


def plain_folds(writer: SourceWriter, task: Task, plan: Validation) -> str | None:
    """One of scikit-learn's splitters, if it gives our folds."""
    if plan.given or task.copies is not None or task.counts.min() < plan.folds:
        return None
    if plan.column and task.frame[plan.column].hasnans:
        return None
    rows, groups, column = np.arange(len(task.y)), None, f"data[{plan.column!r}]"
    before, call = "", "{}.split(X, y)"
    if plan.kind == "time":
        rows, cv = np.argsort(task.frame[plan.column].to_numpy(), kind="stable"), TimeSeriesSplit(plan.folds)
        before = f'order = np.argsort({column}.to_numpy(), kind="stable")\n'
        call = "[(order[past], order[now]) for past, now in {}.split(order)]"
    elif plan.kind == "group":
        groups, names = pd.factorize(task.frame[plan.column])
        if len(names) > MOST_BALANCED_GROUPS:
            return None
        cv = StratifiedGroupKFold(plan.folds, shuffle=True, random_state=plan.seed)
        before, call = f"groups, _ = pd.factorize({column})\n", "{}.split(X, y, groups)"
    elif plan.kind == "split":
        cv = StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
    else:
        cv = StratifiedKFold(plan.folds, shuffle=True, random_state=plan.seed)
    pairs = zip(cv.split(rows, task.y, groups), splits(task, plan), strict=True)
    if not all(np.array_equal(rows[train], ours.train) for (train, _), ours in pairs):
        return None
    return f"{before}folds = {call.format(writer.value(cv))}"


def plain_pipeline(writer: SourceWriter, task: Task, recipe: Recipe, plan: Validation) -> str | None:
    """An imbalanced-learn pipeline, unless the recipe needs a step that only this package has."""
    model, coder = make_pipeline(task, recipe, plan).model, coded_rows(task)[0]
    has_text = bool(coder.vocabularies)
    if (
        recipe.tune
        or recipe.weight_column
        or recipe.calibration != "none"
        or recipe.grow
        or task.odds_factor != 1
        or task.labels.has_rest
        or coder.settings.hidden_gaps
        or recipe.sampler in ("instance_hardness", "neighbourhood_cleaning")  # They need labels to be numbers.
        or list(task.classes) != sorted(task.classes)
        or not type(model).__module__.startswith(("sklearn.", "imblearn."))
        or not (hasattr(model, "predict_proba") or len(task.classes) == 2)
        or any(task.frame[name].dtype.kind != "O" for name in coder.levels)
        or (has_text and (task.choices.lemmatise or not get_tags(model).input_tags.sparse))
        or not all(map(is_count_vectorizers, coder.vocabularies.values()))
        # Most pairs of texts are equally far apart, so rounding alone would pick the neighbours.
        or (has_text and (recipe.model == "knn" or recipe.sampler not in ("none", "random_over", "random_under")))
    ):
        return None
    # Any run with this sampling shows what its samplers were, and the dummy's costs least.
    sampling_alone = replace(recipe, model="dummy", model_options={}, weights=None)
    folds = (finished_run(task, recipe, plan) or evaluate(task, sampling_alone, plan)).folds
    samplers, weighting = _samplers(writer, task, folds), _weighting(task, recipe, model, folds)
    if samplers is None or weighting is None:
        return None
    steps = folds[0].steps
    by_codes = any(isinstance(step.sampler, SMOTENC | SMOTEN) for step in steps)
    if by_codes and any(len(levels) >= MOST_LEVELS for levels in coder.levels.values()):
        return None
    if not by_codes and (coder.levels or coder.flags) and any(step.made_rows for step in steps):
        return None  # Synthetic rows need moving to real levels.

    if by_codes and coder.levels:
        plain = len(coder.numbers) + len(coder.flags) + len(DATE_PARTS) * len(coder.dates)
        parts = [("passthrough", Code(f"slice(0, {plain})"))] * bool(plain)
        one_hot = (OneHotEncoder(handle_unknown="ignore"), Code(f"slice({plain}, None)"))
        samplers.insert(1, writer.call(make_column_transformer, *parts, one_hot, sparse_threshold=0))
    lines, prepare = _preprocessing(writer, task, by_codes)
    pipeline = writer.call(make_imblearn_pipeline, prepare, *samplers, writer.value(model, **weighting))
    return f"{lines}\npipeline = {pipeline}"


def _samplers(writer: SourceWriter, task: Task, folds: tuple[Fold, ...]) -> list[Code] | None:
    """The samplers, if they are the same in every fold once their counts are written as a ratio."""
    forms = set()
    for fold in folds:
        written = []
        for step in fold.steps:
            entry, ratio = step.sampling.entry, step.sampling.ratio
            if step.sampler is None or step.spared_lone_class or entry.action == "own":
                return None
            by_counts = entry.action in ("grows", "cuts")
            if by_counts and len(task.classes) > 2 and (ratio != 1 or task.counts.min() < 30):  # Some are spared.
                return None
            if isinstance(step.sampler.sampling_strategy, list):
                return None
            amount = {"sampling_strategy": "auto" if ratio == 1 else ratio} if by_counts else {}
            written.append(writer.value(step.sampler, **amount))
        forms.add(tuple(written))
    return list(forms.pop()) if len(forms) == 1 else None


def _weighting(task: Task, recipe: Recipe, model: Any, folds: tuple[Fold, ...]) -> dict[str, Any] | None:
    """The recipe's weights as the model's own `class_weight`."""
    each = [class_weights(recipe.weights, task.labels, fold.balance.after) for fold in folds]
    weighted = {bool((weights != 1).any()) for weights in each}
    if isinstance(own := getattr(model, "class_weight", None), dict):
        return None
    if weighted == {False}:
        return {}
    if len(weighted) > 1 or own or recipe.model not in ("logistic", "tree", "forest", "boosting", "svm"):
        return None
    keys = range(len(task.classes)) if recipe.model == "boosting" else task.classes  # It reads them as positions.
    return {"class_weight": "balanced" if recipe.weights == "balanced" else dict(zip(keys, each[0], strict=True))}


def _preprocessing(writer: SourceWriter, task: Task, by_codes: bool) -> tuple[str, Code]:
    """The lines that name the columns, and the transformer."""
    coder, choices = coded_rows(task)[0], task.choices
    fill = {"strategy": choices.fill} | ({"fill_value": choices.fill_value} if choices.fill == "constant" else {})
    gaps = {"keep_empty_features": True} if coded_rows(task)[1].gaps.any() else {}
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1) if by_codes else one_hot
    steps = {
        "numbers": (coder.numbers, SimpleImputer(**fill, **gaps), StandardScaler()),
        "dates": (
            coder.dates,
            FunctionTransformer(Code("date_parts")),
            SimpleImputer(**fill, **gaps),
            StandardScaler(),
        ),
        "flags": (coder.flags, SimpleImputer(strategy="most_frequent", **gaps), StandardScaler()),
        "categories": (list(coder.levels), SimpleImputer(strategy="constant", fill_value=MISSING), encoder),
    }
    lines, parts = [DATE_FUNCTION] * bool(coder.dates), list[tuple[Any, Any]]()
    for group, (names, *transformers) in steps.items():
        if names:
            lines.append(f"{group} = {writer.value(names)}")
            parts.append((writer.call(make_imblearn_pipeline, *transformers), Code(group)))
    if any(task.frame[name].dtype == bool for name in coder.flags):
        lines.append("X[flags] = X[flags].astype(float)")
    for name in coder.vocabularies:
        lines += [f'X[{name!r}] = X[{name!r}].fillna("")'] * task.frame[name].hasnans
        parts.append((TfidfVectorizer(stop_words="english" if choices.stop_words else None), name))
    transformer = writer.call(make_column_transformer, *parts, sparse_threshold=int(bool(coder.vocabularies)))
    return "\n".join(lines), transformer
