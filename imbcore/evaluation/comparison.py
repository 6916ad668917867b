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
            curve = Curve.of(scores[:, task.positive_code], task.y[rows] == task.positive_code, costs[rows])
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
    """

    recipes: tuple[Recipe, ...]
    outcomes: Mapping[Recipe, Outcome | str]
    plan: Validation
    goal: Goal
    positives: int
    classes: Classes

    def __repr__(self) -> str:
        return f"Comparison({len(self.recipes)} recipes on {self.goal.aim}, recommended={self.recommended})"

    @property
    def is_complete(self) -> bool:
        return len(self.outcomes) == len(set(self.recipes))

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
                row |= {"verdict": "failed", "reason": "Its untouched model failed, so there is no baseline."}
            rows.append(row | (dict(scored[recipe].means) if recipe in scored else {}))
        columns = ["recipe", "sampler", "model", "verdict", "default", "tuned", "threshold", "difference", "low"]
        columns += ["high", "p_value", *BESIDE, *(f"{name}_default" for name in BESIDE), *OVER_ALL_THRESHOLDS]
        return pd.DataFrame(rows, columns=[*columns, "reason"])

    @property
    def verdicts(self) -> dict[Recipe, str]:
        return dict(zip(self.finished, self.table["verdict"], strict=True))

    def merit(self, recipe: Recipe, at: str = "tuned") -> float:
        return METRICS[self.goal.aim].sign * self.scored[recipe].means[at]

    @cached_property
    def recommended(self) -> Recipe | None:
        """The simplest recipe that is not detectably behind the best one."""
        if not (scored := self.learners):
            return None
        best = max(scored, key=self.merit)
        others = [recipe for recipe in scored if recipe != best]
        p_values, _ = holm([scored[best].estimate(scored[recipe]).p_value for recipe in others])
        verdicts = self.verdicts
        beaten = {recipe.baseline for recipe in scored if verdicts[recipe] == "better"}
        tied = [r for r, p in zip(others, p_values, strict=True) if p >= ALPHA and r not in beaten]
        tied = [best, *(recipe for recipe in tied if verdicts[recipe] != "worse")]
        return min(tied, key=lambda recipe: (recipe.complexity, -self.merit(recipe)))

    @property
    def beats_guessing(self) -> bool:
        """Whether the best recipe is detectably better than the dummy."""
        scored, best = self.scored, max(self.scored, key=self.merit)
        return DUMMY not in scored or (best != DUMMY and scored[best].estimate(scored[DUMMY]).p_value < ALPHA)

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


def compare(task: Task, recipes: Iterable[Recipe], plan: Plan = None, metric: str | Goal = "f1") -> Comparison:
    """Judge each recipe against its baseline, on the same folds, with both thresholds tuned.

    Parameters
    ----------
    task : Task
    recipes : list of Recipe
    plan : Validation or scikit-learn splitter, optional
        By default ``task.validation``, repeated three times if there are under 200 positives.
    metric : str or Goal, default="f1"
        "f1", "f_beta", "balanced_accuracy", "g_mean", "mcc", "roc_auc", "average_precision", "brier" or "cost",
        each for the positive class against the rest; or "macro_f1" or "macro_recall", over all the classes.
        A `Goal` also sets F-beta's beta, or the costs.

    Returns
    -------
    Comparison
    """
    goal = metric if isinstance(metric, Goal) else Goal(metric)
    plan = repeat_if_few(task, task.validation) if plan is None else resolve_plan(task, plan)
    *_, last = compare_stepwise(task, recipes, plan, goal)
    return last
