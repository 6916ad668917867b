"""The recipe's controls, which several pages share. All of them derive from the registries."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any

import streamlit as st

from imbcore import MODELS, SAMPLERS, Run, Task
from imbcore.cache import results
from imbcore.data.generated import SHAPES
from imbcore.evaluation.search import search_stepwise
from imbcore.figures.classes import training_bars
from imbcore.options import Option
from imbcore.summaries.runs import effective_ratio
from imbcore.techniques.calibration import CALIBRATIONS
from imbcore.techniques.goals import GOAL_OPTIONS
from imbcore.techniques.model_entry import Model
from imbcore.techniques.own_scores import likely_score_columns
from imbcore.techniques.recipe import why_not
from imbcore.techniques.registry import Entry
from imbcore.techniques.resampling import LIMITS
from imbcore.techniques.weights import holds_amounts
from imbcore.values import Frozen
from pages.ui import jobs, state, tables, widgets
from pages.ui.state import update
from pages.ui.text import aside, plain
from pages.ui.widgets import bound, control

Amount = Callable[[str, str, Iterable[float], str], None]  # draws the control for a weight or a ratio
SEARCH = "search"  # in the Model menu, beside the models
RATIOS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1.0)
FACTORS = (1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0, 20.0, 30.0, 50.0)
WEIGHTS = (0.5, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 100.0, 200.0, 500.0, 1000.0)
GENERATOR = {
    "rows": ("Rows", (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000), "How many points."),
    "prevalence": ("Prevalence", (0.005, 0.01, 0.02, 0.05, 0.08, 0.1, 0.2, 0.3, 0.5), "The minority class's share."),
    "overlap": ("Overlap", [n / 20 for n in range(21)], "How far the classes blur into each other."),
    "label_noise": (
        "Label noise",
        [n / 20 for n in range(11)],
        "The share of minority labels swapped with majority ones.",
    ),
}


def number_slider(label: str, path: str, steps: Iterable[float], about: str) -> None:
    """A slider over round values, and the current one too, which a link may have set to anything."""
    options = sorted({*steps, attrgetter(path)(state.view())})
    control(st.select_slider, label, path, options=options, format_func="{:g}".format, help=about)


def number_box(label: str, path: str, steps: Iterable[float], about: str) -> None:
    """For typing any value, beside a live slider."""
    low, high = LIMITS[path.removeprefix("recipe.")]
    control(
        st.number_input,
        label,
        path,
        min_value=float(low),
        max_value=float(high),
        step=0.05 if high <= 1 else 1.0,
        format="%g",
        help=about,
    )


def option_widget(option: Option, key: str, value: Any, on_change: Callable[[Any], None]) -> None:
    show = partial(bound, label=option.label, key=key, value=value, on_change=on_change, help=option.help)
    if option.choices:
        show(st.selectbox, options=option.choices, format_func=lambda it: str(it).replace("_", " "))
    elif isinstance(option.default, bool):
        show(st.toggle)
    elif isinstance(option.default, str):
        show(st.text_input)
    else:
        kind, form = (float, "%.10g") if isinstance(option.default, float) else (int, "%d")
        step = 1 if kind is int or option.default >= 1 else option.default / 2 or 0.001 + 0.049 * (option.high < 1)
        step = min(step, 0.05) if kind is float and option.high <= 1 else step
        show(st.number_input, min_value=kind(option.low), max_value=kind(option.high), step=kind(step), format=form)


def fields(owner: str, options: Iterable[Option], *names: str) -> None:
    """Widgets for those fields of one of the view's parts, such as "plan"."""
    for option in options:
        if option.id in names:
            path = f"{owner}.{option.id}"
            value = getattr(getattr(state.view(), owner), option.id)
            option_widget(option, path, value, partial(lambda path, new: update({path: new}), path))


def options(entry: Entry, changed: Mapping[str, Any], on_change: Callable[[dict[str, Any]], None], *names: str) -> None:
    """Widgets for a technique's options, or only for those named."""
    for option in entry.options:
        if option.id in names or not names:
            edit = partial(lambda name, new: on_change({**changed, name: new}), option.id)
            option_widget(option, f"{entry.id}.{option.id}", changed.get(option.id, option.default), edit)


def _menu(label: str, name: str, registry: Mapping[str, Any], task: Task, on_change: Callable[[str], None]) -> None:
    def named(key: str) -> str:
        entry, reason = registry[key], why_not(registry[key], task)
        group = "" if entry.family in ("None", "Standard") else f" · {entry.family.lower()}"
        return f"{entry.label} ({reason})" if reason else entry.label + group

    current, names = getattr(state.view().recipe, name), {key: named(key) for key in registry}
    names = {SEARCH: "Find the best model"} | names if name == "model" else names
    widgets.menu(label, f"recipe.{name}", current, names, registry[current].explanation, on_change)


def _take_best_model(task: Task) -> None:
    now, plan, goal = state.get(), state.view().plan, state.judged_by(task)
    with suppress(jobs.Halt):
        steps = partial(search_stepwise, task, plan, goal)
        found = jobs.follow("Searching for the best model", task.token, steps, can_resume=False)
        state.record_tried(task, found.learners)
        now.workspace.compared = (task.token, plan, goal), found
        update({"recipe": found.recommended or state.view().recipe})
    now.wants_search = False
    st.rerun()


def _choose_sampler(sampler: str) -> None:
    recipe = state.view().recipe
    keeps_factor = SAMPLERS[sampler].takes_factor and recipe.sampler != "random_both"
    changes: dict[str, Any] = {
        "sampler": sampler,
        "sampler_options": {},
        "grow": recipe.grow if keeps_factor else None,
        "tune": None,
    }
    update({f"recipe.{name}": value for name, value in changes.items()})


def sampler(task: Task, amount: Amount = number_slider) -> None:
    _menu("Resampler", "sampler", SAMPLERS, task, _choose_sampler)
    recipe = state.view().recipe
    entry = SAMPLERS[recipe.sampler]
    st.caption(entry.explanation)
    if recipe.tune:
        about = "This setting is chosen inside each training fold. Turn this off to set it yourself."
        bound(st.toggle, plain(recipe.technique), "tuned", True, lambda _: update({"recipe.tune": None}), help=about)
    if recipe.grow and recipe.tune != "grow":
        number_slider("Growth factor", "recipe.grow", FACTORS, "Times the minority class's own size.")
    if entry.takes_ratio and (not recipe.grow or entry.action == "cuts") and recipe.tune != "ratio":
        about = "Minority rows for each majority row after resampling. At 0.5 the classes are 33% and 67%."
        amount("Ratio", "recipe.ratio", RATIOS, about)


def sampler_options() -> None:
    recipe = state.view().recipe
    entry = SAMPLERS[recipe.sampler]
    if entry.takes_factor and entry.action != "cuts":
        about = "Multiply the minority class's own size, instead of aiming for a ratio."
        bound(
            st.toggle,
            "Amount as a growth factor",
            "by factor",
            bool(recipe.grow),
            lambda on: update({"recipe.grow": 2.0 if on else None}),
            help=about,
        )
    options(entry, recipe.sampler_options, lambda new: update({"recipe.sampler_options": new}))


def weights(task: Task, model: Model, amount: Amount = number_slider) -> None:
    recipe = state.view().recipe
    if not model.takes_weights and not recipe.is_weighted:
        st.caption(f"**Class weights:** {model.label} takes none.")
        return
    given = recipe.weights
    mode = "None" if given is None else "Balanced" if given == "balanced" else "Custom"
    start = {"None": None, "Balanced": "balanced", "Custom": 5.0}
    about = "How much each class's errors count in training. Balanced makes both classes count equally in all."
    named = {"options": list(start), "required": True, "width": "stretch", "wrap": False, "help": about}
    bound(
        st.segmented_control,
        "Class weights",
        "weighting",
        mode,
        lambda new: update({"recipe.weights": start[new]}),
        **named,
    )
    if isinstance(given, float):
        amount(plain(f"Weight of {task.positive_name}"), "recipe.weights", WEIGHTS, "Other classes have weight 1.")
    elif isinstance(given, Mapping):
        each = {str(label): given.get(label, given.get(str(label), 1.0)) for label in task.classes}
        for label, name in zip(each, task.class_names, strict=True):
            edit = partial(lambda label, new: update({"recipe.weights": each | {label: new}}), label)
            bound(
                st.number_input,
                plain(f"Weight of {name}"),
                f"weight {label}",
                each[label],
                edit,
                min_value=LIMITS["weights"][0],
                max_value=LIMITS["weights"][1],
                step=1.0,
                format="%g",
            )


@results
def amount_columns(task: Task) -> list[str]:
    """The columns that could give each row a weight or a cost."""
    return [name for name in task.kinds if holds_amounts(task.frame[name])]


def column_menu(label: str, path: str, task: Task, none: str, about: str) -> None:
    """A choice of one of the number columns, or of none."""
    current = attrgetter(path)(state.view()) or ""
    names = {name: name or none for name in ("", *amount_columns(task), current)}
    widgets.menu(label, path, current, names, about, lambda new: update({path: new or None}))


def weight_options(task: Task) -> None:
    recipe = state.view().recipe
    if MODELS[recipe.model].takes_weights:
        each = Frozen({str(label): 1.0 for label in task.classes})
        bound(
            st.toggle,
            "A weight for each class",
            "per class",
            isinstance(recipe.weights, Mapping),
            lambda on: update({"recipe.weights": each if on else None}),
            help="Set every class's weight yourself.",
        )
        column_menu(
            "Weight rows by",
            "recipe.weight_column",
            task,
            "No column",
            "Rows with larger values count for more in training.",
        )


def _choose_model(model: str) -> None:
    if model == SEARCH:
        state.get().wants_search = True
        return
    changes: dict[str, Any] = {"recipe.model": model, "recipe.model_options": {}}
    if state.view().recipe.is_weighted and not MODELS[model].takes_weights:
        state.notify(f"{MODELS[model].label} takes no weights, so they were set to none.")
        changes |= {"recipe.weights": None, "recipe.weight_column": None, "recipe.tune": None}
    update(changes)


def recipe(task: Task, amount: Amount = number_slider) -> None:
    """The few controls that matter most, with the rest one click away."""
    if likely_score_columns(task) or state.view().recipe.score_column:
        score_menu(task)
    if state.view().recipe.score_column:
        return
    sampler(task, amount)
    weights(task, MODELS[state.view().recipe.model], amount)
    _menu("Model", "model", MODELS, task, _choose_model)
    if state.get().wants_search:
        _take_best_model(task)
    more = st.expander("More options", key="more options", on_change="rerun")
    if more.open:
        with more:
            current = state.view().recipe
            sampler_options()
            weight_options(task)
            options(MODELS[current.model], current.model_options, lambda new: update({"recipe.model_options": new}))
            calibration()
            if not likely_score_columns(task):
                score_menu(task)


def score_menu(task: Task) -> None:
    numbers = [name for name in task.kinds if task.frame[name].dtype.kind in "iuf"]
    names = {"": "A model trained here", **{it: f"The column {it}" for it in [*likely_score_columns(task), *numbers]}}
    about = "Judge scores that were made elsewhere, with nothing trained. Any scale and either direction work."
    current = state.view().recipe.score_column or ""
    widgets.menu(
        "Scores from", "scores", current, names, about, lambda new: update({"recipe.score_column": new or None})
    )


def prevalence_in_use(task: Task) -> None:
    def take(percent: float | None) -> None:
        share = percent and float(f"{percent / 100:.10g}")
        tables.change({"source.choices.population_prevalence": share, "threshold": None})

    given, about = (
        task.choices.population_prevalence,
        "If the table holds a sample of one class. Every page and export follows it.",
    )
    named: dict[str, Any] = {"min_value": 0.0001, "max_value": 99.9, "step": 0.1, "format": "%g", "help": about}
    named |= {"value": None, "placeholder": f"{100 * task.prevalence:.3g}, as in the table"}
    bound(partial(st.number_input, **named), "Prevalence in use (%)", "in use", given and 100 * given, take)


def calibration() -> None:
    about = " ".join(f"**{label}:** {meaning}" for label, meaning in CALIBRATIONS.values())
    names = {key: label for key, (label, _) in CALIBRATIONS.items()}
    widgets.menu("Repair probabilities", "recipe.calibration", state.view().recipe.calibration, names, about)


def costs(task: Task) -> None:
    goal = state.view().goal
    for name, error in (("miss", "A miss"), ("alarm", "A false alarm")):
        column_menu(
            f"{error} costs", f"goal.{name}_column", task, "A fixed amount", "Or each row's own value in a column."
        )
        if getattr(goal, f"{name}_column") is None:
            fields("goal", GOAL_OPTIONS, name)


def generator() -> None:
    shape = state.view().source.shape
    widgets.menu("Shape", "source.shape.shape", shape.shape, SHAPES, "Where the two classes lie.")
    for name, (label, steps, about) in GENERATOR.items():
        number_slider(label, f"source.shape.{name}", steps, about)


def class_counts(task: Task, run: Run) -> None:
    st.html(training_bars(task, run))
    if run.recipe.is_weighted:
        aside(f"Effective ratio with the weights: {effective_ratio(run, run.balance.weighted)}.")
