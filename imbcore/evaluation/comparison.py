"""Did a recipe help, or would moving the threshold have done the same?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.target import Classes
from imbcore.data.task import Task
from imbcore.data.validation import Validation
from imbcore.display import Result, describe
from imbcore.errors import ImbcoreError
from imbcore.evaluation.cross_validation import evaluate_all
from imbcore.evaluation.runs import Run
from imbcore.evaluation.significance import ALPHA, Estimate, holm
from imbcore.evaluation.splits import Plan, resolve_plan
from imbcore.evaluation.thresholds import tune_class_shift, tune_thresholds
from imbcore.metrics import MACRO, METRICS, OVER_ALL_THRESHOLDS, Counts, Curve, macro_score
from imbcore.techniques.goals import COMPARABLE, Goal
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array
from imbcore.wording import listed

DUMMY = Recipe(model="dummy")
BESIDE = ("accuracy", "recall", "precision", "false_positive_rate")
FEW_POSITIVES = 200
REPLICATES = 200
TIE = "no detectable difference"
LUCK = 0.02  # a lead that is not detectable counts only beyond this
SMALL_LOSS = 0.005  # what simplicity is worth


@dataclass(frozen=True)
class Outcome:
    """A run's metric in each fold that holds both sides, at 0.5 and at the tuned threshold."""

    run: Run
    default: Array
    tuned: Array
    replicates: Array | None  # of `tuned`, where there is only one fold
    test_to_train: float
    means: Mapping[str, float]

    def estimate(self, other: "Outcome | None" = None) -> Estimate:
        """The tuned metric, or its paired difference from another recipe's."""
        values = self.tuned - (0 if other is None else other.tuned)
        if self.replicates is None:
            return Estimate.from_folds(values, self.test_to_train)
        theirs = 0 if other is None or other.replicates is None else other.replicates
        return Estimate.from_bootstrap(float(values[0]), self.replicates - theirs)


def outcome_of(task: Task, run: Run, goal: Goal) -> Outcome:
    if known := results.find(task, key := ("outcome", run.recipe, run.plan, goal)):
        return known
    if run.recipe.score_column and (goal.aim in MACRO or (goal.aim == "brier" and run.curve.direction)):
        raise ImbcoreError(f"This column of scores has no {METRICS[goal.aim].in_text}. Judge by another metric.")
    tuned = tune_thresholds(task, run, goal)
    usable = [at for at, curve in enumerate(tuned.curves) if 0 < curve.positives < curve.rows]
    if not usable:
        raise ImbcoreError(f"No fold holds both {task.positive_name} and {task.negative_name}. Use fewer folds.")
    curves, thresholds = [tuned.curves[at] for at in usable], tuned.thresholds[usable]
    means = {name: float(np.mean([getattr(curve, name) for curve in curves])) for name in OVER_ALL_THRESHOLDS}
    for suffix, at in (("_default", np.full(len(curves), 0.5)), ("", thresholds)):
        counts = Counts.stacked([curve.at(threshold) for curve, threshold in zip(curves, at, strict=True)])
        means |= {name + suffix: pd.Series(counts.metric(name)).mean() for name in BESIDE}
    costs, factors = goal.row_costs(task.splitter), tune_class_shift(task, run, goal.aim) if goal.aim in MACRO else []

    def score(at: int, is_tuned: bool, drawn: Array | None = None) -> float:
        """One fold's metric, on all its rows or on those `drawn`."""
        picks = slice(None) if drawn is None else drawn
        rows, scores = run.folds[at].split.test[picks], run.folds[at].scores[picks]
        if goal.aim in MACRO:
            return macro_score(goal.aim, task.y[rows], scores * factors[at] if is_tuned else scores)
        curve = tuned.curves[at]
        if drawn is not None:
            actual = task.y[rows] == task.positive_code
            curve = Curve.of(scores[:, task.positive_code], actual, costs[rows], curve.odds_factor, curve.direction)
        return curve.score(goal.aim, tuned.thresholds[at] if is_tuned else 0.5, goal.beta)

    values = [np.array([score(at, is_tuned) for at in usable]) for is_tuned in (False, True)]
    means |= {"default": values[0].mean(), "tuned": values[1].mean(), "threshold": float(np.median(thresholds))}
    cuts = [run.folds[at].split for at in usable]
    # Thinning the training rows does not make the folds any more alike.
    sizes = run.plan.train_share * sum(len(cut.test) for cut in cuts) / sum(len(cut.train) for cut in cuts)
    replicates = None
    if len(usable) == 1:  # Stratified redraws of the test rows. The seed is the plan's, so all recipes get the same.
        random, actual = np.random.default_rng(run.plan.seed), task.y[cuts[0].test] == task.positive_code
        sides = [np.flatnonzero(side) for side in (actual, ~actual)]
        draws = (np.concatenate([random.choice(side, len(side)) for side in sides]) for _ in range(REPLICATES))
        replicates = np.array([score(usable[0], True, drawn) for drawn in draws])
    return results.keep(task, key, Outcome(run, values[0], values[1], replicates, sizes, means))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Recipes scored on the same folds. `table` has the figures, and `conclusion` what they mean.

    Attributes
    ----------
    recipes : tuple of Recipe
        Those given, then the baselines that had to be added.
    outcomes : mapping
        Each finished recipe's outcome, or the reason that it failed.
    winner : Recipe or None
        The model that a search chose by log loss, before it looked at the metric.
    """

    recipes: tuple[Recipe, ...]
    outcomes: Mapping[Recipe, Outcome | str]
    plan: Validation
    goal: Goal
    positives: int
    classes: Classes
    winner: Recipe | None = None
    is_raced: bool = False  # the search dropped some models after training them on a sample
    is_searching: bool = False

    def __repr__(self) -> str:
        return f"Comparison({len(self.recipes)} recipes on {self.goal.aim}, recommended={self.recommended})"

    @property
    def is_complete(self) -> bool:
        return len(self.outcomes) == len(set(self.recipes)) and not self.is_searching

    @property
    def finished(self) -> list[Recipe]:
        """The recipes of `table`, in its order."""
        return [recipe for recipe in self.recipes if recipe in self.outcomes]

    @property
    def scored(self) -> dict[Recipe, Outcome]:
        return {r: outcome for r in self.recipes if isinstance(outcome := self.outcomes.get(r), Outcome)}

    @property
    def learners(self) -> dict[Recipe, Outcome]:
        """`scored`, without the dummy."""
        return {recipe: outcome for recipe, outcome in self.scored.items() if recipe.model != "dummy"}

    @property
    def table(self) -> pd.DataFrame:
        """One row a recipe; every figure is a mean over folds. docs/python.md lists the columns."""
        return self._table.copy(deep=False)

    @cached_property
    def _table(self) -> pd.DataFrame:
        scored = self.scored
        gains = {r: o.estimate(scored[r.baseline]) for r, o in scored.items() if r.baseline in scored.keys() - {r}}
        judged = dict(zip(gains, zip(*holm([gain.p_value for gain in gains.values()]), strict=True), strict=True))
        rows = []
        for recipe in self.finished:
            row: dict[str, Any] = {"recipe": recipe.label, "sampler": str(recipe.sampler), "model": str(recipe.model)}
            if recipe in gains:
                gain, (p_value, level) = gains[recipe], judged[recipe]
                better = gain.mean * METRICS[self.goal.aim].sign > 0
                row |= {"difference": gain.mean, "low": gain.mean - gain.margin(level), "p_value": p_value}
                row |= {"high": gain.mean + gain.margin(level)}
                row["verdict"] = TIE if p_value >= ALPHA else "better" if better else "worse"
            elif recipe not in scored:
                row |= {"verdict": "failed", "reason": self.outcomes[recipe]}
            elif recipe == recipe.baseline:
                row["verdict"] = "baseline"
            else:
                row |= {"verdict": "failed", "reason": "Its baseline failed, so there is nothing to compare it with."}
            rows.append(row | (dict(scored[recipe].means) if recipe in scored else {}))
        columns = ["recipe", "sampler", "model", "verdict", "default", "tuned", "threshold", "difference", "low"]
        columns += ["high", "p_value", *BESIDE, *(f"{name}_default" for name in BESIDE), *OVER_ALL_THRESHOLDS]
        return pd.DataFrame(rows, columns=[*columns, "reason"])

    @property
    def verdicts(self) -> dict[Recipe, str]:
        return dict(zip(self.finished, self.table["verdict"], strict=True))

    def merit(self, recipe: Recipe, at: str = "tuned") -> float:
        return METRICS[self.goal.aim].sign * self.scored[recipe].means[at]

    def lead(self, recipe: Recipe, other: Recipe) -> float:
        """How far one is ahead of the other. For cost and Brier score, it is half the relative difference."""
        gap, size = self.merit(recipe) - self.merit(other), abs(self.merit(other))
        return float(gap if METRICS[self.goal.aim].sign > 0 else gap / (2 * size or 1))

    def is_worthwhile(self, recipe: Recipe) -> bool:
        """Whether a technique is detectably better than its baseline, or further ahead than luck usually puts it."""
        verdict = self.verdicts[recipe]
        return verdict == "better" or (verdict == TIE and self.lead(recipe, recipe.baseline) > LUCK)

    @cached_property
    def best_model(self) -> Recipe | None:
        """Among the baselines. The best of many is partly lucky, so a search's winner yields only to a clear lead."""
        models, winner = [recipe for recipe in self.learners if recipe == recipe.baseline], self.winner
        if winner and winner in models:
            models = [it for it in models if it in (winner, Recipe()) or self.lead(it, winner) > LUCK]
        return self._simplest_near_best(models)

    @cached_property
    def recommended(self) -> Recipe | None:
        """The best model, unless a worthwhile technique is ahead of it."""
        if (model := self.best_model) is None:
            return self._simplest_near_best(list(self.learners))
        rivals = [
            it
            for it in self.learners
            if self.is_worthwhile(it)
            and (it.baseline == model or self.lead(it, model) > (LUCK if self.winner else SMALL_LOSS))
        ]
        return self._simplest_near_best(rivals) or model

    def _simplest_near_best(self, recipes: list[Recipe]) -> Recipe | None:
        near = [it for it in recipes if self.lead(max(recipes, key=self.merit), it) <= SMALL_LOSS]
        return min(near, key=lambda it: (self.verdicts[it] == TIE, it.complexity, -self.merit(it)), default=None)

    @property
    def gains(self) -> dict[str, float]:
        """What the threshold adds to the simplest model, the best model to that, and the best technique to its own."""
        if (model := self.best_model) is None:
            return {}
        first = min((it for it in self.learners if it == it.baseline), key=lambda it: (it != Recipe(), it.complexity))
        gains = {"threshold": self.merit(first) - self.merit(first, "default")}
        paired = [it for it in self.learners if it != it.baseline and it.baseline in self.scored]
        if paired:
            nearest = max((it.baseline for it in paired), key=lambda it: (it == model, self.merit(it)))
            gains["technique"] = max(self.merit(it) for it in paired if it.baseline == nearest) - self.merit(nearest)
        return gains | {"model": self.merit(model) - self.merit(first)}

    @property
    def beats_guessing(self) -> bool:
        """Whether the best recipe is detectably better than the dummy, allowing for how many models were tried."""
        scored, best = self.scored, max(self.scored, key=self.merit)
        level = ALPHA / max(1, sum(it == it.baseline for it in self.learners))
        return DUMMY not in scored or any(
            self.merit(it) > self.merit(DUMMY) and scored[it].estimate(scored[DUMMY]).p_value < level
            for it in (best, self.best_model or best)
        )

    def difference(self, recipe: Recipe, other: Recipe) -> Estimate:
        """Any two recipes' paired difference, with its `mean`, its 95% `margin()` and its `p_value`."""
        return self.scored[recipe].estimate(self.scored[other])

    def room_above(self, recipe: Recipe) -> float:
        """How much better than this recipe another could be, at the ends of the 95% intervals."""
        gaps = [outcome.estimate(self.scored[recipe]) for outcome in self.learners.values()]
        return max(METRICS[self.goal.aim].sign * gap.mean + gap.margin() for gap in gaps)

    @property
    def conclusion(self) -> str:
        """A few plain sentences: what to use, and how sure that is."""
        return describe(self)


def repeat_if_few(task: Task, plan: Validation) -> Validation:
    """Three repeats where positives are few: one pass can miss a large difference."""
    is_noisy = plan.repeats == 1 and not plan.given and task.counts[task.positive_code] < FEW_POSITIVES
    return replace(plan, repeats=3) if is_noisy else plan


def goal_for(task: Task, metric: str | Goal | None) -> Goal:
    return metric if isinstance(metric, Goal) else Goal(metric or ("macro_f1" if len(task.classes) > 2 else "f1"))


def with_baselines(recipes: Iterable[Recipe]) -> tuple[Recipe, ...]:
    given = list(recipes)
    needed = dict.fromkeys([*(recipe.baseline for recipe in given), DUMMY])
    return (*given, *(recipe for recipe in needed if recipe not in given))


def compare_stepwise(task: Task, recipes: Iterable[Recipe], plan: Validation, goal: Goal) -> Iterator[Comparison]:
    """The comparison so far, each time a recipe finishes. Baselines run first."""
    if goal.aim not in COMPARABLE:
        raise ImbcoreError(f'Recipes cannot be compared on "{goal.aim}". Use {listed(COMPARABLE, 20)}.')
    if goal.aim == "balanced_accuracy" and len(task.classes) > 2:  # That is what it means for many classes.
        goal = Goal("macro_recall")
    goal.row_costs(task.splitter)
    everything = with_baselines(recipes)
    if known := results.find(task, key := ("comparison", everything, plan, goal)):
        yield known
        return
    order = sorted(dict.fromkeys(everything), key=lambda recipe: recipe != recipe.baseline)
    outcomes: dict[Recipe, Outcome | str] = {}
    for recipe, run in zip(order, evaluate_all(task, order, plan), strict=True):
        try:
            outcomes[recipe] = outcome_of(task, run, goal) if isinstance(run, Run) else str(run)
        except ImbcoreError as error:
            outcomes[recipe] = str(error)
        so_far = Comparison(everything, dict(outcomes), plan, goal, int(task.counts[task.positive_code]), task.labels)
        yield results.keep(task, key, so_far) if so_far.is_complete else so_far


def compare(task: Task, recipes: Iterable[Recipe], plan: Plan = None, metric: str | Goal | None = None) -> Comparison:
    """Judge each recipe against its baseline, on the same folds, with both thresholds tuned.

    Parameters
    ----------
    task : Task
    recipes : list of Recipe
    plan : Validation or scikit-learn splitter, optional
        By default ``task.validation``, repeated three times if there are under 200 positives.
    metric : str or Goal, optional
        "f1", "f_beta", "balanced_accuracy", "g_mean", "mcc", "roc_auc", "average_precision", "brier" or "cost",
        each for the positive class against the rest; or "macro_f1" or "macro_recall", over all the classes.
        By default "f1", or "macro_f1" with more than two classes. A `Goal` also sets F-beta's beta, or the costs.

    Returns
    -------
    Comparison
    """
    goal = goal_for(task, metric)
    plan = repeat_if_few(task, task.validation) if plan is None else resolve_plan(task, plan)
    *_, last = compare_stepwise(task, recipes, plan, goal)
    return last
