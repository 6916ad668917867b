"""A repair must repair, and a model must do what its label says, whatever the table's size or classes."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score

import imbcore
from imbcore import Recipe, Task, Validation
from imbcore.data.generated import noise
from imbcore.metrics import macro_score
from imbcore.techniques.models import MODELS
from tests import tables

SPLIT = Validation(kind="split", test_share=0.5)
SMALL = {"n_estimators": 10, "max_iter": 20}


@pytest.fixture(scope="module")
def fraud():
    return imbcore.example("fraud")


@pytest.mark.parametrize("model", MODELS)
def test_every_model_works_at_its_defaults_on_the_opening_example(fraud, model):
    auc = imbcore.evaluate(fraud, Recipe(model=model), SPLIT).curve.roc_auc
    assert auc == 0.5 if model == "dummy" else auc > 0.55


def test_rusboost_works_in_every_fold_of_the_opening_example(fraud):
    assert imbcore.evaluate(fraud, Recipe(model="rusboost")).curve.roc_auc > 0.7


@pytest.mark.parametrize("model", MODELS)
def test_prior_correction_restores_the_prevalence_and_does_not_hurt_the_brier_score(fraud, model):
    entry = MODELS[model]
    sampler = "none" if entry.majority_only or entry.family == "For imbalance" else "random_over"
    options = {it.id: min(it.default, SMALL[it.id]) for it in entry.options if it.id in SMALL}
    broken, repaired = (
        imbcore.evaluate(fraud, Recipe(sampler, model=model, model_options=options, calibration=it), SPLIT).curve
        for it in ("none", "prior")
    )
    assert repaired.mean_score == pytest.approx(fraud.prevalence, abs=0.01)
    assert repaired.brier <= broken.brier


@pytest.mark.parametrize("sampler", ["none", "random_over"])
def test_boosting_fits_every_tree_on_a_large_table(sampler):
    task = Task.from_table(noise(10_500))
    recipe = Recipe(sampler, model="boosting", model_options={"max_iter": 30})
    assert imbcore.deploy(task, recipe).model_.n_iter_ == 30


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("macro_recall", balanced_accuracy_score),
        ("balanced_accuracy", balanced_accuracy_score),
        ("macro_f1", lambda y, predicted: f1_score(y, predicted, average="macro")),
    ],
)
def test_many_classes_are_compared_by_scikit_learns_macro_figures(metric, reference):
    task, plan = Task.from_table(tables.many_classes()), Validation()
    folds = imbcore.evaluate(task, Recipe(), plan).folds
    expected = np.mean([reference(task.y[it.split.test], it.scores.argmax(axis=1)) for it in folds])
    assert imbcore.compare(task, [Recipe()], plan, metric).table["default"][0] == pytest.approx(expected)


def test_a_class_that_is_never_predicted_counts_as_zero():
    y, predicted = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 0, 0])
    scores = np.eye(3)[predicted]
    assert macro_score("macro_f1", y, scores) == pytest.approx(f1_score(y, predicted, average="macro"))
    assert macro_score("macro_recall", y, scores) == pytest.approx(balanced_accuracy_score(y, predicted))
