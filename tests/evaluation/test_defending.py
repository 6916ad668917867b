"""The prevalence in use, own scores, importance, subgroups and the checks on new rows, each against a known truth."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

import imbcore
from imbcore import Goal, ImbcoreError, Recipe, Task, Validation
from imbcore.evaluation.decision import intervals
from imbcore.evaluation.inspection import partial_dependence
from imbcore.evaluation.subgroups import worst_subgroup
from imbcore.export.predict import score_file
from imbcore.techniques.own_scores import likely_score_columns
from tests.app.driving import checked, counts, go, labelled, opened, panel, said, tab, upload

COSTS = Goal("cost", miss=100, alarm=5)


def shifted(rows, prevalence, seed=0):
    random = np.random.default_rng(seed)
    y = random.random(rows) < prevalence
    return pd.DataFrame(random.normal(size=(rows, 3)) + 1.3 * y[:, None], columns=list("abc")).assign(label=y * 1)


@pytest.fixture(scope="module")
def thinned():
    return Task.from_table(shifted(12_000, 0.1), "label", population_prevalence=0.003)


@pytest.fixture(scope="module")
def patients():
    random, rows = np.random.default_rng(0), 4000
    frame = pd.DataFrame({"age": random.integers(20, 90, rows), "glucose": random.normal(110, 20, rows).round(1)})
    frame = frame.assign(noise=random.normal(size=rows), smokes=random.choice(["Yes", "No"], rows))
    chance = expit(-3 + 0.06 * (frame.age - 55) + 0.02 * (frame.glucose - 110) + 0.8 * (frame.smokes == "Yes"))
    return frame.assign(label=(random.random(rows) < chance) * 1)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe("smote"), Recipe(model="blend", model_options={"extra_trees": 0})])
def test_the_threshold_is_near_the_cheapest_on_fresh_rows_at_that_prevalence(thinned, recipe):
    fresh, threshold = shifted(300_000, 0.003, 1), imbcore.decide(thinned, recipe, COSTS, Validation(3)).threshold

    def cost(flagged):
        return 100 * (fresh.label & ~flagged).sum() + 5 * (flagged & (fresh.label == 0)).sum()

    truth = expit(np.log(0.003 / 0.997) + 1.3 * fresh[list("abc")].sum(axis=1) - 1.5 * 1.3**2)
    assert cost(imbcore.deploy(thinned, recipe, threshold=threshold).predict(fresh) == 1) < 1.1 * cost(truth > 5 / 105)


def test_metrics_equal_scikit_learns_with_weighted_rows(thinned):
    run = imbcore.evaluate(thinned)
    actual, scores, ours = run.scores.actual, run.scores.score, run.metrics(0.02)
    weights = np.where(actual, 0.003 / actual.mean(), 0.997 / (1 - actual.mean()))
    assert ours["precision"] == pytest.approx(
        metrics.precision_score(actual, scores >= 0.02, sample_weight=weights), 1e-3
    )
    assert ours["average_precision"] == pytest.approx(
        metrics.average_precision_score(actual, scores, sample_weight=weights), 1e-2
    )
    assert run.curve.mean_score == pytest.approx(0.003, rel=0.1)
    scaled, naive = (
        intervals(run.curve.at(0.02), it).set_index("metric").loc["False positive rate"]
        for it in (thinned.odds_factor, 1)
    )
    assert scaled.high - scaled.low > 5 * (naive.high - naive.low)


def test_a_script_follows_the_prevalence_in_use(tmp_path, run_alone):
    shifted(600, 0.2).round(4).to_csv(data := tmp_path / "data.csv", index=False)
    task = Task.from_table(imbcore.read_table(data), population_prevalence=0.01)
    (script := tmp_path / "script.py").write_text(imbcore.script(task, Recipe(), threshold=0.05, goal=COSTS))
    printed, curve = json.loads(run_alone(script, data)), imbcore.decide(task, Recipe(), COSTS).curve
    assert (printed["fp"], printed["cost"]) == pytest.approx((curve.at(0.05).fp, curve.at(0.05).cost))


@pytest.fixture(scope="module")
def vendor():
    frame = shifted(2000, 0.1)
    return pd.DataFrame(
        {"chance": expit(frame.a + frame.b - 3).round(3), "credit": (700 - 60 * frame.c).round(), "label": frame.label}
    )


@pytest.mark.parametrize(("column", "sign"), [("chance", 1), ("credit", -1)])
def test_a_column_of_scores_is_judged_in_its_own_units(vendor, column, sign):
    task, recipe = imbcore.set_aside(Task.from_table(vendor, "label"), 0.2), Recipe(score_column=column)
    decision, frame = imbcore.decide(task, recipe, Goal("recall", floor=0.8)), task.frame
    flagged = sign * frame[column] >= sign * decision.threshold
    found = decision.run.metrics(decision.threshold)
    assert (found["tp"], found["fp"]) == ((flagged & (frame.label == 1)).sum(), (flagged & (frame.label == 0)).sum())
    assert 0.8 <= found["recall"] < 0.83
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(frame.label, sign * frame[column]))
    assert decision.run.scores.score.tolist() == frame[column].tolist()
    final = imbcore.final_curve(task, recipe).at(decision.threshold)
    assert final.flagged == (sign * task.final.frame[column] >= sign * decision.threshold).sum()
    assert column in imbcore.report(task, decision, imbcore.compare(task, [recipe]))


def test_two_columns_of_scores_get_a_paired_test(vendor):
    task = Task.from_table(vendor, "label")
    assert likely_score_columns(task) == ["chance", "credit"]
    both = [Recipe(score_column=it) for it in ("credit", "chance")]
    found = imbcore.compare(task, both, metric="roc_auc")
    assert found.recommended == both[1]
    assert found.difference(*both).p_value < 0.05
    assert "which is real" in found.conclusion


def test_a_column_of_scores_goes_through_every_page(vendor):
    app = go(upload(opened(), "v.csv", vendor.to_csv(index=False).encode()), "decide")
    checked(labelled(app.selectbox, "Scores from").select("credit").run())
    flagged = vendor.credit <= panel(app)["threshold"]
    expected = metrics.confusion_matrix(vendor.label, flagged).T.ravel()[::-1].tolist()
    assert counts(tab(app, "decide tab", "For whom?")) == counts(go(app, "lab")) == expected
    assert "paired difference" in said(go(app, "compare"))
    assert not go(go(app, "resampling"), "lab").error


def test_the_prevalence_in_use_follows_from_decide_to_the_lab_and_no_cost_shows_unasked():
    app = opened("decide", example="fraud")
    assert "cost" not in [it["id"] for it in panel(app)["metrics"]]
    checked(labelled(app.number_input, "Prevalence in use (%)").set_value(0.3).run())
    assert sum(counts(go(app, "lab"))) == 50_000
    assert app.query_params["population_prevalence"] in ("0.003", ["0.003"])


@pytest.mark.parametrize("plan", [Validation(), Validation(kind="split")])
def test_importance_finds_the_true_columns(patients, plan):
    table = imbcore.importance(Task.from_table(patients, "label"), Recipe(), plan).set_index("column")
    assert (table.index[0], table.index[-1]) == ("age", "noise")
    assert table.loc["noise", "low"] <= 0.001 < table.loc["age", "low"]


def test_the_score_moves_with_a_column_as_the_truth_does_and_reasons_name_it(patients):
    task = Task.from_table(patients, "label")
    ages, smoking = (partial_dependence(task, Recipe(), Validation(), it) for it in ("age", "smokes"))
    assert ages.score.is_monotonic_increasing
    assert 1.5 < smoking.score[1] / smoking.score[0] < 2.3
    rows = pd.DataFrame({"age": [88, 20], "glucose": [110, 100], "noise": 0.0, "smokes": ["Yes", "No"]})
    first, second = imbcore.deploy(task, Recipe()).reasons(rows)
    assert (first.split("; ")[0], second) == ("age = 88", "")


def test_subgroups_add_up_and_the_worst_is_found_even_by_a_column_left_out(patients):
    task = Task.from_table(patients, "label", drop="noise")
    table, scores = imbcore.subgroups(task, threshold=0.12), imbcore.evaluate(task).scores
    assert table.groupby("column")[["rows", "positives"]].sum().drop_duplicates().to_numpy().tolist() == [
        [4000, task.y.sum()]
    ]
    assert "noise" in set(table.column)
    worst = worst_subgroup(task, Recipe(), Validation(), 0.12)
    young = scores[scores.actual & (patients.age < float(worst.group.removeprefix("under ")))]
    assert (worst.column, worst.found, worst.positives) == ("age", (young.score >= 0.12).sum(), len(young))


def test_no_subgroup_is_named_by_luck():
    named = 0
    for seed in range(20):
        frame = shifted(1500, 0.1, seed)
        frame[list("bcdef")] = np.random.default_rng(seed + 99).normal(size=(1500, 5))
        task = Task.from_table(frame, "label")
        task = replace(task, kinds={name: kind for name, kind in task.kinds.items() if name != "a"})
        named += worst_subgroup(task, Recipe(score_column="a"), Validation(), 1.3) is not None
    assert named <= 2


@pytest.mark.parametrize(
    ("column", "spoil"),
    [
        ("age", lambda it: np.nan),
        ("age", lambda it: it.age * 12),
        ("glucose", lambda it: it.glucose / 18),
        ("smokes", lambda it: (it.smokes == "Yes") * 1),
    ],
)
def test_a_column_that_is_empty_unrecognised_or_in_other_units_stops_the_scoring(patients, column, spoil):
    model, new = imbcore.deploy(Task.from_table(patients, "label"), Recipe()), patients[:200].assign(**{column: spoil})
    for score in (model.predict, lambda it: score_file(model, it.to_csv(index=False).encode())):
        with pytest.raises(ImbcoreError, match=column):
            score(new)


def test_lesser_drift_is_reported_and_ordinary_rows_are_left_alone(patients):
    model = imbcore.deploy(Task.from_table(patients[:3000], "label"), Recipe())
    assert not any(model.drift(patients[at : at + 50]) for at in range(3000, 4000, 50))
    with pytest.warns(UserWarning, match='"age" is empty in 50.0%'):
        model.predict(patients.assign(age=patients.age.where(patients.index % 2 == 0)))


def test_damaged_lines_in_a_file_to_score_are_reported(patients):
    lines = patients[:50].to_csv(index=False).splitlines()
    lines[20] = lines[20].rsplit(",", 3)[0]
    model = imbcore.deploy(Task.from_table(patients, "label"), Recipe())
    assert "1 short row" in " ".join(score_file(model, "\n".join(lines).encode())[1])
