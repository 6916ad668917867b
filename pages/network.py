"""How does a small neural network train on this, and what stops it overfitting?"""

from pages.ui import navigation

navigation.require_menu()


import streamlit as st

from imbcore import MODELS
from imbcore.evaluation.network_training import PRESETS
from imbcore.figures import network
from imbcore.figures.curves import Series
from imbcore.figures.panel import Panel
from imbcore.figures.style import GREY
from imbcore.summaries.runs import fold_notes
from pages.ui import controls, shell, state, widgets
from pages.ui.live_panel import live
from pages.ui.navigation import frame
from pages.ui.network import training
from pages.ui.text import aside, notes

task, view = shell.task(), state.view()
recipe = view.recipe

with frame().sidebar:

    def edit(options: dict[str, object]) -> None:
        state.update({"recipe.model_options": options})

    entry, options = MODELS["network"], recipe.model_options
    controls.options(entry, options, edit, "layers", "epochs", "batch_size")
    with st.expander("Against overfitting"):
        controls.options(entry, options, edit, "early_stopping", "patience", "monitor", "l1", "l2", "dropout")
    with st.expander("Optimiser"):
        controls.options(entry, options, edit, "optimiser", "rate", "momentum", "decay")
    with st.expander("Against imbalance", expanded=recipe != recipe.baseline):
        controls.sampler(task)
        controls.weights(task, entry)
shell.describe(task, scored_on="trained on the first fold's training rows, with a fifth of them kept for validation")

preset = next((name for name, known in PRESETS.items() if known == recipe), None)
about = "Each trains for up to 300 epochs in batches of 10, with one technique added to Plain."
widgets.bound(
    st.pills,
    "Presets",
    "network preset",
    preset,
    lambda name: state.update({"recipe": PRESETS.get(name, recipe)}),
    options=list(PRESETS),
    help=about,
)

shelf = state.get().workspace.kept_runs
kept = [run for (token, plan, *_), run in shelf.items() if (token, plan) == (task.token, view.plan)]
trained = training.watch(task, recipe, view.plan, kept)
state.record_tried(task, [recipe] * trained.is_complete)
with st.container(horizontal=True, vertical_alignment="center"):
    key = (task.token, view.plan, recipe, len(trained.history))
    st.button(
        "Kept" if key in shelf else "Keep this run",
        key="keep run",
        on_click=shelf.update,
        args=({key: trained},),
        disabled=len(kept) >= len(network.KEPT),
        help="Its validation curves stay, to compare with the next run's.",
    )
    for number, run in enumerate(kept, start=1):
        own = (task.token, view.plan, run.recipe, len(run.history))
        st.button(f"Remove kept {number}", on_click=state.discard, args=(shelf, own), type="tertiary")
    if len(kept) >= len(network.KEPT):
        aside(f"The charts have colours for {len(kept)} kept runs. Remove one to keep another.")
with st.container(key="slot-notes"):
    notes(fold_notes([trained.fold]))

st.subheader("On held-out rows", anchor=False)
aside("These rows were used neither for training nor for the curves above.")
sides = (
    Series("Network" + f" with {recipe.technique}" * (recipe != recipe.baseline), network.CURRENT, trained.curve),
    Series("Logistic regression", GREY, trained.baseline),
)
live.show(
    task,
    Panel(
        *sides,
        task.positive_name,
        task.negative_name,
        charts=("roc", "precision_recall", "histogram"),
        beta=view.goal.beta,
    ),
    view.cut,
)

st.subheader("Grid search", anchor=False)
training.search(task, recipe, view.plan)
