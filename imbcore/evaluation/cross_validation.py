"""Fitting recipes on folds, side by side, and sharing every stage that they have in common."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from imbcore.cache import Memo, matrices, resamplings, results, size_of
from imbcore.data.splitters import Split
from imbcore.data.task import Task, schema_of
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError, first_sentence
from imbcore.evaluation.runs import Fold, Run
from imbcore.evaluation.splits import Plan, resolve_plan, splits
from imbcore.evaluation.time_estimates import expected_seconds
from imbcore.memory import MB
from imbcore.metrics import shift_odds
from imbcore.runtime import compute, in_parallel
from imbcore.techniques.own_scores import column_scores
from imbcore.techniques.pipeline import Balance, ImbalancedClassifier, fit_each, trains_together
from imbcore.techniques.preprocessing import MOST_LEVELS, Coded, Coder
from imbcore.techniques.recipe import Recipe, make_pipeline, member_recipe, preprocessing_of
from imbcore.techniques.training_set import TrainingSet
from imbcore.values import read_only

Job = Callable[[], tuple[Fold, ...] | ImbcoreError]
QUICK_CELLS, QUICK_SECONDS = 500_000, 0.2


@matrices
def coded_rows(task: Task) -> tuple[Coder, Coded]:
    has_little_text = not task.columns_of("text") or (size_of(task.frame) < MB and not task.choices.lemmatise)
    return compute(partial(Coder.of, schema_of(task), task.frame, preprocessing_of(task)), has_little_text)


def is_quick(task: Task, recipe: Recipe) -> bool:
    """Whether a fit is sure to be short and small, and so need not go where it can be killed.

    That takes a small table, and a plain linear model with no options, since an option can make any fit endless.
    """
    if recipe.model not in ("logistic", "dummy") or recipe.model_options or recipe.sampler_options or recipe.grow:
        return False
    coder, coded = coded_rows(task)
    width = coded.numbers.shape[1] + sum(min(len(levels), MOST_LEVELS) for levels in coder.levels.values())
    cells = (len(task.y) * width + sum(words.nnz for words in coded.words)) * (len(task.classes) - 1)
    is_pairwise = recipe.sampler != "none" and not (coder.numbers or coder.dates or coder.vocabularies)
    return cells <= QUICK_CELLS and not is_pairwise and expected_seconds(task, [recipe], Validation()) <= QUICK_SECONDS


def training_set(task: Task, split: Split) -> TrainingSet:
    """The split's rows, with every stage shared among all the work on this task."""
    return TrainingSet(task.splitter, *coded_rows(task), split, matrices.memo(task), resamplings.memo(task))


@contextmanager
def explain_failure(recipe: Recipe) -> Iterator[None]:
    """Turn a model's own complaint into a message with advice."""
    try:
        yield
    except ImbcoreError:
        raise
    except MemoryError as error:
        raise ImbcoreError("This needs more memory than is free. Use a sample, or another recipe.") from error
    except ValueError as error:
        entry, said = recipe.model_entry, first_sentence(error)
        raise ImbcoreError(f"{entry.label} cannot work on these rows ({said}). {entry.advice}") from error


@dataclass(frozen=True, eq=False)
class FoldJob:
    """One unit of work: fit a recipe on some splits, and score their held-out rows.

    It holds all that it needs and no task, so it can be pickled and run in another process.
    """

    recipe: Recipe
    pipeline: ImbalancedClassifier
    sets: tuple[TrainingSet, ...]
    memo: Memo
    is_quick: bool

    def __call__(self) -> tuple[Fold, ...] | ImbcoreError:
        try:
            with explain_failure(self.recipe):
                return self.folds()
        except ImbcoreError as error:
            return ImbcoreError(str(error))  # without the traceback, which holds the fold's matrices

    def folds(self) -> tuple[Fold, ...]:
        return self.memo((self.recipe, *(part.split for part in self.sets)), self._fit)

    @property
    def _is_one_fit(self) -> bool:
        return not self.recipe.tune and self.recipe.calibration == "none" and len(self.sets) == 1

    def _fit(self) -> tuple[Fold, ...]:
        if self._is_one_fit and self.recipe.members and not self.sets[0].coder.vocabularies:
            return (self._blend(),)
        folds = compute(self._fit_and_score, self.is_quick)  # From a worker, each has a needless copy of its split.
        return tuple(replace(fold, split=part.split) for fold, part in zip(folds, self.sets, strict=True))

    def _fit_and_score(self) -> tuple[Fold, ...]:
        if self._is_one_fit and self.recipe.weights == "balanced":
            rows = self.sets[0].resample(self.recipe.sampling)  # held, so that the fit finds them however large
            if not np.ptp(np.bincount(rows.y)):  # Equal classes get equal weights, so this is the unweighted fit.
                unweighted = copy(self.pipeline).set_params(weights=None)
                return replace(self, recipe=replace(self.recipe, weights=None), pipeline=unweighted).folds()
        pairs = zip(fit_each(self.pipeline, self.sets), self.sets, strict=True)
        return tuple(Fold.of(self.recipe, *pair) for pair in pairs)

    def _blend(self) -> Fold:
        """Its members see the same rows as they do alone, so their fits are shared."""
        folds = [
            replace(
                self, recipe=member_recipe(name, self.recipe), pipeline=copy(self.pipeline).set_params(model=it)
            ).folds()[0]
            for name, it in self.pipeline.model.estimators
        ]
        positive, factor = self.pipeline.classes.positive, self.pipeline.odds_factor
        each = [shift_odds(fold.scores, positive, 1 / factor) for fold in folds]
        scores = shift_odds(np.average(each, axis=0, weights=self.pipeline.model.weights), positive, factor)
        return replace(folds[0], recipe=self.recipe, scores=read_only(scores))


def _given_folds(task: Task, recipe: Recipe, column: str, cuts: Sequence[Split]) -> tuple[Fold, ...]:
    """Folds for a column of scores. They matter only to choose each threshold on other rows."""
    scores, direction = column_scores(task, column)
    is_positive, folds = np.arange(len(task.classes)) == task.positive_code, []
    for cut in cuts:
        own, counts = scores[cut.test, None], np.bincount(task.y[cut.train], minlength=len(task.classes))
        by_class = read_only(np.where(is_positive, own, 1 - own))
        folds.append(Fold(cut, recipe, by_class, Balance(counts, counts, counts), (), False, None, False, direction))
    return tuple(folds)


def fold_jobs(task: Task, recipe: Recipe, cuts: Sequence[Split]) -> list[FoldJob]:
    """A job for each fold, or for each repeat if the model trains its folds together."""
    pipeline, quick = make_pipeline(task, recipe, cuts[0].plan), is_quick(task, recipe)
    batches = groupby(cuts, lambda cut: cut.repeat if trains_together(pipeline.model) else cut)
    sets = (tuple(training_set(task, cut) for cut in batch) for _, batch in batches)
    return [FoldJob(recipe, pipeline, each, results.memo(task), quick) for each in sets]


def score_all(
    task: Task, work: Sequence[tuple[Recipe, Sequence[Split]]], seconds: float
) -> Generator[list[Fold] | ImbcoreError, None, None]:
    """Each recipe's folds as they finish, or the first reason that one of them failed."""
    planned: list[list[Job] | ImbcoreError] = []
    for recipe, cuts in work:
        try:
            if recipe.score_column:
                planned.append([partial(tuple, _given_folds(task, recipe, recipe.score_column, cuts))])
            else:
                planned.append([*fold_jobs(task, recipe, cuts)])
        except ImbcoreError as error:
            planned.append(error)
    with closing(in_parallel([job for jobs in planned if isinstance(jobs, list) for job in jobs], seconds)) as finished:
        for jobs in planned:
            batches = list(islice(finished, len(jobs))) if isinstance(jobs, list) else [jobs]
            errors = [batch for batch in batches if isinstance(batch, ImbcoreError)]
            yield errors[0] if errors else [fold for batch in batches if isinstance(batch, tuple) for fold in batch]


def finished_run(task: Task, recipe: Recipe, plan: Validation) -> Run | None:
    return results.find(task, ("run", recipe, plan))


def evaluate_all(task: Task, recipes: Sequence[Recipe], plan: Validation) -> Iterator[Run | ImbcoreError]:
    """Each recipe's run on the same folds, in order. A recipe that fails gives its error instead."""
    cuts = splits(task, plan)
    known = [finished_run(task, recipe, plan) for recipe in recipes]
    new = [recipe for recipe, run in zip(recipes, known, strict=True) if run is None]
    with closing(score_all(task, [(recipe, cuts) for recipe in new], expected_seconds(task, new, plan))) as fresh:
        for recipe, run in zip(recipes, known, strict=True):
            if run is not None:
                yield run
            elif isinstance(folds := next(fresh), ImbcoreError):
                yield folds
            else:
                yield results.keep(task, ("run", recipe, plan), Run.of(task, recipe, plan, folds))


def evaluate(task: Task, recipe: Recipe | None = None, plan: Plan = None) -> Run:
    """Cross-validate a recipe: score every row with a model that never saw it.

    Repeating a call on the same task costs nothing.

    Parameters
    ----------
    task : Task
    recipe : Recipe, optional
        By default, logistic regression with no technique.
    plan : Validation or scikit-learn splitter, optional
        By default, ``task.validation``.

    Returns
    -------
    Run

    Examples
    --------
    >>> run = evaluate(example("fraud"), Recipe("smote"))
    >>> run.metrics(threshold=0.3)["recall"]
    """
    (run,) = evaluate_all(task, [recipe or Recipe()], resolve_plan(task, plan))
    if isinstance(run, ImbcoreError):
        raise run
    return run
