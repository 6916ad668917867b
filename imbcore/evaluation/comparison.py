"""Did a recipe help, or would moving the threshold have done the same?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from imbcore.cache import results
from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.evaluation.folds import Validation
from imbcore.evaluation.goals import COMPARABLE, Goal
from imbcore.evaluation.metrics import METRICS, OVER_ALL_THRESHOLDS, Counts, Curve
from imbcore.evaluation.runs import Run, evaluate_all, fold_score
from imbcore.evaluation.significance import ALPHA, Estimate, holm
from imbcore.evaluation.tuned import tune
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array, counted, listed

DUMMY = Recipe(model="dummy")
BESIDE = ("accuracy", "recall", "precision", "false_positive_rate")
FEW_POSITIVES = 200
REPLICATES = 200
WIDE = 0.05  # an interval that allows a gain this large is no tie; for cost and Brier, twice this, relatively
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
    tuned = tune(task, run, goal)
    usable = [at for at, curve in enumerate(tuned.curves) if 0 < curve.positives < curve.rows]
    if not usable:
        raise ImbcoreError(f"No fold holds both {task.positive_name} and {task.negative_name}. Use fewer folds.")
    curves, thresholds = [tuned.curves[at] for at in usable], tuned.thresholds[usable]
    means = {name: float(np.mean([getattr(curve, name) for curve in curves])) for name in OVER_ALL_THRESHOLDS}
    values = []
    for suffix, at in (("_default", np.full(len(curves), 0.5)), ("", thresholds)):
        counts = [curve.at(threshold) for curve, threshold in zip(curves, at, strict=True)]
        values.append(np.array([fold_score(*pair, goal) for pair in zip(curves, counts, strict=True)]))
        means |= {name + suffix: pd.Series(Counts.stacked(counts).metric(name)).mean() for name in BESIDE}
    means |= {"default": values[0].mean(), "tuned": values[1].mean(), "threshold": float(np.median(thresholds))}
    cuts = [run.folds[at].split for at in usable]
    # Thinning the training rows does not make the folds any more alike.
    sizes = run.plan.train_share * sum(len(cut.test) for cut in cuts) / sum(len(cut.train) for cut in cuts)
    replicates = _bootstrap(task, run, usable[0], thresholds[0], goal) if len(usable) == 1 else None
    return results.keep(task, key, Outcome(run, values[0], values[1], replicates, sizes, means))


def _bootstrap(task: Task, run: Run, fold: int, threshold: float, goal: Goal) -> Array:
    """Stratified redraws of the test rows. The seed is the plan's, so every recipe gets the same draws."""
    rows, scores = run.folds[fold].split.test, run.folds[fold].scores[:, task.positive_code]
    actual, costs = task.y[rows] == task.positive_code, goal.row_costs(task)[rows]
    random, sides, values = (np.random.default_rng(run.plan.seed), [np.flatnonzero(s) for s in (actual, ~actual)], [])
    for _ in range(REPLICATES):
        drawn = np.concatenate([random.choice(side, len(side)) for side in sides])
        curve = Curve.of(scores[drawn], actual[drawn], costs[drawn])
        values.append(fold_score(curve, curve.at(threshold), goal))
    return np.array(values)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`outcomes` holds each finished recipe's outcome, or the reason that it failed."""

    recipes: tuple[Recipe, ...]
    outcomes: Mapping[Recipe, Outcome | str]
    plan: Validation
    goal: Goal
    positives: int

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

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a recipe; every figure is a mean over folds. docs/python.md lists the columns."""
        scored = self.scored
        gains = {r: o.estimate(scored[r.untouched]) for r, o in scored.items() if r.untouched in scored.keys() - {r}}
        judged = dict(zip(gains, zip(*holm([gain.p_value for gain in gains.values()]), strict=True), strict=True))
        rows = []
        for recipe in self.finished:
            row: dict[str, Any] = {"recipe": recipe.label, "sampler": recipe.sampler, "model": recipe.model}
            if recipe in gains:
                gain, (p_value, level) = gains[recipe], judged[recipe]
                better = gain.mean * METRICS[self.goal.aim].sign > 0
                row |= {"difference": gain.mean, "low": gain.mean - gain.margin(level), "p_value": p_value}
                row |= {"high": gain.mean + gain.margin(level)}
                row["verdict"] = TIE if p_value >= ALPHA else "better" if better else "worse"
            elif recipe not in scored:
                row |= {"verdict": "failed", "reason": self.outcomes[recipe]}
            elif recipe == recipe.untouched:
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

    def case_for(self, recipe: Recipe) -> str:
        """One remedy against its untouched model, in a sentence."""
        if (verdict := self.verdicts[recipe]) == "failed":
            return f"{recipe.remedy} could not be compared with the untouched model. The Compare page says why."
        ours, theirs = (self.scored[it].means["tuned"] for it in (recipe, recipe.untouched))
        return (
            f"{recipe.remedy} is {'not ' * (verdict != 'better')}detectably better than the untouched model: with both "
            f"thresholds tuned, {METRICS[self.goal.aim].in_text} is {ours:.3f} against {theirs:.3f}."
        )

    def _merit(self, recipe: Recipe, at: str = "tuned") -> float:
        return METRICS[self.goal.aim].sign * self.scored[recipe].means[at]

    @cached_property
    def recommended(self) -> Recipe | None:
        """The simplest recipe that is not detectably behind the best one."""
        if not (scored := self.learners):
            return None
        best = max(scored, key=self._merit)
        others = [recipe for recipe in scored if recipe != best]
        p_values, _ = holm([scored[best].estimate(scored[recipe]).p_value for recipe in others])
        verdicts = self.verdicts
        beaten = {recipe.untouched for recipe in scored if verdicts[recipe] == "better"}
        tied = [r for r, p in zip(others, p_values, strict=True) if p >= ALPHA and r not in beaten]
        tied = [best, *(recipe for recipe in tied if verdicts[recipe] != "worse")]
        return min(tied, key=lambda recipe: (recipe.complexity, -self._merit(recipe)))

    @property
    def conclusion(self) -> str:
        """A few plain sentences: what to use, and how sure that is."""
        choice, scored, metric = self.recommended, self.scored, METRICS[self.goal.aim]
        if not self.is_complete:
            return f"{len(self.outcomes)} of {len(set(self.recipes))} recipes are done. The conclusion needs them all."
        if choice is None:
            return "Every recipe failed; the table says why."
        name, value = metric.in_text, scored[choice].means["tuned"]
        use = f"{choice.model_name} with no remedy" if choice == choice.untouched else choice.label
        use += f", at a threshold near {scored[choice].means['threshold']:.2g} ({name} {value:.3f})"
        best = max(scored, key=self._merit)
        if DUMMY in scored and (best == DUMMY or scored[best].estimate(scored[DUMMY]).p_value >= ALPHA):
            rule = "flagging everyone" if scored[DUMMY].means["recall"] > 0.5 else "flagging no one"
            rule = "guessing" if self.goal.aim in OVER_ALL_THRESHOLDS else rule
            cause = "The columns say little about the class"
            if (auc := max(outcome.means["roc_auc"] for outcome in scored.values())) > 0.6:
                cause = f"The models do rank the rows (ROC AUC {auc:.2f}), but that is worth little on this metric"
            few = f", or {counted(self.positives, 'positive row')} are too few to tell" * (self.positives < 500)
            return f"Nothing here detectably beats {rule} on {name}. {cause}{few}."
        verdicts = self.table["verdict"].value_counts()
        remedies = int(verdicts.reindex(["better", "worse", TIE]).sum())
        sentences = self._illusion(remedies)
        gaps = [outcome.estimate(scored[choice]) for outcome in self.learners.values()]
        room = max(metric.sign * gap.mean + gap.margin() for gap in gaps)
        if room > (2 * WIDE * value if metric.sign < 0 else WIDE):
            sentences.append(
                f"The data is too small to tell which is best: with {counted(self.positives, 'positive row')}, "
                f"another recipe could be up to {room:.2g} better. Until there is more, the simplest choice is {use}."
            )
        else:
            sentences.append(f"Use {use}: it is the simplest recipe among those tied for best.")
        return " ".join(sentences)

    def _illusion(self, remedies: int) -> list[str]:
        if not remedies:
            return []
        better, worse = ((self.table["verdict"] == verdict).sum() for verdict in ("better", "worse"))

        def some(count: int, state: str) -> str:
            if remedies == 1:
                return f"the remedy {'is' if count else 'is not'} {state}"
            return f"{count or 'none'} of {remedies} remedies {'is' if count < 2 else 'are'} {state}"

        found = some(better, "detectably better")
        found += (
            "."
            if not worse
            else "; it is worse."
            if remedies == 1
            else f", and {worse} {'is' if worse < 2 else 'are'} worse."
        )
        if self.goal.aim in OVER_ALL_THRESHOLDS:
            return [f"On this metric, {found}"]
        judged = [recipe for recipe in self.scored if recipe.untouched in self.scored]
        ahead = sum(self._merit(r, "default") > self._merit(r.untouched, "default") for r in judged)
        looks = some(ahead, "ahead")
        return [f"At threshold 0.5, {looks} of the untouched model.", f"With every threshold tuned, {found}"]


def steadier(task: Task, plan: Validation) -> Validation:
    """Three repeats where positives are few: one pass can miss a large difference."""
    return replace(plan, repeats=3) if plan.repeats == 1 and task.counts[task.positive_code] < FEW_POSITIVES else plan


def with_baselines(recipes: Iterable[Recipe]) -> tuple[Recipe, ...]:
    given = list(recipes)
    needed = dict.fromkeys([*(recipe.untouched for recipe in given), DUMMY])
    return (*given, *(recipe for recipe in needed if recipe not in given))


def compare_stepwise(task: Task, recipes: Iterable[Recipe], plan: Validation, goal: Goal) -> Iterator[Comparison]:
    """The comparison so far, each time a recipe finishes. Baselines run first."""
    if goal.aim not in COMPARABLE:
        raise ImbcoreError(f'Recipes cannot be compared on "{goal.aim}". Use {listed(COMPARABLE, 20)}.')
    goal.row_costs(task)
    everything = with_baselines(recipes)
    if known := results.find(task, key := ("comparison", everything, plan, goal)):
        yield known
        return
    order = sorted(dict.fromkeys(everything), key=lambda recipe: recipe != recipe.untouched)
    outcomes: dict[Recipe, Outcome | str] = {}
    for recipe, run in zip(order, evaluate_all(task, order, plan), strict=True):
        try:
            outcomes[recipe] = outcome_of(task, run, goal) if isinstance(run, Run) else str(run)
        except ImbcoreError as error:
            outcomes[recipe] = str(error)
        so_far = Comparison(everything, dict(outcomes), plan, goal, int(task.counts[task.positive_code]))
        yield results.keep(task, key, so_far) if so_far.is_complete else so_far


def compare(
    task: Task, recipes: Iterable[Recipe], plan: Validation | None = None, metric: str | Goal = "f1"
) -> Comparison:
    """Judge each recipe against the same model untouched, on the same folds, with both thresholds tuned.

    Pass a `Goal` as the metric to set F-beta's beta or the costs.
    """
    goal = metric if isinstance(metric, Goal) else Goal(metric)
    *_, last = compare_stepwise(task, recipes, plan or steadier(task, Validation()), goal)
    return last
