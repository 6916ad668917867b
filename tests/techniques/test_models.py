import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import imbcore
from imbcore import ImbcoreError, Recipe, Task, Validation
from imbcore.summaries.runs import effective_ratio
from imbcore.techniques.weights import row_loss
from tests import tables

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def fraud():
    return imbcore.example("fraud")


@pytest.mark.parametrize(("fill", "stop_words"), [("median", False), ("mean", True), ("constant", False)])
def test_preprocessing_equals_scikit_learns_fitted_inside_each_fold(fill, stop_words):
    random = np.random.default_rng(0)
    frame = tables.text().assign(town=[f"t{n}" for n in random.zipf(1.3, 300) % 60])
    frame.loc[::7, "size"] = np.nan
    task = Task.from_table(frame, "kind", fill=fill, fill_value=-1.0, stop_words=stop_words, copies_together=False)
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy=fill, fill_value=-1.0), StandardScaler()), ["size"]),
        (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=30), ["sent", "town"]),
        (TfidfVectorizer(stop_words="english" if stop_words else None), "message"),
    )
    pipeline = make_pipeline(prepare, LogisticRegression())
    expected = cross_val_predict(pipeline, frame, frame.kind, cv=FOLDS, method="predict_proba")[:, 1]
    np.testing.assert_allclose(imbcore.evaluate(task).scores["score"], expected, atol=1e-8)


def test_a_column_that_is_empty_in_one_fold_does_not_stop_boosting():
    frame = tables.numeric().assign(once=[1.5] + [np.nan] * 299)
    recipe = Recipe(model="boosting", model_options={"max_iter": 10})
    assert imbcore.evaluate(Task.from_table(frame, "label"), recipe).curve.roc_auc > 0.7


def test_weights_are_computed_after_resampling(fraud):
    plain, weighted = (imbcore.evaluate(fraud, Recipe("smote", weights=it)) for it in (None, "balanced"))
    assert plain.metrics() == weighted.metrics()
    assert "no effect" in " ".join(weighted.notes)
    half = imbcore.evaluate(fraud, Recipe("random_over", 0.25, weights=2))
    assert effective_ratio(half, half.balance.weighted) == "2 : 1"


def test_a_weight_of_two_equals_copying_twice_and_a_weight_for_each_class(fraud):
    scores = [
        imbcore.evaluate(fraud, it).scores["score"]
        for it in (Recipe(weights=2), Recipe("random_over", grow=2), Recipe(weights={"FRAUD": 2}))
    ]
    np.testing.assert_allclose(scores[0], scores[1], atol=1e-6)
    np.testing.assert_array_equal(scores[0], scores[2])


def test_row_weights_reach_the_model():
    frame = tables.numeric().assign(amount=np.random.default_rng(0).uniform(1, 9, 300))
    task = Task.from_table(frame, "label", drop=["amount"])
    train, test = next(FOLDS.split(frame, frame.label))
    X = StandardScaler().fit(frame[task.features].iloc[train]).transform(frame[task.features])
    weights = frame.amount[train] / frame.amount[train].mean()
    expected = LogisticRegression().fit(X[train], frame.label[train], weights).predict_proba(X[test])[:, 1]
    np.testing.assert_allclose(imbcore.evaluate(task, Recipe(weight_column="amount")).scores["score"][test], expected)
    with pytest.raises(ImbcoreError, match="zero or more"):
        imbcore.evaluate(task, Recipe(weight_column="v0"))


def test_heavier_weights_flag_more_with_the_default_tree(fraud):
    flagged = [imbcore.evaluate(fraud, Recipe(weights=it, model="tree")).curve.at(0.5).flagged for it in (1, 10, 100)]
    assert flagged[0] < flagged[1] < flagged[2]


def test_the_loss_of_one_row():
    assert row_loss(np.array(0.3), 20)[0] == pytest.approx(24.08, abs=0.005)
    assert row_loss(np.array(0.7), 20)[1] == pytest.approx(1.20, abs=0.005)


@pytest.mark.parametrize("calibration", ["prior", "sigmoid", "isotonic"])
@pytest.mark.parametrize("technique", [{"sampler": "random_under"}, {"weights": "balanced"}])
def test_calibration_repairs_what_a_technique_broke(fraud, technique, calibration):
    broken, repaired = (
        imbcore.evaluate(fraud, Recipe(**technique, calibration=it)).curve for it in ("none", calibration)
    )
    assert broken.mean_score > 0.25
    assert repaired.mean_score == pytest.approx(0.03, abs=0.01)
    assert repaired.roc_auc == pytest.approx(broken.roc_auc, abs=0.02)


@pytest.mark.parametrize("model", ["isolation_forest", "autoencoder"])
def test_an_anomaly_model_learns_the_majority_alone_and_says_what_its_scores_are(model):
    frame = tables.numeric(600, 30)
    frame.iloc[:, :-1] *= 1 + 3 * frame[["label"]].to_numpy()
    run = imbcore.evaluate(Task.from_table(frame), Recipe(model=model), Validation(folds=3))
    assert run.curve.roc_auc > 0.95
    assert 15 < run.curve.at(0.5).flagged < 60
    assert "not probabilities" in " ".join(run.notes)


def test_recipes_that_do_the_same_are_equal():
    assert Recipe("tomek", ratio=0.3, weights=1, model_options={"C": 1}) == Recipe("tomek")
    assert len({Recipe(weights={"a": 2}), Recipe(weights={"a": 2.0})}) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"sampler": "smot"},
        {"model": None},
        {"ratio": 0},
        {"ratio": 2},
        {"weights": -1},
        {"weights": "heavy"},
        {"sampler": "random_under", "grow": 2},
        {"tune": "ratio"},
    ],
)
def test_a_bad_recipe_is_refused_at_once(settings):
    with pytest.raises(ImbcoreError):
        Recipe(**settings)
