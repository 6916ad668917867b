"""A view as query parameters, and back. Users store these links, so a name here never changes its meaning."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any
from urllib.parse import parse_qsl, urlencode

from imbcore import MODELS, SAMPLERS, ImbcoreError
from imbcore.data.examples import examples
from imbcore.data.task import Choices
from imbcore.techniques.goals import AIMS, COMPARABLE, Goal
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.registry import Entry
from imbcore.values import Frozen
from pages.ui.view import OPENING, UPLOAD, Source, View

LONGEST_VALUE = 200_000


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _switch(text: str) -> bool:
    return {"1": True, "true": True, "0": False, "false": False}[text.lower()]


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, text.split(","))))


def _mapping(text: str) -> Frozen[str, Any]:
    found = json.loads(text)
    if not isinstance(found, dict) or any(isinstance(value, dict | list) for value in found.values()):
        raise ValueError(text)
    return Frozen(found)


def _weights(text: str) -> Any:
    if text in ("none", "balanced"):
        return None if text == "none" else text
    return _mapping(text) if text.startswith("{") else _number(text)


def _example(text: str) -> str:
    return text if text == UPLOAD else examples()[text].id


def _counts(text: str) -> tuple[int, ...]:
    return tuple(map(int, _names(text)))


def _inner(text: str) -> View:
    """A link within a link, as for each of several recipes."""
    params = dict(parse_qsl(text, keep_blank_values=True))
    view, refused = decode({"example": "fraud", **params})
    if refused or params.keys() & {"added", "final_task"}:
        raise ValueError(text)
    return view


def _as_inner(view: View) -> str:
    return urlencode({name: it for name, it in encode(view).items() if name != "example"})


def _recipes(text: str) -> tuple[Recipe, ...]:
    return tuple(_inner(part).recipe for part in text.split("|")[:50])


def _setting(text: str, default: object) -> Any:
    return _switch(text) if isinstance(default, bool) else text if isinstance(default, str) else _number(text)


# The link's name: (where it lives in the view, how its text is read). A value may depend on earlier ones.
FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "example": ("source.example", _example),
    "shape": ("source.shape.shape", str),
    "rows": ("source.shape.rows", int),
    "prevalence": ("source.shape.prevalence", _number),
    "overlap": ("source.shape.overlap", _number),
    "label_noise": ("source.shape.label_noise", _number),
    "target": ("source.choices.target", str),
    "positive": ("source.choices.positive", str),
    "kinds": ("source.choices.kinds", _mapping),
    "one_vs_rest": ("source.choices.one_vs_rest", _switch),
    "copies_together": ("source.choices.copies_together", _switch),
    "keep_conflicts": ("source.choices.keep_conflicts", _switch),
    "fill": ("source.choices.fill", str),
    "fill_value": ("source.choices.fill_value", _number),
    "stop_words": ("source.choices.stop_words", _switch),
    "lemmatise": ("source.choices.lemmatise", _switch),
    "relabel": ("source.choices.relabel", _mapping),
    "population_prevalence": ("source.choices.population_prevalence", _number),
    "final": ("source.final_share", _number),
    "final_column": ("source.final_plan.column", str),
    "final_validation": ("source.final_plan.kind", str),
    "final_seed": ("source.final_plan.seed", int),
    "final_task": ("source.final_choices", lambda text: _inner(text).source.choices),
    "final_file": ("source.final_file", _switch),
    "separator": ("source.options.separator", str),
    "decimal": ("source.options.decimal", str),
    "header_row": ("source.options.header_row", int),
    "encoding": ("source.options.encoding", str),
    "sheet": ("source.options.sheet", str),
    "day_first": ("source.options.day_first", _switch),
    "sample": ("source.sample", int),
    "sampler": ("recipe.sampler", str),
    "grow": ("recipe.grow", _number),
    "ratio": ("recipe.ratio", _number),
    "weights": ("recipe.weights", _weights),
    "weight_column": ("recipe.weight_column", str),
    "model": ("recipe.model", str),
    "calibration": ("recipe.calibration", str),
    "tune": ("recipe.tune", str),
    "tune_for": ("recipe.tune_for", str),
    "score_column": ("recipe.score_column", str),
    "column": ("plan.column", str),
    "validation": ("plan.kind", str),
    "folds": ("plan.folds", int),
    "repeats": ("plan.repeats", int),
    "seed": ("plan.seed", int),
    "test_share": ("plan.test_share", _number),
    "threshold": ("threshold", _number),
    "threshold_from": ("threshold_from", str),
    "twin": ("twin", _switch),
    "metric": ("goal.aim", lambda text: COMPARABLE[COMPARABLE.index(text)]),
    "samplers": ("study.samplers", _names),
    "weightings": ("study.weights", _names),
    "models": ("study.models", _names),
    "crossed": ("study.crossed", _switch),
    "tuned": ("study.tuned", _switch),
    "added": ("study.added", _recipes),
    "goal": ("goal.aim", lambda text: AIMS[text] and text),
    "floor": ("goal.floor", _number),
    "k": ("goal.k", int),
    "share": ("goal.share", _number),
    "beta": ("goal.beta", _number),
    "miss": ("goal.miss", _number),
    "alarm": ("goal.alarm", _number),
    "miss_column": ("goal.miss_column", str),
    "alarm_column": ("goal.alarm_column", str),
    "batch_sizes": ("grid.batch_sizes", _counts),
    "epoch_counts": ("grid.epochs", _counts),
    "optimisers": ("grid.optimisers", _names),
    "x": ("x", str),
    "y": ("y", str),
    "large": ("large", _switch),
    "lesson": ("lesson", str),
    "step": ("step", int),
}
# These name columns or classes, and an upload's names do not belong in an address.
NAMES = {"target", "positive", "kinds", "relabel", "validation", "final_validation", "final_task", "sheet", "x", "y"}
NAMES |= {"added", *(name for name in FIELDS if name.endswith("column"))}


def changed(value: Any, changes: Mapping[str, Any]) -> Any:
    """A copy of nested frozen dataclasses with new values at dotted paths, all made at once."""
    own = {path: new for path, new in changes.items() if "." not in path}
    for name in {path.partition(".")[0] for path in changes.keys() - own.keys()}:
        inner = {path.partition(".")[2]: new for path, new in changes.items() if path.startswith(f"{name}.")}
        own[name] = changed(own.get(name, getattr(value, name)), inner)
    return replace(value, **own)


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return json.dumps({str(key): it for key, it in value.items()}, ensure_ascii=False, separators=(",", ":"))
    if isinstance(value, Goal):
        return value.aim
    if isinstance(value, Recipe):
        return _as_inner(View(recipe=value))
    if isinstance(value, Choices):
        return _as_inner(View(Source(choices=value))) or "fill=median"
    if isinstance(value, tuple):
        return ("|" if value and isinstance(value[0], Recipe) else ",").join(map(_text, value))
    if isinstance(value, bool):
        return str(int(value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def encode(view: View, with_names: bool = False) -> dict[str, str]:
    """Only what differs from the defaults, and always the example. An upload's names are left out unless asked for."""
    default, hides = View(), view.source.example == UPLOAD and not with_names
    params = {"example": view.source.example}
    unwanted = {"metric": view.goal.aim not in COMPARABLE, "goal": view.goal.aim not in AIMS}
    unwanted["threshold_from"] = view.threshold is None
    for name, (path, _) in FIELDS.items():
        value = attrgetter(path)(view)
        is_hidden = hides and ((name in NAMES and value != "split") or isinstance(value, Mapping))
        is_default = value == attrgetter(path)(default) and not (name == "validation" and view.plan_chosen)
        if not (is_default or is_hidden or unwanted.get(name)):
            params[name] = str(value) if name == "positive" else _text(value)
    for owner in ("sampler", "model"):
        params |= {f"{owner}.{name}": _text(it) for name, it in getattr(view.recipe, f"{owner}_options").items()}
    return params


def with_names_of(named: View, other: View) -> View:
    """`other`, with what an upload's address leaves out taken from `named`."""
    paths = {FIELDS[name][0] for name in NAMES} | {"source.final_rows", "source.example", "plan_chosen"}
    paths -= {"plan.kind"} if "split" in (named.plan.kind, other.plan.kind) and not named.plan.column else set()
    paths |= {"recipe.weights"} if isinstance(named.recipe.weights, Mapping) else set()
    return changed(other, {path: attrgetter(path)(named) for path in paths})


def decode(params: Mapping[str, str], page: str = "lab") -> tuple[View, list[str]]:
    """The view, and the names of the parameters that were unusable and fell back to their defaults."""
    if not params.keys() & FIELDS.keys():
        return OPENING, []
    # A view has one goal, but a link may name one for Compare and another for Decide. Its page decides.
    own, other, served = ("metric", "goal", COMPARABLE) if page == "compare" else ("goal", "metric", tuple(AIMS))
    if own in params or (page in ("compare", "decide") and params.get(other) in served):
        params = {name: text for name, text in params.items() if name != other}
    accepted: dict[str, Any] = {}
    refused = []
    options = [name for name in params if name.startswith(("sampler.", "model."))]
    for name in [*(name for name in FIELDS if name in params), *options]:
        try:
            proposed = accepted | _read(name, params[name], accepted)
            changed(View(), proposed)
            accepted = proposed
        except (ImbcoreError, ValueError, KeyError, OverflowError, RecursionError):
            refused.append(name)
    return changed(View(), accepted | {"plan_chosen": "plan.kind" in accepted}), refused


def _read(name: str, text: str, accepted: Mapping[str, Any]) -> dict[str, Any]:
    if len(text) > LONGEST_VALUE:
        raise ValueError(name)
    if name in FIELDS:
        path, read = FIELDS[name]
        return {path: read(text)}
    owner, _, option = name.partition(".")
    recipe, path = changed(View(), accepted).recipe, f"recipe.{owner}_options"
    entry = SAMPLERS[recipe.sampler] if owner == "sampler" else MODELS[recipe.model]
    # Python may give a model any value that its library takes. A link is held to the controls' limits.
    value = Entry.check(entry, option, _setting(text, entry.settings({})[option]))
    return {path: accepted.get(path, {}) | {option: value}}
