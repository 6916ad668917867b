"""Which model is best here, and does a technique help?"""

from pages.ui import navigation

navigation.require_menu()

import streamlit as st

from imbcore import Recipe
from imbcore.evaluation.comparison import repeat_if_few
from imbcore.figures import compared
from imbcore.metrics import MACRO
from imbcore.summaries.comparisons import (
    describe_differences,
    describe_folds,
    describe_search,
    describe_tuning,
    name_metric,
)
from imbcore.techniques.own_scores import likely_score_columns
from pages.ui import jobs, shell, state
from pages.ui.charts import chart
from pages.ui.compare import studies
from pages.ui.navigation import frame
from pages.ui.text import aside, say

task, view = shell.task(), state.view()
with frame().sidebar:
    studies.chooser(task)
    at_default = st.toggle(
        "Side metrics at 0.5",
        help="Show accuracy, recall, precision and false positives at 0.5, not at the tuned threshold.",
    )
plan, goal = view.plan if view.study.is_search else repeat_if_few(task, view.plan), state.judged_by(task)
shell.describe(task, plan)

own = [Recipe(score_column=name) for name in likely_score_columns(task)] if view.recipe.score_column else []
recipes = list(dict.fromkeys([*view.study.recipes(goal), view.recipe, *own]))
jobs.ask_first(task, recipes, plan)
comparison = studies.judged(task, recipes, plan, goal, at_default, view.study.is_search)
state.record_tried(task, comparison.learners)
state.get().workspace.compared = (task.token, view.plan, goal), comparison
side = "threshold 0.5" if at_default else "the tuned threshold"
name = name_metric(comparison)
how = "at threshold 0.5 and at a threshold tuned on the other folds"
if comparison.goal.aim in MACRO:
    how = "for the highest-scoring class, and after a shift towards small classes that is tuned on the other folds"
whose = f", for {task.positive_name} against the rest" * (len(task.classes) > 2)
aside(
    f"{name[0].upper()}{name[1:]} {how}. Accuracy and what follows it are at {side}{whose}. All are means over the "
    f"folds, and the recommended recipe is in bold. The dummy flags no one at 0.5; tuned, it may flag everyone. "
    f"{describe_search(comparison)}"
)
studies.onwards(comparison)

names = ["0.5 against tuned", "Differences", "Fold by fold", "Curves", "Tuning", "Would more data help?"]
tabs = dict(zip(names, st.tabs(names, key="compare tab", on_change="rerun"), strict=True))
name = next(name for name, tab in tabs.items() if tab.open)
with tabs[name]:
    if name == "0.5 against tuned":
        say(describe_tuning(comparison))
        chart(compared.default_against_tuned(comparison), "Each recipe at 0.5 and at its tuned threshold")
    elif name == "Differences":
        say(describe_differences(comparison))
        chart(compared.differences(comparison), "Differences from the baseline")
    elif name == "Fold by fold":
        say(describe_folds(comparison))
        chart(compared.per_fold(comparison), "The metric in each fold")
    elif name == "Curves":
        studies.overlaid_curves(comparison)
    elif view.recipe.score_column:
        say("A column of scores has nothing to tune or to train. Choose a model in the Lab.")
    elif name == "Tuning":
        studies.tuning(task, view.recipe, plan)
    else:
        studies.more_data(task, view.recipe, plan, goal)
