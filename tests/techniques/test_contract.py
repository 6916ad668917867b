"""Every sampler and every model, on every kind of table."""

from functools import cache

import numpy as np
import pytest

import imbcore
from imbcore import MODELS, SAMPLERS, ImbcoreError, Recipe, Task, Validation
from imbcore.techniques.recipe import why_not
from tests.tables import KINDS

PLAN = Validation(kind="split")
SMALL = {"n_estimators": 5, "max_iter": 5, "epochs": 5}


@cache
def task_of(kind):
    return Task.from_table(KINDS[kind](), "kind" if kind == "text" else "label")


def check(kind, recipe):
    """A run, unless the entry declares that it cannot take this kind of table: then a message."""
    task = task_of(kind)
    if why_not(recipe.sampling.entry, task) or why_not(recipe.model_entry, task):
        with pytest.raises(ImbcoreError, match=r"\. "):
            imbcore.evaluate(task, recipe, PLAN)
        return None
    run = imbcore.evaluate(task, recipe, PLAN)
    for fold in run.folds:
        assert np.allclose(fold.scores.sum(axis=1), 1)
        assert ((fold.scores >= 0) & (fold.scores <= 1)).all()
        assert fold.balance.after.all()
    return run


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sampler_gives_a_valid_run_on_every_table_that_it_declares(sampler, kind):
    if check(kind, Recipe(sampler)) is None or sampler == "instance_hardness":
        return
    task = task_of(kind)
    rows = imbcore.resample(task, Recipe(sampler))
    assert rows["origin"].isin(["kept", "removed"]).sum() == len(task.y)
    for name in task.columns_of("category"):
        assert set(rows[name].dropna()) <= set(task.frame[name].dropna())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", MODELS)
def test_a_model_gives_a_valid_run_on_every_table_that_it_declares(model, kind):
    options = {option.id: SMALL[option.id] for option in MODELS[model].options if option.id in SMALL}
    check(kind, Recipe("smote" if kind == "text" else "none", model=model, model_options=options))


@pytest.mark.parametrize("model", MODELS)
def test_weights_change_the_scores_or_are_refused(model):
    task = task_of("numeric")
    options = {option.id: 10 for option in MODELS[model].options if option.id in SMALL}
    weighted = Recipe(weights=10, model=model, model_options=options)
    if not MODELS[model].takes_weights:
        with pytest.raises(ImbcoreError, match="takes no weights"):
            imbcore.evaluate(task, weighted, PLAN)
        return
    plain, heavy = (imbcore.evaluate(task, it, PLAN).curve.mean_score for it in (weighted.baseline, weighted))
    assert heavy > plain


@pytest.mark.parametrize("entry", [*SAMPLERS.values(), *MODELS.values()], ids=lambda entry: entry.id)
def test_options_refuse_nonsense_and_accept_their_defaults(entry):
    assert entry.changed(entry.settings({})) == {}
    for given in [{"no_such_option": 1}, *({option.id: float("nan")} for option in entry.options)]:
        with pytest.raises(ImbcoreError):
            entry.changed(given)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", MODELS)
def test_every_model_works_on_the_opening_example(model):
    options = {option.id: SMALL[option.id] for option in MODELS[model].options if option.id in SMALL}
    assert imbcore.evaluate(imbcore.example("fraud"), Recipe(model=model, model_options=options)).curve.rows == 5000
