"""The Compare page's pieces: choosing recipes, the table, and the views behind the tabs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from imbcore import MODELS, SAMPLERS, Goal, Recipe, Task, Validation, learning_curve, sweep
from imbcore.evaluation import sweeps
from imbcore.evaluation.comparison import BESIDE, Comparison, compare_stepwise
from imbcore.evaluation.cross_validation import finished_run
from imbcore.evaluation.search import search_stepwise
from imbcore.evaluation.study import STUDIES, WEIGHTINGS
from imbcore.figures import compared, curves
from imbcore.figures.style import FAMILY_COLOURS
from imbcore.metrics import MACRO, METRICS, OVER_ALL_THRESHOLDS
from imbcore.summaries.comparisons import describe_gains, describe_learning, describe_sweep
from imbcore.summaries.decisions import describe_goal
from imbcore.techniques.goals import COMPARABLE, GOAL_OPTIONS
from imbcore.techniques.resampling import TUNABLE
from pages.ui import controls, jobs, state, widgets
from pages.ui.charts import chart
from pages.ui.result_table import numbers, result_table
from pages.ui.text import aside, plain, say
from pages.ui.widgets import bound, control

CUSTOM = "Your own"


def chooser(task: Task) -> None:
    view = state.view()
    preset = next((name for name, study in STUDIES.items() if study == replace(view.study, added=())), CUSTOM)
    about = "The Lab's recipe, each model's baseline and the majority guess are always included. "
    about += "Choosing your own recipes leaves the model search out."
    bound(
        st.selectbox,
        "Recipes",
        "preset",
        preset,
        lambda new: state.update({"study": replace(STUDIES.get(new, view.study), added=view.study.added)}),
        options=list(dict.fromkeys([*STUDIES, preset])),
        help=about,
    )
    control(
        st.multiselect,
        "Models",
        "study.models",
        options=list(MODELS),
        format_func=lambda it: MODELS[it].label,
        help="Every technique is tried on each of these, with its default options.",
        wrap=True,
        select_all=False,
    )
    aim, hidden = state.judged_by(task).aim, ("f1",) if len(task.classes) > 2 else MACRO
    metrics = {name: METRICS[name].label for name in COMPARABLE if name not in hidden or name == aim}
    widgets.menu("Judge by", "goal.aim", aim, metrics, METRICS[aim].meaning)
    if view.goal.metric.aim != view.goal.aim:
        aside(f"Your goal on the Decide page is {describe_goal(view.goal)}, which is no single metric.")
    if aim == "f_beta":
        controls.fields("goal", GOAL_OPTIONS, "beta")
    if aim == "cost":
        controls.costs(task)
    if view.study.added:
        st.button("Remove the added recipes", on_click=state.update, args=({"study.added": ()},))
    with st.expander("Choose your own", expanded=preset == CUSTOM):
        control(
            st.multiselect,
            "Samplers",
            "study.samplers",
            options=list(SAMPLERS)[1:],
            format_func=lambda it: SAMPLERS[it].label,
            help="Each at ratio 1.",
        )
        control(
            st.multiselect,
            "Weights",
            "study.weights",
            options=list(WEIGHTINGS)[1:],
            help="Balanced, the positive class's weight, or tuned inside each fold.",
        )
        control(
            st.toggle, "Weights with samplers too", "study.crossed", help="Try every weighting on top of every sampler."
        )
        control(
            st.toggle, "Tuned ratios too", "study.tuned", help="Also choose each sampler's ratio by three inner folds."
        )


def _take(comparison: Comparison, recipe: Recipe, page: str) -> None:
    outcome = comparison.scored.get(recipe) if page == "lab" else None
    state.update({"recipe": recipe, "threshold": outcome and outcome.means["threshold"], "threshold_from": "compare"})
    state.get().next_page = page


def onwards(comparison: Comparison) -> None:
    if (recipes := list(comparison.learners)) and comparison.recommended:
        names = dict(zip(recipes, compared.short_names(recipes), strict=True))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            start, about = recipes.index(comparison.recommended), "At first, the recommended recipe."
            recipe = st.selectbox("Continue with", recipes, start, names.__getitem__, width=340, help=about)
            st.button("Open it in the Lab", on_click=_take, args=(comparison, recipe, "lab"))
            st.button("Decide on its threshold", type="primary", on_click=_take, args=(comparison, recipe, "decide"))


def judged(
    task: Task, recipes: list[Recipe], plan: Validation, goal: Goal, at_default: bool, search: bool = False
) -> Comparison:
    """The conclusion and the table, which fill in as the recipes finish. With `search`, they join the model search."""
    verdict, gains, rows = st.container(), st.container(key="slot-gains"), st.container()

    def steps() -> Iterator[Comparison]:
        return search_stepwise(task, plan, goal, recipes) if search else compare_stepwise(task, recipes, plan, goal)

    def draw(so_far: Comparison) -> None:
        nonlocal verdict, rows
        box, icon = (verdict.success, "gavel") if so_far.is_complete else (verdict.info, "hourglass")
        verdict = box(plain(so_far.conclusion), icon=f":material/{icon}:")
        rows = rows.html(table(so_far, at_default))

    job = (task.token, *recipes, plan, goal, search)
    comparison = jobs.follow("Comparing", job, steps, draw)
    draw(comparison)
    if comparison.is_complete and len({it.baseline for it in comparison.learners}) > 1 and comparison.gains:
        picture, words = gains.columns([3, 2], vertical_alignment="center")
        with picture:
            chart(compared.gains(comparison), "The gains from the threshold, the technique and the model")
        with words:
            aside(describe_gains(comparison))
    with st.container(key="slot-failures"):
        for row in comparison.table.query("verdict == 'failed'").itertuples():
            aside(f"{row.recipe} failed: {row.reason}")
    return comparison


def table(comparison: Comparison, at_default: bool, beside: Sequence[str] = ("threshold", *BESIDE)) -> str:
    """HTML. `at_default` shows the side metrics at 0.5."""
    rows, metric = comparison.table, METRICS[comparison.goal.aim]
    columns = {
        "At 0.5": (numbers(rows["default"]), f"{metric.label} at threshold 0.5."),
        "Tuned": (numbers(rows["tuned"]), f"{metric.label} at a threshold chosen on the other folds."),
    }
    if comparison.goal.aim in OVER_ALL_THRESHOLDS:
        columns = {metric.label: (numbers(rows["tuned"]), "No threshold changes it. Thresholds are tuned for F1.")}
    columns["Verdict"] = rows["verdict"], "Against the same model's baseline, with both thresholds tuned."
    for name in beside:
        if name == "threshold":
            columns["Threshold"] = numbers(rows[name], ".3g"), "The median of the folds' tuned thresholds."
        else:
            values = numbers(rows[name + "_default" * at_default], ".1%")
            columns[METRICS[name].label + " at 0.5" * at_default] = values, METRICS[name].meaning
    cells = pd.DataFrame(
        {"Recipe": compared.short_names(comparison.finished)} | {n: it[0] for n, it in columns.items()}
    )
    best = comparison.recommended if comparison.is_complete and comparison.beats_guessing else None
    hints = {name: hint for name, (_, hint) in columns.items()}
    return result_table(cells, "The recipes' results", hints, comparison.finished.index(best) if best else None)


def overlaid_curves(comparison: Comparison) -> None:
    recipes = list(comparison.learners)
    names = dict(zip(recipes, compared.short_names(recipes), strict=True))
    picked = st.multiselect(
        "Recipes to draw", recipes, recipes[:4], format_func=names.__getitem__, help="Pooled over the first repeat."
    )
    if each := compared.overlaid(comparison, picked):
        say("Curves that lie on top of each other rank the rows alike: those recipes differ only in where 0.5 falls.")
        for column, draw, about in zip(
            st.columns(2), (curves.roc, curves.precision_recall), ("ROC curves", "Precision-recall curves"), strict=True
        ):
            with column:
                chart(draw(each).update_layout(height=420), about)


def tuning(task: Task, recipe: Recipe, plan: Validation) -> None:
    sampler, judged = SAMPLERS[recipe.sampler], state.judged_by(task)
    settings = ["ratio"] * sampler.takes_ratio + ["grow"] * sampler.takes_factor + ["weights"]
    about = "Sweeps the Lab's recipe. For the ratio or the growth factor, pick a sampler there."
    setting = st.segmented_control(
        "Setting to sweep",
        settings,
        default=settings[0],
        required=True,
        format_func=lambda it: TUNABLE[it].capitalize(),
        help=about,
    )
    assert setting is not None
    sweep_and_read(task, recipe, setting, plan, judged)
    state.record_tried(
        task, [it for it in sweeps.sweep_recipes(task, recipe, setting).values() if finished_run(task, it, plan)]
    )
    tuned, added = replace(recipe, tune=setting, tune_for=judged), state.view().study.added
    st.button(
        plain(f"Add to the table: {tuned.technique}"),
        on_click=state.update,
        args=({"study.added": tuple(dict.fromkeys([*added, tuned]))},),
        disabled=tuned in added,
        help="Chooses the value by three inner folds, and scores it on the outer ones.",
    )


def sweep_and_read(task: Task, recipe: Recipe, setting: str, plan: Validation, judged: Goal) -> None:
    jobs.ask_first(task, list(sweeps.sweep_recipes(task, recipe, setting).values()), plan)
    points = jobs.result("Sweeping", sweep, task, recipe, setting, plan, judged)
    say(describe_sweep(points, setting, judged))
    colour = FAMILY_COLOURS[SAMPLERS[recipe.sampler].family]
    chart(
        compared.banded(points, TUNABLE[setting].capitalize(), judged.aim, colour, ["default", "tuned"]),
        "The metric against the setting",
    )
    _failures(points)


def more_data(task: Task, recipe: Recipe, plan: Validation, judged: Goal) -> None:
    jobs.ask_first(task, [recipe] * 2, plan)
    points = jobs.result("Drawing the learning curve", learning_curve, task, recipe, plan, judged)
    say(f"{recipe.label}. {describe_learning(points, judged)}")
    chart(compared.learning(points, recipe, judged.aim), "Learning curve")
    _failures(points)


def _failures(points: pd.DataFrame) -> None:
    for point in points.dropna(subset="reason").itertuples():
        aside(f"No result at {point.value:g}: {point.reason}")
