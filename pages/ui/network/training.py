"""The Network page's pieces: training in view, and the grid search."""

from collections.abc import Sequence
from itertools import count

import pandas as pd
import streamlit as st

from imbcore import Recipe, Task, Validation
from imbcore.evaluation.network_training import NetworkGrid, Training, grid_search, train_in_view
from imbcore.figures import network
from imbcore.metrics import METRICS
from imbcore.summaries.networks import describe_grid, describe_training
from imbcore.techniques.network.estimator import OPTIMISERS
from pages.ui import jobs, journal
from pages.ui.charts import chart, place
from pages.ui.text import plain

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
    places, frames = {"sentence": st.container()}, count()
    st.html(network.legend(kept))
    for name, column in zip(curves, st.columns(len(curves)), strict=True):
        with column:
            st.markdown(f"**{network.CURVES[name]}**")
            places[name] = place(f"training-{name}")

    def draw(training: Training, frame: object = None) -> None:
        places["sentence"] = places["sentence"].info(plain(describe_training(training)), icon=":material/insights:")
        for name in curves:
            figure, about = network.history(training, name, kept), f"{network.CURVES[name]} by epoch"
            places[name] = chart(figure, about, f"{name} {frame}", places[name])

    key = (task.token, recipe, plan)
    training = jobs.follow(
        "Training", key, lambda: train_in_view(task, recipe, plan), lambda it: draw(it, next(frames))
    )
    draw(training)
    return training


def search(task: Task, recipe: Recipe, plan: Validation) -> None:
    default = NetworkGrid()
    with st.container(horizontal=True):
        sizes = st.multiselect(
            "Batch sizes", [6, 10, 15, 16, 25, 32, 64, 128], default.batch_sizes, help="Smaller batches are slower."
        )
        epochs = st.multiselect(
            "Epoch counts",
            [10, 20, 40, 80, 100, 200, 300, 400, 500],
            default.epochs,
            help="The shorter counts are read off the longest run, so they are free.",
        )
        optimisers = st.multiselect(
            "Optimisers", OPTIMISERS, default.optimisers, help="Each at the learning rate in the sidebar."
        )
    grid = NetworkGrid(tuple(sorted(sizes)), tuple(sorted(epochs)), tuple(optimisers))
    job = (task.token, recipe, grid, plan)
    if st.session_state.get("grid") != job:
        st.button(
            "Search",
            type="primary",
            on_click=st.session_state.update,
            kwargs={"grid": job},
            disabled=not (sizes and epochs and optimisers),
            help=plain(f"Scores each setting on {plan.description}."),
        )
        return
    jobs.ask_first(task, grid.recipes(recipe), plan)
    journal.of(task).note(task, grid.recipes(recipe))
    metric = st.segmented_control(
        "Show",
        GRID_METRICS,
        default="roc_auc",
        required=True,
        format_func=lambda it: METRICS[it].label,
        help="The mean over the folds.",
    )
    sentence, picture, frames = st.container(), place("grid"), count()

    def draw(table: pd.DataFrame) -> None:
        nonlocal sentence, picture
        sentence = sentence.markdown(plain(describe_grid(table, metric)))
        picture = chart(network.heat_map(table, metric), "NetworkGrid search heat map", f"grid {next(frames)}", picture)

    draw(jobs.follow("Searching the grid", job, lambda: grid_search(task, recipe, grid, plan), draw))
