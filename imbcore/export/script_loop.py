"""A script's fit loop, in plain scikit-learn and imbalanced-learn."""

import textwrap
from dataclasses import replace
from typing import Any

from imblearn.over_sampling import SMOTEN, SMOTENC
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from imbcore.data.task import Task
from imbcore.evaluation.fitting import coded, prepared, untrained
from imbcore.evaluation.folds import Validation
from imbcore.evaluation.runs import evaluate, finished_run
from imbcore.export.source import Code, Source
from imbcore.techniques.encoding import DATE_PARTS, MISSING, MOST_LEVELS
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.samplers import SAMPLERS
from imbcore.techniques.weights import class_weights


def plain_loop(source: Source, task: Task, recipe: Recipe, plan: Validation) -> str | None:
    """The fit loop, unless it needs a step that only imbcore has."""
    special = recipe.tune or recipe.weight_column or recipe.calibration != "none" or recipe.model == "network"
    if special or (task.choices.lemmatise and task.columns_of("text")):
        return None
    # Any run with this sampling shows what its samplers were, and the dummy's costs least.
    sampling_alone = replace(recipe, model="dummy", model_options={}, weights=None)
    each = (finished_run(task, recipe, plan) or evaluate(task, sampling_alone, plan)).folds
    (model, columns), (encoder, _) = untrained(task, recipe, each[0].split), prepared(task, each[0].split)
    steps, layout, coder = [step.sampler for step in each[0].steps], encoder.layout, encoder.coder
    by_codes = any(isinstance(step, SMOTENC | SMOTEN) for step in steps)
    forms = {tuple(Source().value(step.sampler, sampling_strategy=None) for step in result.steps) for result in each}
    if (
        len(forms) > 1
        or columns is not None
        # Made rows need moving to real levels.
        or (any(step.made_rows for step in each[0].steps) and layout.has_categories and not by_codes)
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
    body.append(f"model = {source.value(model)}")
    weights = ""
    if recipe.weights is not None:
        by_class = dict(enumerate(class_weights(recipe.weights, task, task.counts)))
        given = "balanced" if recipe.weights == "balanced" else by_class
        body.append(f"weights = {source.call(compute_sample_weight, given, Code('y_train'))}  # after resampling")
        weights = ", sample_weight=weights if (weights != 1).any() else None"
    body.append(f"model.fit(X_train, y_train{weights})")
    if hasattr(model, "predict_proba"):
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
    for number, name in enumerate(coder.vocabularies, start=1):
        lines.append(f'X[{name!r}] = X[{name!r}].astype("str").fillna("")')
        parts.append((f"text {number}", TfidfVectorizer(stop_words="english" if choices.stop_words else None), name))
    return "\n".join(lines), source.call(ColumnTransformer, parts, sparse_threshold=int(bool(coder.vocabularies)))
