"""The Network page's pieces: training in view, and the grid search."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from imbcore import Recipe, Task, Validation
from imbcore.evaluation.network_training import Trainer, Training, grid_cell, grid_search
from imbcore.figures import network
from imbcore.metrics import METRICS
from imbcore.summaries.networks import describe_grid, describe_training
from imbcore.techniques.network.estimator import OPTIMISERS, Network
from pages.ui import jobs, state, widgets
from pages.ui.charts import GrowingChart
from pages.ui.text import aside, plain

GRID_METRICS = ("roc_auc", "average_precision", "brier", "accuracy")


def watch(
    task: Task,
    recipe: Recipe,
    plan: Validation,
    kept: Sequence[Training] = (),
    curves: Sequence[str] = tuple(network.CURVES),
) -> Training:
    """Train the network, with its curves growing as it goes."""
    jobs.ask_first(task, [recipe], Validation(kind="split"))
    sentence, charts = st.container(), {}
    st.html(network.legend(kept))
    for name, column in zip(curves, st.columns(len(curves)), strict=True):
        with column:
            st.markdown(f"**{network.CURVES[name]}**")
            charts[name] = GrowingChart(f"{network.CURVES[name]} by epoch")

    def draw(training: Training) -> None:
        nonlocal sentence
        sentence = sentence.info(plain(describe_training(training)), icon=":material/insights:")
        for name, chart in charts.items():
            chart.draw(network.history(training, name, kept))

    space = state.get().workspace
    if not (trainer := space.trainer) or (trainer.task, trainer.recipe, trainer.plan) != (task, recipe, plan.once):
        trainer = space.trainer = Trainer(task, recipe, plan)
    training = jobs.follow("Training", (task.token, recipe, plan), trainer.run, draw)
    draw(training)
    return training


def _grid_controls() -> None:
    offered: dict[str, tuple[str, tuple[Any, ...], str]] = {
        "batch_sizes": ("Batch sizes", (6, 10, 15, 16, 25, 32, 64, 128), "Smaller batches are slower."),
        "epochs": (
            "Epoch counts",
            (10, 20, 40, 80, 100, 200, 300, 400, 500),
            "Shorter counts are read off the longest run.",
        ),
        "optimisers": ("Optimisers", OPTIMISERS, "Each at the learning rate in the sidebar."),
    }
    for column, (name, (label, values, about)) in zip(st.columns(3), offered.items(), strict=True):
        with column:
            options = sorted({*values, *getattr(state.view().grid, name)})
            widgets.control(st.multiselect, label, f"grid.{name}", options=options, help=about, wrap=True)


def _open_in_lab(recipe: Recipe, plan: Validation) -> None:
    state.update({"recipe": recipe, "plan": plan, "threshold": None})
    state.get().next_page = "lab"


def search(task: Task, recipe: Recipe, plan: Validation) -> None:
    """The last search stays on screen, with its own settings, until the next is started."""
    _grid_controls()
    space, view = state.get().workspace, state.view()
    asked = (view.source, recipe, view.grid, plan)
    if space.searched != asked:
        about = plain(f"Scores each setting on {plan.description}.")
        is_empty = not all(vars(view.grid).values())
        st.button(
            "Search", type="primary", on_click=setattr, args=(space, "searched", asked), disabled=is_empty, help=about
        )
    if space.searched is None or space.searched[0] != view.source:
        return
    _, recipe, grid, plan = job = space.searched
    jobs.ask_first(task, grid.recipes(recipe), plan)
    base = grid_cell(recipe, Network.batch_size, Network.optimiser, Network.epochs)
    aside(
        f"For {base.label}, on {plan.description}. The grid sets the epochs, so early stopping, tuning and "
        "calibration are off."
    )
    metric = st.segmented_control(
        "Show",
        GRID_METRICS,
        default="roc_auc",
        required=True,
        format_func=lambda it: METRICS[it].label,
        help="The mean over the folds.",
    )
    sentence, picture = st.container(), GrowingChart("The grid search's heat map")

    def draw(table: pd.DataFrame) -> None:
        nonlocal sentence
        sentence = sentence.markdown(plain(describe_grid(table, metric)))
        picture.draw(network.heat_map(table, metric))

    draw(
        table := jobs.follow(
            "Searching the grid", (task.token, *job), lambda: grid_search(task, recipe, grid, plan), draw
        )
    )
    ranked = table.sort_values(metric, ascending=METRICS[metric].sign < 0, kind="stable")
    cells = {
        f"{it.optimiser}, batch {it.batch_size}, {it.epochs} epochs": grid_cell(
            recipe, it.batch_size, it.optimiser, it.epochs
        )
        for it in ranked.itertuples()
    }
    state.record_tried(task, cells.values())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Cell", list(cells), width=320, help="From the best to the worst.")
        st.button("Open it in the Lab", on_click=_open_in_lab, args=(cells[name], plan))
