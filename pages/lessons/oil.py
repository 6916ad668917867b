from collections.abc import Callable

import streamlit as st

from imbcore import Goal, Recipe, Task, Validation, compare, sweep
from imbcore.data.profile import summarise
from imbcore.data.task import Choices
from imbcore.evaluation.study import Study
from imbcore.values import Frozen
from pages.ui import jobs
from pages.ui.compare import studies
from pages.ui.lesson import Facts, Lesson, Step, showing
from pages.ui.view import Source, View

PLAN, GOAL = Validation(folds=3, repeats=5), Goal("balanced_accuracy")
RECIPES = {
    "tree": Recipe(model="tree", model_options={"min_samples_leaf": 1}),
    "forest": Recipe(model="forest"),
    "doubled": Recipe("random_over", grow=2, model="forest"),
    "both": Recipe("random_both", grow=2, model="forest"),
    "logistic": Recipe(),
    "weighted": Recipe(weights=2),
}


def shown(*names: str) -> Callable[[Task], object]:
    recipes = [RECIPES[name] for name in names]

    def explore(task: Task) -> None:
        showing(recipe=recipes[-1], study=Study((), (), (), added=tuple(recipes)))
        comparison = jobs.result("Comparing", compare, task, tuple(recipes), PLAN, GOAL)
        st.html(studies.table(comparison, at_default=True, beside=("accuracy", "recall")))

    return explore


def measured(*names: str) -> Callable[[Task], Facts]:
    def measure(task: Task) -> Facts:
        table = compare(task, [RECIPES[name] for name in names], PLAN, GOAL).table
        columns = {
            "": "default",
            "_tuned": "tuned",
            "_accuracy": "accuracy_default",
            "_recall": "recall_default",
        }
        return {name + end: table[column][at] for at, name in enumerate(names) for end, column in columns.items()}

    return measure


def factors(task: Task) -> Facts:
    points = sweep(task, RECIPES["both"], "grow", PLAN, GOAL).set_index("value")["default"]
    return {
        "best": points.idxmax(),
        "top": points.max(),
        "largest": points.index[-1],
        "bottom": points.iloc[-1],
    }


STEPS = (
    Step(
        title="The columns",
        question="The first column numbers the patches within each image. Should the model see it?",
        answers=("No, it describes the file and not the sea", "Yes, more columns always help"),
        try_this="These columns were left out. See how many different values each has.",
        explore=lambda task: st.dataframe(summarise(task.frame[task.columns_of("ignored")]), hide_index=True),
        measure=lambda task: {
            "dropped": len(task.columns_of("ignored")),
            "left": len(task.features),
            "slicks": task.counts.min(),
        },
        holds=lambda f: f["dropped"] == 3,
        explanation="A counter can only teach the order of the file, and a column that is constant, or nearly so, "
        "teaches nothing. Without those {dropped}, {left} columns are left, and only {slicks} slicks to learn from.",
    ),
    Step(
        title="Tree against forest",
        question="The forest is more accurate than one tree, {forest_accuracy:.1%} against {tree_accuracy:.1%}. "
        "Which finds more slicks at 0.5?",
        answers=("The tree", "The forest"),
        try_this='"At 0.5" and "Tuned" are balanced accuracy, averaged over repeated stratified folds. Compare them '
        "with accuracy.",
        explore=shown("tree", "forest"),
        measure=measured("tree", "forest"),
        holds=lambda f: (
            f["forest_accuracy"] > f["tree_accuracy"]
            and f["tree_recall"] > f["forest_recall"]
            and f["forest_tuned"] > f["tree"]
        ),
        explanation="The tree finds {tree_recall:.0%} and the forest {forest_recall:.0%}, so balanced accuracy "
        "reverses the order: {tree:.3f} against {forest:.3f}. Yet the forest ranks better: with a tuned threshold "
        "it reaches {forest_tuned:.3f}.",
    ),
    Step(
        title="Over, then also under",
        question="We copy each slick once. Then we also cut the other class to match. Which moves balanced accuracy "
        "more?",
        answers=("Cutting the other class too", "Copying alone"),
        try_this='Read "At 0.5" down the table, and then "Tuned".',
        explore=shown("forest", "doubled", "both"),
        measure=measured("forest", "doubled", "both"),
        holds=lambda f: f["both"] > f["doubled"] + 0.05 > f["forest"] + 0.05 and f["forest_tuned"] > f["both"] - 0.02,
        explanation="At 0.5 it goes from {forest:.3f} to {doubled:.3f} with copies, and to {both:.3f} with both, while "
        "accuracy drops to {both_accuracy:.1%}. The plain forest with a tuned threshold gets {forest_tuned:.3f}.",
    ),
    Step(
        title="Weight 2",
        question="Logistic regression now counts each slick twice. What happens at 0.5?",
        answers=(
            "It finds more slicks, at about the same accuracy",
            "It finds fewer slicks",
            "Nothing changes",
        ),
        try_this="Compare recall and accuracy, and then the verdict.",
        explore=shown("logistic", "weighted"),
        measure=measured("logistic", "weighted"),
        holds=lambda f: (
            f["weighted_recall"] > f["logistic_recall"] + 0.05
            and abs(f["weighted_accuracy"] - f["logistic_accuracy"]) < 0.01
        ),
        explanation="Recall goes from {logistic_recall:.0%} to {weighted_recall:.0%}. With both thresholds tuned, "
        "balanced accuracy is {logistic_tuned:.3f} against {weighted_tuned:.3f}.",
    ),
    Step(
        title="Tune the factor",
        question="The forest's slicks are grown by a factor, and the rest cut to match. Is a larger factor better at "
        "0.5?",
        answers=("No, a small one is best", "Yes, the larger the better"),
        try_this="Follow the dashed line, and then the solid one.",
        explore=lambda task: studies.sweep_and_read(task, RECIPES["both"], "grow", PLAN, GOAL),
        measure=factors,
        holds=lambda f: f["best"] <= 3 and f["top"] > f["bottom"] + 0.05,
        explanation="Balanced accuracy is {top:.3f} at factor {best:g}, and {bottom:.3f} at {largest:g}. A deep tree "
        "simply memorises copies, so it is dropping majority rows that moves the forest, and a large factor drops few.",
    ),
)
SOURCE = Source("oil", choices=Choices(kinds=Frozen({"column 33": "ignored"})))
LESSON = Lesson("oil", 103, "oil spill", View(SOURCE, RECIPES["both"], PLAN, GOAL), STEPS, "compare")
