from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import imbcore
from imbcore import Goal, Recipe, Validation
from imbcore.evaluation import decision
from imbcore.metrics import Counts, Curve
from imbcore.summaries.decisions import describe_caution, describe_decision, describe_shortfall

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 10), st.integers(0, 50)), min_size=2, max_size=14)


def recall(actual, flagged):
    return (actual & flagged).sum() / actual.sum()


def precision(actual, flagged):
    return (actual & flagged).sum() / max(1, flagged.sum())


MERITS = {
    Goal("f1"): lambda a, f, _: 2 * (a & f).sum() / (a.sum() + f.sum()),
    Goal("f_beta", beta=3): lambda a, f, _: 10 * (a & f).sum() / (9 * a.sum() + f.sum()),
    Goal("balanced_accuracy"): lambda a, f, _: recall(a, f) + recall(~a, ~f),
    Goal("g_mean"): lambda a, f, _: recall(a, f) * recall(~a, ~f),
    Goal("mcc"): lambda a, f, _: np.corrcoef(a, f)[0, 1] if f.std() else 0,
    Goal("cost"): lambda a, f, costs: -costs[a != f].sum(),
    Goal("recall", floor=0.7): lambda a, f, _: precision(a, f) - 9 * (recall(a, f) < 0.7),
    Goal("precision", floor=0.6): lambda a, f, _: 1 + recall(a, f) if precision(a, f) >= 0.6 else precision(a, f),
    Goal("top_k", k=3): lambda a, f, _: f.sum() if f.sum() <= 3 else -1,
    Goal("top_share", share=0.5): lambda a, f, _: f.sum() if f.mean() <= 0.5 else -1,
}


@pytest.fixture(scope="module")
def fraud():
    return imbcore.example("fraud")


@pytest.mark.parametrize("goal", MERITS, ids=lambda goal: goal.aim)
@given(rows=ROWS.filter(lambda rows: len({row[0] for row in rows}) == 2))
def test_a_goals_threshold_is_as_good_as_a_brute_force_search(goal, rows):
    actual, tenths, costs = map(np.array, zip(*rows, strict=True))
    scores, merit = tenths / 10, MERITS[goal]
    best = max(merit(actual, scores >= cut, costs) for cut in [*scores, 2])
    assert merit(actual, scores >= goal.threshold(Curve.of(scores, actual, costs)), costs) == pytest.approx(
        best, abs=1e-9
    )


def test_costs_come_from_a_column_row_by_row(fraud):
    chosen = imbcore.decide(fraud, Recipe(), Goal("cost", miss_column="amount", alarm=5))
    scores = chosen.run.scores
    flagged = scores.score >= chosen.threshold
    expected = fraud.frame["amount"][scores.actual & ~flagged].sum() + 5 * (~scores.actual & flagged).sum()
    assert chosen.curve.at(chosen.threshold).cost == pytest.approx(expected)
    assert Goal("cost", miss=9, alarm=1).theoretical_threshold(fraud.splitter) == pytest.approx(0.1)


def test_the_headline_comes_from_rows_that_did_not_choose_the_threshold():
    task = imbcore.example("noise")
    chosen = imbcore.decide(task, Recipe(model="knn"), Goal("mcc"))
    scores = chosen.run.scores
    assert chosen.honest.tp == (scores.actual & (scores.score >= chosen.fold_thresholds[scores.fold])).sum()
    assert chosen.honest.score("mcc") <= chosen.curve.at(chosen.threshold).score("mcc")


def test_with_one_split_the_honest_threshold_never_sees_the_test_rows(fraud):
    plan = Validation(kind="split")
    spoiled = fraud.table.frame.copy()
    spoiled.loc[imbcore.splits(fraud, plan)[0].test, "amount"] *= 50
    first, second = (imbcore.decide(it, Recipe(), Goal(), plan) for it in (fraud, imbcore.Task.from_table(spoiled)))
    assert first.fold_thresholds == second.fold_thresholds
    assert first.threshold != second.threshold


def test_an_unreachable_goal_says_how_close_one_can_get():
    curve = Curve.of(np.array([0.9, 0.9, 0.5, 0.1]), np.array([True, False, False, True]))
    assert "closest is 50.0%" in describe_shortfall(Goal("precision", floor=0.9), curve)
    assert "can flag is 2" in describe_shortfall(Goal("top_k", k=1), curve)
    assert describe_shortfall(Goal("precision", floor=0.5), curve) is None


def test_the_interval_of_a_share_is_jeffreys():
    from scipy.stats import beta

    row = decision.intervals(Counts(30, 50, 70, 850, 0)).set_index("metric").loc["Recall"]
    assert [row.low, row.high] == pytest.approx(beta.ppf([0.025, 0.975], 30.5, 70.5), abs=0.003)


def test_failures_by_row_and_by_category(fraud):
    run = imbcore.evaluate(fraud)
    scores = run.scores
    misses, alarms = decision.worst_errors(fraud, run, 0.1)
    assert misses["row"].iloc[0] == scores[scores.actual].score.idxmin()
    assert set(alarms["outcome"]) == {"genuine"}
    online = scores[fraud.frame["channel"] == "online"]
    row = imbcore.subgroups(fraud, threshold=0.1).set_index(["column", "group"]).loc["channel", "online"]
    assert row["recall"] == pytest.approx(metrics.recall_score(online.actual, online.score >= 0.1))
    assert row["precision"] == pytest.approx(metrics.precision_score(online.actual, online.score >= 0.1))


def test_a_goal_that_is_missed_on_new_rows_or_loses_to_a_trivial_rule_is_said():
    task = imbcore.example("noise")
    assert "no better than flagging everyone" in describe_decision(
        imbcore.decide(task, Recipe(), Goal("cost", miss=1000))
    )
    assert "falls short" in describe_caution(
        imbcore.decide(imbcore.example("fraud"), Recipe(), Goal("precision", floor=0.57))
    )
    assert describe_caution(imbcore.decide(imbcore.example("fraud"), Recipe(), Goal("cost"))) is None


def test_a_capacity_that_is_overrun_on_other_rows_is_a_caution():
    decision = imbcore.decide(imbcore.example("fraud"), Recipe(), Goal("top_k", k=100))
    tp, fp, fn, tn, cost = vars(decision.honest).values()
    assert describe_caution(replace(decision, honest=Counts(tp, 100 - tp, fn, fp + tn + tp - 100, cost))) is None
    assert "more than can be" in describe_caution(
        replace(decision, honest=Counts(tp, 107 - tp, fn, fp + tn + tp - 107, cost))
    )
