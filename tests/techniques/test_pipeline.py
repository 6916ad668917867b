"""The estimator among scikit-learn's tools, and users' own objects inside it."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from imblearn import FunctionSampler
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import SMOTE, SMOTENC
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)

import imbcore
from imbcore import ImbcoreError, Recipe, Task, Validation
from imbcore.evaluation.cross_validation import fold_jobs
from tests import tables

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def named(frame, names=("ok", "fraud")):
    return frame.assign(label=np.array(names)[frame.label])


@pytest.mark.parametrize(
    ("make", "recipe"),
    [
        (lambda: named(tables.gappy()), Recipe("smote", 0.5, 3)),
        (lambda: named(tables.dated(), (1, 2)), Recipe("adasyn", calibration="isotonic")),
        (lambda: tables.text().rename(columns={"kind": "label"}), Recipe("random_over", model="naive_bayes")),
        (tables.many_classes, Recipe("smote", tune="ratio", weights={"mid": 2})),
        (tables.awkward_cells, Recipe(model="network", model_options={"epochs": 3, "early_stopping": True})),
    ],
)
def test_scikit_learns_cross_validation_of_the_pipeline_equals_ours(make, recipe):
    task = Task.from_table(frame := make(), "label", copies_together=False)
    pipeline = imbcore.make_pipeline(task, recipe)
    theirs = cross_val_predict(pipeline, frame.drop(columns="label"), frame.label, cv=FOLDS, method="predict_proba")
    np.testing.assert_allclose(imbcore.evaluate(task, recipe).scores["score"], theirs[:, task.positive_code], atol=1e-8)
    fitted = clone(pipeline).fit(frame, frame.label)
    np.testing.assert_allclose(
        imbcore.deploy(task, recipe).predict_proba(frame), fitted.predict_proba(frame), atol=1e-8
    )


def test_scorers_searches_and_importance_work_on_raw_columns():
    frame = named(tables.mixed()).assign(nothing=np.random.default_rng(0).random(300))
    task, X, y = Task.from_table(frame, "label"), frame.drop(columns="label"), frame.label
    pipeline, scores = imbcore.make_pipeline(task, Recipe("smote")), imbcore.evaluate(task, Recipe("smote")).scores
    ours = [roc_auc_score(fold.actual, fold.score) for _, fold in scores.groupby("fold")]
    for labels in (y, y == "fraud", (y == "ok").astype(int)):
        assert cross_val_score(pipeline, X, labels, cv=FOLDS, scoring="roc_auc") == pytest.approx(ours)
    grid = {"sampler": ["none", "random_over"], "model__C": [1e-4, 1]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", error_score="raise").fit(X, y)
    assert search.best_params_ == {"sampler": "none", "model__C": 1}
    found = permutation_importance(search.best_estimator_, X, y, scoring="roc_auc", random_state=0).importances_mean
    assert found.max() > 0.05 > abs(found[-1])


@pytest.mark.parametrize("sampler", [SMOTE(k_neighbors=3), SMOTEENN(), RandomUnderSampler(sampling_strategy=0.5)])
def test_a_users_own_objects_score_as_in_a_plain_pipeline(sampler):
    frame, model = tables.numeric(), ExtraTreesClassifier(10, random_state=4)
    run = imbcore.evaluate(Task.from_table(frame), Recipe(sampler, model=model))
    expected = tables.plain_scores(frame, clone(sampler).set_params(random_state=0), model)
    np.testing.assert_allclose(run.scores["score"], expected)


def test_a_users_objects_name_classes_by_label_and_make_no_impossible_category():
    task = Task.from_table(named(tables.mixed(), (1, 2)))
    weighted = imbcore.evaluate(task, Recipe(model=LogisticRegression(class_weight={1: 1, 2: 5})))
    np.testing.assert_allclose(weighted.scores["score"], imbcore.evaluate(task, Recipe(weights=5)).scores["score"])
    for sampler in (SMOTE(sampling_strategy={2: 100}), SMOTENC(["v0", "v2"], sampling_strategy={2: 100})):
        made = imbcore.resample(task, Recipe(sampler)).query("origin == 'synthetic'")
        assert (len(made), set(made.label), set(made.v1)) == (60, {2}, {0, 1})
    assert imbcore.evaluate(task, Recipe(model=RidgeClassifier())).curve.roc_auc > 0.7


def test_the_origin_of_each_row_is_found_for_a_sampler_that_does_not_say():
    every_other = FunctionSampler(func=lambda X, y: (X[::2], y[::2]))
    origins = imbcore.resample(Task.from_table(tables.equal_rows()), Recipe(every_other))["origin"]
    assert origins.value_counts().to_dict() == {"kept": 170, "removed": 170}
    assert origins[120:260].tolist() == ["kept", "removed"] * 70


def test_a_built_in_model_takes_any_of_its_librarys_parameters():
    options = {"n_estimators": 7, "max_features": "log2", "max_depth": None, "class_weight": {0: 1, 1: 3}}
    run = imbcore.evaluate(Task.from_table(frame := tables.numeric()), Recipe(model="forest", model_options=options))
    np.testing.assert_allclose(
        run.scores["score"], tables.plain_scores(frame, RandomForestClassifier(**options, random_state=0))
    )
    with pytest.raises(ImbcoreError, match="criterion"):
        Recipe(model="forest", model_options={"criterion": "luck"})


@pytest.mark.parametrize("cv", [KFold(3), StratifiedKFold(4), TimeSeriesSplit(3), ShuffleSplit(3, random_state=1)])
def test_any_splitter_is_a_plan(cv):
    task = Task.from_table(frame := tables.numeric())
    theirs = [(train.tolist(), test.tolist()) for train, test in cv.split(frame, frame.label)]
    assert [(it.train.tolist(), it.test.tolist()) for it in imbcore.splits(task, cv)] == theirs
    plain = cross_val_score(imbcore.make_pipeline(task), frame, frame.label, cv=cv, scoring="roc_auc")
    assert imbcore.compare(task, [Recipe()], cv).table["roc_auc"][0] == pytest.approx(plain.mean())
    assert imbcore.decide(task, Recipe(), imbcore.Goal(), cv).honest.rows <= 300


def test_a_splitter_cannot_train_on_a_copy_of_a_test_row_and_one_that_needs_groups_says_so():
    frame = tables.numeric()
    run = imbcore.evaluate(Task.from_table(frame.iloc[[*range(300), *range(50)]]), Recipe(), KFold(3))
    assert run.folds[0].split.train.max() == 299
    assert "Copies of test rows" in run.notes[0]
    with pytest.raises(ImbcoreError, match="needs groups"):
        imbcore.evaluate(Task.from_table(frame), Recipe(), GroupKFold())


def test_a_unit_of_work_can_be_pickled_and_gives_the_same_scores():
    task, recipe = Task.from_table(tables.mixed()), Recipe("smote_tomek", calibration="sigmoid")
    job = fold_jobs(task, recipe, imbcore.splits(task))[0]
    sent = pickle.dumps(job)
    assert b"imbcore.data.task" not in sent
    np.testing.assert_array_equal(pickle.loads(sent)()[0].scores, imbcore.evaluate(task, recipe).folds[0].scores)


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it)), lambda it: it])
def test_an_edited_task_is_scored_afresh(copier):
    frame = tables.numeric()
    imbcore.evaluate(task := Task.from_table(frame))
    for edit in (lambda it: it.__setitem__("v0", it["v1"] ** 2), lambda it: it.loc.__setitem__((7, "v2"), 9.0)):
        edit((task := copier(task)).frame), edit(frame)
        np.testing.assert_allclose(
            imbcore.evaluate(task).scores["score"], tables.plain_scores(frame, LogisticRegression())
        )
    task.frame["label"] = 1 - task.frame["label"]
    with pytest.raises(ImbcoreError, match="labels were edited"):
        imbcore.evaluate(task)


def test_nothing_that_a_caller_holds_can_change_a_later_result():
    task, own = Task.from_table(frame := tables.numeric()), LogisticRegression()
    recipe = Recipe(model=own, model_options={"tol": 1e-4})
    first = imbcore.deploy(task, recipe).predict_proba(frame)
    own.set_params(C=1e-3)
    imbcore.deploy(task, recipe).model_.coef_[:] = 0
    table = imbcore.compare(task, [recipe], Validation()).table
    table["tuned"] = 0.0
    with pytest.raises(TypeError):
        recipe.model_options.update(C=5)
    np.testing.assert_array_equal(imbcore.deploy(task, recipe).predict_proba(frame), first)
    assert imbcore.compare(task, [recipe], Validation()).table["tuned"][0] > 0
    assert Recipe(model=own) != Recipe(model=LogisticRegression()) == Recipe(model=LogisticRegression())


GLOBALS = """
import csv, threading, warnings, numpy, pandas, sklearn.linear_model, threadpoolctl
def state():
    pools = [it["num_threads"] for it in threadpoolctl.threadpool_info()]
    return csv.field_size_limit(), pools, numpy.geterr(), sklearn.get_config()
before = state()
import imbcore
assert len(imbcore.read_table(b'a,b\\n1,"' + b"x" * 200_000 + b'"\\n2,y\\n').frame.b[0]) == 200_000
callers = [threading.Thread(target=imbcore.evaluate, args=(imbcore.example(),)) for _ in range(4)]
[it.start() for it in callers], [it.join() for it in callers]
assert state() == before, (state(), before)
"""


def test_importing_and_concurrent_use_change_no_global_setting(importable):
    done = subprocess.run([sys.executable, "-c", GLOBALS], capture_output=True, text=True, env=importable)
    assert done.returncode == 0, done.stderr
