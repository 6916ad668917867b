"""Which model is best here? A small portfolio, a blend of it, and then techniques on top."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.evaluation.comparison import Comparison, compare_stepwise, goal_for
from imbcore.evaluation.cross_validation import evaluate_all
from imbcore.evaluation.runs import Run
from imbcore.evaluation.splits import Plan, resolve_plan
from imbcore.metrics import shift_odds
from imbcore.techniques.goals import Goal
from imbcore.techniques.portfolio import MEMBERS
from imbcore.techniques.recipe import Recipe, member_recipe
from imbcore.values import Array

PICKS = 12  # a blend's weights are twelfths
RACE_ABOVE, RACE_ROWS = 40_000, 15_000
FOR_WORDS = ("logistic", "flexible_logistic")
FOR_NUMBERS = tuple(name for name in MEMBERS if name != "flexible_logistic")


def _families(task: Task) -> list[tuple[str, ...]]:
    """The members that may be interpolated with one another: those that are given the same columns."""
    if not (texts := task.columns_of("text")):
        return [FOR_NUMBERS]
    has_others = len(task.features) > len(texts)
    return [FOR_WORDS, *[("splines", "shallow_boosting")] * has_others]


def portfolio(task: Task) -> list[Recipe]:
    return [member_recipe(name) for family in _families(task) for name in family]


def _own_class_scores(run: Run) -> Array:
    """The score that each held-out row got for its true class, at the table's own prevalence."""
    scores = shift_odds(np.vstack([it.scores for it in run.folds]), run.labels.positive, 1 / run.odds_factor)
    return scores[np.arange(len(scores)), run.y[np.concatenate([it.split.test for it in run.folds])]]


def _log_loss(scores: Array) -> Array:
    return -np.log(np.maximum(scores, 1e-6)).mean(axis=-1)


def greedy_weights(scores: Array) -> tuple[Array, float]:
    """How often each row of `scores` is picked, with replacement, to lower the log loss of their mean; and that loss.

    Log loss uses every row's score, so it leaves far less room for luck than the metric that is reported.
    """
    picked = np.zeros(len(scores), dtype=int)
    for count in range(1, PICKS + 1):
        picked[_log_loss((picked @ scores + scores) / count).argmin()] += 1
    return picked, float(_log_loss(picked @ scores / PICKS))


def _best_blend(task: Task, runs: Iterable[Run]) -> dict[str, int]:
    """Each member's weight, heaviest first."""
    scores, blends = {run.recipe: _own_class_scores(run) for run in runs}, []
    for family in _families(task):
        if names := [name for name in family if member_recipe(name) in scores]:
            weights, loss = greedy_weights(np.array([scores[member_recipe(name)] for name in names]))
            blends.append((loss, sorted(zip(names, weights.tolist(), strict=True), key=lambda it: -it[1])))
    return {name: weight for name, weight in min(blends)[1] if weight} if blends else {"logistic": PICKS}


def _race(task: Task, plan: Validation) -> list[Recipe]:
    """Logistic regression, and the two members that count most when they are trained on a sample."""
    thinned = replace(plan, train_share=max(0.01, min(plan.train_share, round(RACE_ROWS / len(task.y), 2))))
    # Extra trees' time and memory grow too fast with the rows.
    quick = [recipe for recipe in portfolio(task) if recipe.model != "extra_trees"]
    runs = [run for run in evaluate_all(task, quick, thinned) if isinstance(run, Run)]
    return list(dict.fromkeys([Recipe(), *map(member_recipe, list(_best_blend(task, runs))[:2])]))


def _techniques(task: Task, model: Recipe) -> list[Recipe]:
    """Doubling a large table for SMOTE would be most of the wait."""
    samplers = ["smote"] * (len(task.y) <= RACE_ABOVE) + ["random_under"]
    return [replace(model, weights="balanced"), *(replace(model, sampler=it) for it in samplers)]


def search_stepwise(task: Task, plan: Validation, goal: Goal, also: Sequence[Recipe] = ()) -> Iterator[Comparison]:
    """The comparison so far, each time a recipe finishes. Only the last is complete."""
    if known := results.find(task, key := ("search", plan, goal, *also)):
        yield known
        return
    is_raced, winner, earlier = len(task.y) > RACE_ABOVE, None, 0

    def stage(recipes: list[Recipe]) -> Generator[Comparison, None, Comparison]:
        nonlocal earlier
        for step in compare_stepwise(task, dict.fromkeys(recipes), plan, goal):
            so_far = replace(step, winner=winner, is_raced=is_raced, is_searching=True)
            if len(so_far.outcomes) > earlier:
                earlier = len(so_far.outcomes)
                yield so_far
        return so_far

    yield from stage([Recipe()])
    found = yield from stage(recipes := _race(task, plan) if is_raced else portfolio(task))
    weights = _best_blend(task, (outcome.run for outcome in found.learners.values()))
    leader = member_recipe(next(iter(weights)))
    winner = Recipe(model="blend", model_options=dict.fromkeys(MEMBERS, 0) | weights) if len(weights) > 1 else leader
    # A technique is tried on the blend's main member, and on the whole blend only if it helps there.
    techniques = _techniques(task, leader)
    found = yield from stage(recipes := [*recipes, winner, *techniques, *also])
    if helpful := [it for it in techniques if found.verdicts[it] == "better"]:
        best = replace(max(helpful, key=found.merit), model=winner.model, model_options=winner.model_options)
        found = yield from stage([*recipes, best])
    yield results.keep(task, key, replace(found, is_searching=False))


def search(task: Task, plan: Plan = None, metric: str | Goal | None = None) -> Comparison:
    """Find the best model, and test whether weights or resampling improve it.

    Parameters
    ----------
    task : Task
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``.
    metric : str or Goal, optional
        As for `compare`.

    Returns
    -------
    Comparison
        Its `recommended` is an ordinary `Recipe`.

    Examples
    --------
    >>> found = search(example("fraud"))
    >>> model = deploy(example("fraud"), found.recommended)
    """
    *_, last = search_stepwise(task, resolve_plan(task, plan), goal_for(task, metric))
    return last
