"""Published figures, and figures measured with plain scikit-learn and imbalanced-learn on real files."""

import numpy as np
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.model_selection import train_test_split

import imbcore
from imbcore import Recipe, Task, Validation


@pytest.fixture(scope="module")
def real(real_file):
    return lambda name, **choices: Task.from_table(imbcore.read_table(real_file(name)), **choices)


@pytest.mark.parametrize(
    ("recipe", "threshold", "expected"),
    [
        (Recipe(), 0.5, [0.084, 0.667, 0.722, 0.152, 0.117]),
        (Recipe("smote"), 0.5, [0.663, 0.259, 0.719, 0.442, 0.213]),
        (Recipe(weights="balanced"), 0.5, [0.665, 0.265, 0.722, 0.442, 0.211]),
        (Recipe(), 644 / 4240, [0.666, 0.266, 0.722, 0.152, 0.117]),
    ],
)
def test_heart_disease_with_flags_as_numbers(real, recipe, threshold, expected):
    task = real("framingham.csv")
    run = imbcore.evaluate(real("framingham.csv", kinds=dict.fromkeys(task.features, "number")), recipe)
    found = run.metrics(threshold) | {"mean": run.curve.mean_score}
    assert [found[name] for name in ("recall", "precision", "roc_auc", "mean", "brier")] == pytest.approx(
        expected, abs=0.001
    )


def test_heart_disease_by_default(real):
    task = real("framingham.csv")
    smote = imbcore.evaluate(task, Recipe("smote")).metrics()
    assert (smote["recall"], smote["roc_auc"], smote["majority_accuracy"]) == pytest.approx(
        (0.641, 0.702, 0.848), abs=0.001
    )
    assert imbcore.evaluate(task, Recipe(model="network")).metrics()["roc_auc"] >= 0.70
    for metric in ("f1", "balanced_accuracy", "roc_auc", "average_precision"):
        assert imbcore.compare(task, [Recipe("smote")], metric=metric).table["verdict"][0] != "better"


def test_pima_from_scikit_learns_tuned_threshold_example(real):
    plan = Validation(5, 10, seed=42)
    row = imbcore.compare(real("pima-indians-diabetes.csv"), [Recipe()], plan, "balanced_accuracy").table.iloc[0]
    assert row["default"] == pytest.approx(0.723665, abs=1e-6)
    assert row["tuned"] == pytest.approx(0.744, abs=0.015)
    assert row["threshold"] == pytest.approx(0.32, abs=0.04)


def test_mammography(real):
    table = imbcore.compare(real("mammography.csv"), [Recipe()], Validation(10, 3, seed=1), "roc_auc").table
    assert table["roc_auc"][0] == pytest.approx(0.919, abs=0.005)


@pytest.mark.parametrize(
    ("sampler", "expected"), [("none", [0.965, 0.739, 0.987]), ("random_over", [0.986, 0.922, 0.988])]
)
def test_sms_spam(real, sampler, expected):
    # The reference's split is not stratified, and parts copies.
    task = real("spam.csv", stop_words=True, copies_together=False)
    rows = train_test_split(np.arange(5572), test_size=0.3, random_state=1)
    found = imbcore.evaluate(task, Recipe(sampler), [rows]).metrics()
    assert [found["accuracy"], found["recall"], found["roc_auc"]] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("name", "recipe", "counts"),
    [
        ("spam.csv", Recipe("random_under"), [747, 747]),
        ("spam.csv", Recipe("random_over"), [4825, 4825]),
        ("oil-spill.csv", Recipe("random_over", grow=2), [896, 82]),
        ("oil-spill.csv", Recipe("random_both", grow=2), [82, 82]),
    ],
)
def test_whole_table_counts(real, name, recipe, counts):
    task = real(name)
    rows = imbcore.resample(task, recipe).query("origin != 'removed'")
    assert rows[task.target].value_counts().tolist() == counts


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (Recipe(model="tree", model_options={"min_samples_leaf": 1}), [0.946, 0.408, 0.689]),
        (Recipe(model="forest"), [0.965, 0.244, 0.621]),
        (Recipe("random_over", grow=2, model="forest"), [0.966, 0.312, 0.654]),
        (Recipe("random_both", grow=2, model="forest"), [0.904, 0.631, 0.774]),
        (Recipe(), [0.961, 0.375, 0.681]),
        (Recipe(weights=2), [0.961, 0.488, 0.735]),
    ],
    ids=lambda it: getattr(it, "label", ""),
)
def test_oil_spill(real, recipe, expected, monkeypatch):
    if recipe.sampler == "random_both":
        # The reference draws its copies at random. Copying each row once, as we do, scores about 0.035 higher.
        monkeypatch.setattr("imbcore.techniques.samplers.CopyEvenly", RandomOverSampler)
    # Flags would move to the end of the matrix, and a forest's random draws follow the column order.
    numbers = dict.fromkeys(real("oil-spill.csv").features, "number")
    task = real("oil-spill.csv", drop=["column 33"], kinds=numbers)
    row = imbcore.compare(task, [recipe], Validation(3, 5), "balanced_accuracy").table.iloc[0]
    np.testing.assert_allclose(
        row[["accuracy_default", "recall_default", "default"]].astype(float), expected, atol=0.01
    )
