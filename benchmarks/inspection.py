"""Importance beside scikit-learn's, and the other parts of a decision, on generated tables."""

from functools import partial

from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedKFold

import imbcore
from benchmarks import plain
from benchmarks.printing import beside, heading, line, seconds
from benchmarks.tables import SIZES, table
from imbcore import Goal, Recipe, Task
from imbcore.evaluation.subgroups import worst_subgroup


def _plain_importance(task: Task) -> None:
    X, y = task.frame[task.features], task.y
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model = plain.pipeline(X).fit(X.iloc[train], y[train])
        permutation_importance(model, X.iloc[test], y[test], scoring="roc_auc", n_repeats=3)


def inspection() -> None:
    heading("Seconds on 15 mixed columns", "Rows", "Importance", "Decide at 0.1%", "Subgroups", "A column of scores")
    for rows, prevalence in SIZES.items():
        task = Task.from_table(table("mixed", rows, prevalence=prevalence), population_prevalence=0.001)
        actions = (
            partial(imbcore.importance, task),
            partial(imbcore.decide, task, Recipe(), Goal("cost")),
            partial(worst_subgroup, task, Recipe(), task.validation, 0.01),
            partial(imbcore.subgroups, task, threshold=0.01),
            partial(imbcore.decide, task, Recipe(score_column="v9"), Goal()),
        )
        ranked, decided, worst, groups, given = (seconds(action, within=1e-9) for action in actions)
        line(
            f"{rows:,}", beside(ranked, seconds(partial(_plain_importance, task), 1e-9)), decided, worst + groups, given
        )
