import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import imbcore
from imbcore import Goal, Recipe, Task, Validation
from imbcore.data.generated import Shape, noise
from imbcore.evaluation.comparison import compare_stepwise
from imbcore.evaluation.significance import Estimate, holm
from imbcore.evaluation.study import STUDIES
from imbcore.techniques.recipe import tuning_values
from tests import tables


@pytest.fixture(scope="module")
def task():
    return Task.from_table(tables.numeric(600, 80))


def test_the_corrected_test_on_a_case_worked_by_hand():
    # Mean 0.03, variance 0.00025; times (1/5 + 1/4) and rooted: 0.0106066. So t = 2.828 on 4 degrees of freedom.
    estimate = Estimate.from_folds(np.array([0.01, 0.02, 0.03, 0.04, 0.05]), 1 / 4)
    assert estimate.error == pytest.approx(0.0106066, abs=1e-7)
    assert estimate.p_value == pytest.approx(0.04742, abs=1e-5)
    assert estimate.margin() == pytest.approx(2.776445 * 0.0106066, abs=1e-6)


def test_holm_on_a_case_worked_by_hand():
    adjusted, levels = holm([0.04, 0.01, 0.03, 0.005])
    assert adjusted.tolist() == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert levels.tolist() == pytest.approx([0.025, 0.05 / 3, 0.025, 0.0125])


def test_rows_come_in_the_order_given_and_baselines_last(task):
    recipes = [Recipe("smote"), Recipe(weights=2, model="knn"), Recipe("tomek", model="tree"), Recipe()]
    table = imbcore.compare(task, recipes, Validation()).table
    assert table["model"].tolist() == ["logistic", "knn", "tree", "logistic", "knn", "tree", "dummy"]
    assert table["verdict"][[1, 3, 4, 5, 6]].tolist() == ["failed", *["baseline"] * 4]
    assert "takes no weights" in table["reason"][1]
    by_fold = imbcore.evaluate(task, recipes[0]).scores.groupby("fold")
    assert table["roc_auc"][0] == pytest.approx(
        np.mean([metrics.roc_auc_score(it.actual, it.score) for _, it in by_fold])
    )


def test_a_folds_threshold_comes_from_the_other_folds(task):
    scores, values = imbcore.evaluate(task).scores, []
    for fold in range(5):
        own, others = scores[scores.fold == fold], scores[scores.fold != fold]
        precision, recall, cuts = metrics.precision_recall_curve(others.actual, others.score)
        best = np.nanargmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])
        values.append([metrics.f1_score(own.actual, own.score >= cut) for cut in cuts[best - 1 : best + 1]])
    tuned = imbcore.compare(task, [Recipe()], Validation()).table["tuned"][0]
    assert np.min(values, axis=1).mean() - 1e-9 <= tuned <= np.max(values, axis=1).mean() + 1e-9


@pytest.mark.parametrize("plan", [Validation(), Validation(kind="split")], ids=["folds", "split"])
def test_real_differences_are_found_in_both_directions(plan):
    clusters = Task.from_table(Shape("clusters", 4000, 0.03, 0.2).frame(), "class")
    result = imbcore.compare(clusters, [Recipe(weights="balanced", model="naive_bayes")], plan, "brier")
    assert result.table["verdict"][0] == "worse"
    repaired = imbcore.compare(clusters, [Recipe(calibration="isotonic", model="svm")], plan, "brier")
    assert repaired.table["verdict"][0] == "better"
    assert repaired.recommended.calibration == "isotonic"
    for row in pd.concat([result.table, repaired.table]).dropna(subset="low").itertuples():
        assert (row.low > 0 or row.high < 0) == (row.verdict != "no detectable difference")


def test_noise_seldom_gets_a_verdict():
    recipes = [Recipe("smote"), Recipe("random_under"), Recipe(weights="balanced")]
    results = [
        imbcore.compare(Task.from_table(noise(300, seed=seed)), recipes, Validation(), "roc_auc") for seed in range(30)
    ]
    assert sum(it.table["verdict"].isin(["better", "worse"]).any() for it in results) <= 3


def test_the_conclusion_recommends_the_simplest_tie_or_admits_too_little_data():
    recipes = [Recipe("smote"), Recipe(weights="balanced")]
    large = imbcore.compare(Task.from_table(tables.numeric(20_000, 2000)), recipes)
    assert large.recommended == Recipe()
    assert "Use Logistic regression with no technique" in large.conclusion
    small = imbcore.compare(imbcore.example("cancer"), recipes)
    assert small.plan.repeats == 3
    assert "too small to tell" in small.conclusion
    assert "Nothing here" in imbcore.compare(imbcore.example("noise"), recipes).conclusion


def test_results_arrive_one_recipe_at_a_time_with_baselines_first(task):
    steps = list(compare_stepwise(task, [Recipe("adasyn"), Recipe("enn")], Validation(3), Goal()))
    assert [len(step.table) for step in steps] == [1, 2, 3, 4]
    assert steps[2].table["verdict"].tolist()[1:] == ["baseline", "baseline"]


def test_a_tuned_recipe_is_chosen_without_the_rows_that_score_it(task):
    run = imbcore.evaluate(task, Recipe(tune="weights", tune_for="balanced_accuracy"))
    fold = run.folds[0]
    assert all(np.isin(part.test, fold.split.train).all() for part in task.splitter.inner_folds(fold.split))
    alone, merits = Task.from_table(task.frame.iloc[fold.split.train]), {}
    for weight in tuning_values(task, "weights"):
        merits[weight] = imbcore.evaluate(alone, Recipe(weights=weight), Validation(3)).metrics()["balanced_accuracy"]
    assert fold.recipe.weights == max(merits, key=merits.get)


def test_a_sweep_and_a_learning_curve_agree_with_single_comparisons(task):
    plan, goal = Validation(), Goal("balanced_accuracy")
    swept = imbcore.sweep(task, Recipe("smote"), "ratio", plan, goal).iloc[-1]
    learned = imbcore.learning_curve(task, Recipe("smote"), plan, goal)
    row = imbcore.compare(task, [Recipe("smote")], plan, goal).table.iloc[0]
    assert (swept["value"], swept["default"], swept["tuned"]) == (1, row["default"], row["tuned"])
    assert learned["value"].tolist() == [6, 13, 22, 32, 48, 64]
    assert learned["tuned"].iloc[-1] == row["tuned"]


def test_the_quick_study_has_each_technique_once():
    techniques = [recipe.technique for recipe in STUDIES["Model search"].recipes()]
    assert techniques == [
        "Baseline",
        "Balanced weights",
        "Random oversampling",
        "SMOTE",
        "Random undersampling",
        "Tomek links",
    ]


def test_a_study_runs_unchanged_on_dask():
    distributed = pytest.importorskip("distributed")
    recipes = [Recipe("smote"), Recipe("enn", weights=2)]
    local = imbcore.compare(Task.from_table(tables.mixed()), recipes, Validation(3)).table
    cluster = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(**cluster) as running,
        distributed.Client(running),
        distributed.get_task_stream() as stream,
        joblib.parallel_config("dask"),
    ):
        remote = imbcore.compare(Task.from_table(tables.mixed()), recipes, Validation(3)).table
    assert len(stream.data) >= 12
    pd.testing.assert_frame_equal(remote, local)


def test_the_conclusion_names_the_trivial_rule_that_it_ties_with_and_waits_for_every_recipe(task):
    steps = list(compare_stepwise(task, [Recipe("smote")], Validation(), Goal("cost", miss=5000)))
    assert "needs them all" in steps[0].conclusion
    assert "beats flagging everyone" in steps[-1].conclusion
    assert "do rank the rows" in steps[-1].conclusion


def test_thresholds_can_be_tuned_by_time_when_many_rows_share_a_moment():
    frame = tables.numeric(600, 120).assign(month=np.arange(600) % 12)
    plan = Validation(kind="time", column="month")
    assert imbcore.compare(Task.from_table(frame, "label"), [Recipe()], plan).table["verdict"][0] == "baseline"
