import gc
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeClassifier

import imbcore
from imbcore import ImbcoreError, Recipe, Task, Validation, cache
from imbcore.evaluation import resampled_table
from imbcore.evaluation.time_estimates import ASK_FIRST_SECONDS, expected_seconds, rows_within
from imbcore.metrics import Curve
from imbcore.runtime import Abandoned, Watch, checkpoint, in_parallel, watching
from tests import tables

S = {"random_state": 3}


@pytest.mark.parametrize(
    ("recipe", "steps"),
    [
        (Recipe(), [LogisticRegression()]),
        (Recipe("smote", 0.5), [SMOTE(sampling_strategy=0.5, **S), LogisticRegression()]),
        (Recipe("adasyn"), [ADASYN(**S), LogisticRegression()]),
        (Recipe("tomek", weights="balanced"), [TomekLinks(), LogisticRegression(class_weight="balanced")]),
        (Recipe("smote_enn", weights=2), [SMOTEENN(**S), LogisticRegression(class_weight={0: 1, 1: 2})]),
        (
            Recipe("random_over", model="tree"),
            [RandomOverSampler(**S), DecisionTreeClassifier(min_samples_leaf=10, **S)],
        ),
        (Recipe("random_under", model="forest"), [RandomUnderSampler(**S), RandomForestClassifier(**S)]),
        (Recipe(model="boosting"), [HistGradientBoostingClassifier(**S)]),
    ],
    ids=lambda it: getattr(it, "label", ""),
)
def test_scores_equal_the_same_pipelines(recipe, steps):
    frame = tables.numeric()
    frame.loc[::9, "v3"] = np.nan
    run = imbcore.evaluate(Task.from_table(frame), recipe, Validation(seed=3))
    np.testing.assert_allclose(run.scores["score"], tables.plain_scores(frame, *steps, seed=3), atol=1e-9)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=2, max_size=40).filter(
        lambda it: len({a for a, _ in it}) == 2
    ),
    st.integers(0, 9),
)
def test_metrics_equal_scikit_learns_at_any_threshold_ties_included(rows, eighths):
    actual, scores = np.array([a for a, _ in rows]), np.array([s / 8 for _, s in rows])
    curve, flagged = Curve.of(scores, actual), scores >= eighths / 8
    tn, fp, fn, tp = metrics.confusion_matrix(actual, flagged).ravel()
    specificity = metrics.recall_score(~actual, ~flagged)
    expected = {
        "tp": tp, "fp": fp, "fn": fn, "tn": tn,
        "recall": metrics.recall_score(actual, flagged),
        "precision": metrics.precision_score(actual, flagged, zero_division=np.nan),
        "f1": metrics.f1_score(actual, flagged),
        "f_beta": metrics.fbeta_score(actual, flagged, beta=3),
        "accuracy": metrics.accuracy_score(actual, flagged),
        "majority_accuracy": max(actual.mean(), 1 - actual.mean()),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, flagged),
        "specificity": specificity,
        "false_positive_rate": 1 - specificity,
        "g_mean": np.sqrt(specificity * metrics.recall_score(actual, flagged)),
        "mcc": metrics.matthews_corrcoef(actual, flagged) if 0 < flagged.sum() < len(rows) else np.nan,
        "roc_auc": metrics.roc_auc_score(actual, scores),
        "average_precision": metrics.average_precision_score(actual, scores),
        "brier": metrics.brier_score_loss(actual, scores),
    }  # fmt: skip
    assert curve.summary(eighths / 8, beta=3) == pytest.approx(expected, nan_ok=True)
    assert all(curve.at(curve.threshold_of(at)) == curve.entry(at) for at in range(len(curve.scores) + 1))


@pytest.mark.parametrize("sampler", ["smote", "random_over"])
def test_resampling_pure_noise_finds_nothing(sampler):
    recipe = Recipe(sampler, model="forest", model_options={"n_estimators": 25})
    assert imbcore.evaluate(imbcore.example("noise"), recipe).metrics()["roc_auc"] == pytest.approx(0.5, abs=0.05)


def test_folds_are_repeated_stratified_and_metrics_pool_the_first_repeat():
    frame = tables.numeric()
    run = imbcore.evaluate(Task.from_table(frame), Recipe(), Validation(4, 2, seed=5))
    for number, (_, test) in enumerate(
        RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=5).split(frame, frame.label)
    ):
        assert run.scores.query(f"repeat == {number // 4} and fold == {number % 4}")["row"].tolist() == test.tolist()
    first = run.scores.query("repeat == 0")
    assert run.metrics()["roc_auc"] == pytest.approx(metrics.roc_auc_score(first.actual, first.score))


def test_rows_keep_their_place_in_the_table_when_some_have_no_label():
    frame = tables.numeric().astype({"label": float})
    frame.loc[[0, 5], "label"] = np.nan
    scores = imbcore.evaluate(Task.from_table(frame)).scores
    assert scores["row"].tolist() == frame.dropna().index.tolist()
    assert scores["actual"].tolist() == (frame.label.dropna() == 1).tolist()


def test_many_classes_give_scikit_learns_matrix_and_per_class_metrics():
    frame = tables.many_classes()
    run = imbcore.evaluate(Task.from_table(frame))
    called = np.array(["low", "mid", "top"])[
        tables.plain_scores(frame, LogisticRegression(), positive=slice(None)).argmax(axis=1)
    ]
    np.testing.assert_array_equal(run.confusion(), metrics.confusion_matrix(frame.label, called))
    np.testing.assert_allclose(run.per_class()["f1"][:3], metrics.f1_score(frame.label, called, average=None))
    assert run.per_class().loc["macro average", "recall"] == pytest.approx(
        metrics.recall_score(frame.label, called, average="macro")
    )


def test_a_group_never_trains_on_itself_and_takes_its_copies_along():
    frame = tables.dated()
    frame = pd.concat([frame, frame.head(1).assign(site="elsewhere")], ignore_index=True)
    for split in imbcore.splits(
        Task.from_table(frame, drop=["site"]), Validation(kind="group", column="site", repeats=2)
    ):
        assert not set(frame.site[split.train]) & set(frame.site[split.test])
        assert (0 in split.test) == (300 in split.test)


def test_by_time_trains_on_the_past_only():
    frame = tables.dated()
    order = np.argsort(frame.when.to_numpy())
    plan = Validation(kind="time", column="when")
    for split, (past, now) in zip(
        imbcore.splits(Task.from_table(frame), plan), TimeSeriesSplit(5).split(order), strict=True
    ):
        assert (split.train.tolist(), split.test.tolist()) == (order[past].tolist(), order[now].tolist())
    monthly = frame.assign(when=frame.when.dt.month)
    for split in imbcore.splits(Task.from_table(monthly), plan):
        assert monthly.when[split.train].max() < monthly.when[split.test].min()


def test_a_final_set_is_seen_by_nothing_until_it_is_opened():
    frame = tables.numeric()
    task = imbcore.set_aside(Task.from_table(frame), 0.2)
    assert (task.class_counts, np.bincount(task.final.y).tolist()) == ({0: 208, 1: 32}, [52, 8])
    spoiled = frame.copy()
    spoiled.loc[task.final.frame.index, "v0"] += 1000
    other = imbcore.set_aside(Task.from_table(spoiled), 0.2)
    pd.testing.assert_frame_equal(imbcore.evaluate(task).scores, imbcore.evaluate(other).scores)
    assert imbcore.final_curve(task, Recipe()).rows == 60


def test_a_second_file_can_be_the_final_set():
    task, second = Task.from_table(tables.mixed()), tables.mixed(seed=1).rename(columns=str.upper)
    assert imbcore.final_curve(imbcore.with_final_table(task, imbcore.Table("b", second)), Recipe()).positives == 40
    with pytest.raises(ImbcoreError, match='lacks "v3"'):
        imbcore.with_final_table(task, imbcore.Table("b", second.drop(columns="V3")))
    with pytest.raises(ImbcoreError, match="Spell the labels"):
        imbcore.with_final_table(task, imbcore.Table("b", second.assign(LABEL=5)))


def test_identical_work_is_done_once_and_freed_with_its_task(monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *args, **named: fits.append(1) or fit(*args, **named))
    task = Task.from_table(tables.numeric())
    visitors = [threading.Thread(target=imbcore.evaluate, args=(task, Recipe("smote"))) for _ in range(4)]
    [it.start() for it in visitors], [it.join() for it in visitors]
    imbcore.compare(task, [Recipe("smote"), Recipe("smote", weights="balanced")], Validation())
    assert len(fits) == 10
    token = task.token
    del task, visitors
    gc.collect()
    cache.release_departed()
    assert not [
        key for pool in (cache.results, cache.matrices, cache.resamplings) for key in pool.entries if key[0] == token
    ]


def test_one_changed_cell_is_another_task():
    frame = tables.numeric()
    first = imbcore.evaluate(Task.from_table(frame)).scores["score"][7]
    frame.loc[7, "v0"] += 5
    assert imbcore.evaluate(Task.from_table(frame)).scores["score"][7] != first


def test_stopped_work_ends_at_its_next_checkpoint():
    watch, started = Watch(), []

    def job():
        started.append(1)
        watch.stopped = True
        checkpoint()

    with watching(watch), pytest.raises(Abandoned):
        list(in_parallel([job] * 200))
    assert len(started) < 100


def test_rows_too_many_for_the_cache_are_still_resampled_once(monkeypatch):
    runs, run = [], SMOTE.fit_resample
    monkeypatch.setattr(SMOTE, "fit_resample", lambda *args, **named: runs.append(1) or run(*args, **named))
    monkeypatch.setattr(cache.resamplings.entries, "getsizeof", lambda _: 2**40)
    task = Task.from_table(tables.numeric())
    resampled_table.picture(task, Recipe("smote_tomek").sampling, None)
    assert len(runs) == 1
    imbcore.evaluate(task, Recipe("smote", weights="balanced"))
    assert len(runs) == 1 + 5
    assert not [key for key in cache.resamplings.entries.in_use if key[0] == task.token]


def test_slow_work_is_foreseen_and_a_sample_keeps_the_prevalence():
    task, plan = Task.from_table(tables.numeric(100_000, 1000)), Validation()
    assert (
        expected_seconds(task, [Recipe("smote")], plan)
        < ASK_FIRST_SECONDS
        < expected_seconds(task, [Recipe(model="svm")], plan)
    )
    sample = task.sample(rows_within(task, [Recipe(model="svm")], plan, 15))
    assert sample.prevalence == pytest.approx(0.01, abs=0.0005)
    assert expected_seconds(sample, [Recipe(model="svm")], plan) < 30


def test_a_final_set_is_never_empty():
    task = Task.from_table(tables.numeric().assign(day=[0] * 290 + [1] * 10), "label")
    with pytest.raises(ImbcoreError, match="more different values"):
        imbcore.set_aside(task, 0.2, Validation(kind="time", column="day"))
