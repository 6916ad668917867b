from itertools import pairwise

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

import imbcore
from imbcore import MODELS, Goal, ImbcoreError, Recipe, Task, Validation
from imbcore.data.generated import noise
from imbcore.evaluation import search as searching
from imbcore.evaluation.comparison import LUCK, SMALL_LOSS
from imbcore.techniques import model_entry
from imbcore.techniques.boosting import FastBoosting
from imbcore.techniques.expanded_logistic import KernelLogistic
from pages.ui.links import decode, encode
from pages.ui.view import View
from tests import tables

PLAN = Validation(3)


def ring(rows, seed):
    """No straight line separates these classes."""
    frame = tables.numeric(rows, rows // 10, seed=seed).iloc[:, :4]
    frame[:] = np.random.default_rng(seed).normal(size=frame.shape)
    return frame.assign(label=(frame.v0**2 + frame.v1**2 + frame.v2 / 3 < 0.3).astype(int))


@pytest.fixture(scope="module")
def task():
    return Task.from_table(ring(900, 0), "label")


@pytest.fixture(scope="module")
def found(task):
    return imbcore.search(task, PLAN, "average_precision")


def test_the_winner_beats_logistic_regression_on_fresh_rows_as_it_says(task, found):
    fresh = ring(6000, 1)
    real = average_precision_score(fresh.label, imbcore.deploy(task, found.recommended).score_table(fresh)["score"])
    assert found.merit(found.recommended) - 0.03 < real
    assert real > 0.7 > 0.4 > found.merit(Recipe())
    assert found.gains["model"] == found.merit(found.best_model) - found.merit(Recipe())
    assert "for logistic regression" in found.conclusion


def test_it_is_deterministic_and_its_recipes_fit_in_links(task, found):
    assert imbcore.search(Task.from_table(ring(900, 0), "label"), PLAN, "average_precision").table.equals(found.table)
    for recipe in found.recipes:
        assert decode(encode(View(recipe=recipe))) == (View(recipe=recipe), [])


def test_only_the_last_step_is_complete(task):
    steps = list(searching.search_stepwise(task, PLAN, Goal()))
    assert [it.is_complete for it in steps] == [False] * (len(steps) - 1) + [True]
    assert all(len(a.outcomes) <= len(b.outcomes) for a, b in pairwise(steps))


@pytest.mark.parametrize("technique", [{}, {"sampler": "smote", "ratio": 0.5, "weights": 2}])
def test_a_blend_of_shared_fits_scores_as_the_fitted_pipeline_does(task, technique):
    recipe, folds = Recipe(model="blend", **technique), StratifiedKFold(3)
    theirs = cross_val_predict(
        imbcore.make_pipeline(task, recipe), task.frame, task.y, cv=folds, method="predict_proba"
    )
    np.testing.assert_allclose(imbcore.evaluate(task, recipe, folds).scores["score"], theirs[:, 1], atol=1e-9)


def test_greedy_weights_find_the_true_mixture():
    random = np.random.default_rng(0)
    chances = random.random((3, 200_000))
    actual = random.random(200_000) < 0.75 * chances[0] + 0.25 * chances[1]
    assert searching.greedy_weights(np.where(actual, chances, 1 - chances))[0].tolist() == [9, 3, 0]


def test_on_noise_nothing_beats_guessing():
    assert imbcore.search(Task.from_table(noise(600, 0.1), "class")).conclusion.startswith("Nothing here")


@pytest.mark.parametrize("frame", [tables.text, tables.dated, tables.categorical])
def test_every_kind_of_table_is_searched(frame):
    found = imbcore.search(Task.from_table(frame()), Validation(2))
    assert "failed" not in found.verdicts.values()
    assert found.merit(found.recommended) >= max(map(found.merit, found.learners)) - 2 * LUCK - SMALL_LOSS


def test_many_classes_are_judged_on_macro_f1():
    assert imbcore.search(imbcore.example("wine"), Validation(2)).goal.aim == "macro_f1"


def test_a_large_table_is_raced_and_then_scored_on_all_its_rows(task, monkeypatch):
    monkeypatch.setattr(searching, "RACE_ABOVE", 500)
    monkeypatch.setattr(searching, "RACE_ROWS", 400)
    found = imbcore.search(task, Validation(2))
    assert found.is_raced
    assert sum(found.scored[found.recommended].run.folds[0].balance.before) == 450
    assert found.merit(found.recommended) > found.merit(Recipe()) + 0.3


def test_a_noisy_model_is_not_recommended_for_being_noisy():
    fraud = imbcore.example("fraud")
    found = imbcore.compare(fraud, [Recipe(model="tree"), Recipe(model="splines"), Recipe("smote")], Validation())
    assert found.merit(found.recommended) >= max(map(found.merit, found.learners)) - LUCK


def test_a_missing_library_says_how_to_get_it(task, monkeypatch):
    assert model_entry._missing("no_such_library") == "needs: pip install no_such_library"
    monkeypatch.setattr(model_entry, "_missing", lambda library: f"needs: pip install {library}")
    with pytest.raises(ImbcoreError, match="pip install lightgbm"):
        imbcore.evaluate(task, Recipe(model="lightgbm"))
    assert MODELS["logistic"].missing is None


@pytest.mark.parametrize("seed", range(6))
def test_weighted_boosting_grows_the_librarys_own_trees(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(700, 2)), random.normal(size=700).round(1), random.integers(3, size=700)])
    y = random.random(700) < 0.1 + 0.3 * (X[:, 0] > 1)
    weights = [np.where(y, 7.0, 1.0), np.where(y, 0.5 / y.mean(), 0.5 / (~y).mean()), random.random(700)][seed % 3]
    settings, fresh = {"max_iter": 8, "max_bins": (20, 100)[seed % 2]}, random.normal(size=(500, 4))
    ours, theirs = (kind(**settings).fit(X, y, weights) for kind in (FastBoosting, HistGradientBoostingClassifier))
    np.testing.assert_array_equal(ours.predict_proba(fresh), theirs.predict_proba(fresh))


def test_the_kernel_model_finds_a_ring_among_columns_of_noise():
    def padded(rows, seed):
        frame = ring(rows, seed)
        return np.hstack([frame.iloc[:, :4], np.random.default_rng(9 + seed).normal(size=(rows, 20))]), frame.label

    (X, y), (fresh, actual) = padded(1500, 0), padded(3000, 1)
    ours = KernelLogistic(random_state=0).fit(X, y).predict_proba(fresh)[:, 1]
    unweighted = SVC().fit(X, y).decision_function(fresh)
    assert average_precision_score(actual, ours) > 0.15 + average_precision_score(actual, unweighted)
