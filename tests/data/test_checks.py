"""Each check on a table that would flatter a model without it, and on a look-alike that must be left alone."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler

import imbcore
from benchmarks.checks import clean_table
from imbcore import ImbcoreError, Recipe, Task, Validation
from imbcore.data.final import with_rows_aside
from imbcore.data.generated import noise
from tests import tables

MEMORISER = Recipe(model="knn", model_options={"n_neighbors": 5})


def codes(task):
    return {finding.code: finding.columns for finding in task.findings}


def questions(task):
    return [finding.code for finding in task.findings if finding.is_question]


def auc(task, recipe=MEMORISER, plan=None):
    return imbcore.evaluate(task, recipe, plan).curve.roc_auc


def visits(spread=0.3, people=300, each=5):
    """Several rows for each person, whose class has nothing to do with their measurements."""
    random = np.random.default_rng(0)
    who = random.permutation(np.repeat(np.arange(people), each))
    frame = pd.DataFrame(random.normal(size=(people, 6))[who] + random.normal(0, spread, (len(who), 6)))
    return frame.add_prefix("v").assign(
        ref=random.choice(90_000, people, replace=False)[who] + 10_000,
        ward=[f"w{n}" for n in random.integers(0, 25, len(who))],
        label=(random.random(people) < 0.25).astype(int)[who],
    )


def days(is_clustered):
    random = np.random.default_rng(0)
    day = random.integers(0, 400, 2000)
    risk = np.where(day // 10 % 4 == 0, 0.6, 0.02) if is_clustered else 0.15
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    return noise().drop(columns="class").assign(when=when, label=(random.random(2000) < risk).astype(int))


def oversampled(sampler):
    frame = noise(1500)
    X, y = sampler.fit_resample(frame.drop(columns="class"), frame["class"])
    return X.assign(label=y).sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("spell", [int, "P{}".format], ids=["numbers", "codes"])
@pytest.mark.parametrize("name", ["patient_id", "q7"])
def test_a_key_is_found_by_evidence_and_its_rows_stay_in_one_fold(name, spell):
    frame = visits()
    frame[name] = frame.pop("ref").map(spell)
    task = Task.from_table(frame, "label")
    assert (task.validation.kind, task.validation.column) == ("group", name)
    assert list(task.why_left_out) == [name]
    assert task.kinds["ward"] == "category"
    for split in imbcore.splits(task):
        assert not set(task.frame[name].iloc[split.train]) & set(task.frame[name].iloc[split.test])


def test_related_rows_score_each_other_only_if_the_user_shuffles_them():
    task = Task.from_table(visits(), "label", drop=["ward"])
    assert auc(task) == pytest.approx(0.5, abs=0.1)
    assert auc(task, plan=Validation()) > 0.8


def test_a_key_that_the_user_calls_a_feature_is_no_group():
    task = Task.from_table(visits(), "label", kinds={"ref": "category"})
    assert "ref" in task.features
    assert task.validation == Validation()


def test_a_category_that_predicts_the_class_is_no_key():
    random = np.random.default_rng(0)
    region = random.integers(0, 40, 2000)
    label = (random.random(2000) < 0.02 + region / 100).astype(int)
    task = Task.from_table(noise().drop(columns="class").assign(region=[f"r{n}" for n in region], label=label))
    assert (task.why_left_out, task.validation) == ({}, Validation())


def test_labels_that_cluster_in_time_are_validated_by_time():
    task = Task.from_table(days(is_clustered=True))
    assert (task.validation.kind, task.validation.column) == ("time", "when")
    for split in imbcore.splits(task):
        assert task.frame.when.iloc[split.train].max() < task.frame.when.iloc[split.test].min()


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_date_alone_is_no_reason_to_validate_by_time(is_sorted):
    frame = days(is_clustered=False)
    task = Task.from_table(frame.sort_values("when") if is_sorted else frame)
    assert (task.validation, questions(task)) == (Validation(), [])


@pytest.mark.parametrize(
    ("sampler", "slack"),
    [
        (SMOTE(random_state=0), 5),
        (ADASYN(random_state=0), 5),
        (RandomOverSampler(shrinkage=0.05, random_state=0), 5),
        (RandomOverSampler(random_state=0), 0),
    ],
    ids=["SMOTE", "ADASYN", "jitter", "copies"],
)
@pytest.mark.parametrize("lowest", [0, 10**7], ids=["ids like amounts", "ids of one width"])
def test_oversampled_noise_with_fresh_ids_gets_its_real_counts_and_scores_as_noise(sampler, slack, lowest):
    frame = oversampled(sampler)
    frame["ticket"] = lowest + np.random.default_rng(0).choice(10**7, len(frame), replace=False)
    task = Task.from_table(frame, "label")
    assert (questions(task), task.positive) == (["oversampled"], "rare")
    assert task.class_counts == {"common": 1350, "rare": pytest.approx(150, abs=slack)}
    assert auc(task) == pytest.approx(0.5, abs=0.08)
    assert auc(Task.from_table(frame, "label", copies_together=False)) > 0.75


@pytest.mark.parametrize("spread", [0.01, 0.3])
@pytest.mark.parametrize("drop", [[], ["ref"]], ids=["with a key", "without"])
def test_repeated_visits_are_not_called_oversampled(spread, drop):
    task = Task.from_table(visits(spread).drop(columns=drop), "label")
    assert "oversampled" not in codes(task)
    assert len(task.y) == 1500


def test_near_twins_without_a_key_stay_in_one_fold():
    task = Task.from_table(visits(0.01).drop(columns=["ref", "ward"]))
    assert auc(task) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_a_clean_table_raises_no_question_and_loses_nothing(seed):
    task = Task.from_table(frame := clean_table(seed))
    assert (questions(task), task.why_left_out, task.validation, len(task.y)) == ([], {}, Validation(), len(frame))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("CLIENTNUM", lambda random: 708_000_000 + random.choice(10**8, 300, replace=False)),
        ("policy", lambda random: 100_000 + random.choice(900_000, 300, replace=False)),
        ("q7", lambda random: [f"{n:08x}x" for n in random.choice(2**32, 300, replace=False)]),
        ("where", lambda random: [f"{n} {random.choice(['Oak', 'Mill'])} Street" for n in random.permutation(300)]),
    ],
)
def test_a_unique_key_is_an_identifier_whatever_its_name(name, make):
    task = Task.from_table(tables.numeric().assign(**{name: make(np.random.default_rng(0))}), "label")
    assert task.why_left_out == {name: "an identifier"}


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("price", lambda random, y: np.sort(random.lognormal(11, 1, 300).round())),
        ("salary", lambda random, y: random.choice(50_000, 300, replace=False) + 20_000 + 20_000 * y),
        ("cycle", lambda random, y: np.arange(300) % 75),
        ("heat index", lambda random, y: random.normal(30, 5, 300)),
        ("key", lambda random, y: random.integers(0, 12, 300)),
    ],
    ids=["sorted", "unique", "restarting", "index", "key"],
)
def test_a_feature_that_resembles_an_identifier_is_kept(name, make):
    frame = tables.numeric()
    assert (
        name in Task.from_table(frame.assign(**{name: make(np.random.default_rng(0), frame.label)}), "label").features
    )


def test_a_nearly_perfect_column_stays_out_until_its_kind_is_set():
    frame = noise(1000)
    frame["refund"] = np.random.default_rng(1).normal(size=1000) + 4.5 * (frame["class"] == "rare")
    task = Task.from_table(frame, "class")
    assert (task.why_left_out, questions(task)) == ({"refund": "gives the target away"}, ["leak"])
    assert auc(task) == pytest.approx(0.5, abs=0.1)
    assert auc(Task.from_table(frame, "class", kinds={"refund": "number"}), Recipe()) > 0.99


def test_gaps_that_give_the_class_away_cost_a_column_its_gaps_but_not_its_values():
    random, frame = np.random.default_rng(1), noise(1000, 0.2)
    is_rare = (frame["class"] == "rare").to_numpy()
    gaps = is_rare & (random.random(1000) < 0.6)

    def with_column(shift):
        return Task.from_table(frame.assign(dose=np.where(gaps, np.nan, random.normal(shift * is_rare))), "class")

    useless, useful, tree = with_column(0), with_column(3), Recipe(model="tree")
    assert (codes(useless)["leaky_gaps"], useless.why_left_out) == (("dose",), {})
    assert auc(useless, tree) == pytest.approx(0.5, abs=0.08)
    assert auc(useful, tree) > 0.62


def labelled(counts):
    labels = [label for label, rows in counts.items() for _ in range(rows)]
    return noise(len(labels)).assign(**{"class": labels})


@pytest.mark.parametrize("word", ["NA", "NULL", "N/A", "n/a"])
def test_a_word_for_missing_is_no_class_unless_the_user_says_so(word):
    frame = labelled({"no": 250, "yes": 40, word: 10})
    task = Task.from_table(frame, "class")
    assert (task.class_counts, task.positive, questions(task)) == ({"no": 250, "yes": 40}, "yes", ["odd_labels"])
    kept = Task.from_table(frame, "class", relabel={word: word})
    assert (kept.class_counts[word], kept.positive) == (10, "yes")


@pytest.mark.parametrize(
    ("relabel", "expected"),
    [
        ({}, {"no": 250, "yes": 40, "yse": 2}),
        ({"yse": "yes"}, {"no": 250, "yes": 42}),
        ({"yse": None}, {"no": 250, "yes": 40}),
        ({"yse": None, "": "no"}, {"no": 258, "yes": 40}),
    ],
)
def test_stray_labels_can_be_merged_or_dropped(relabel, expected):
    frame = labelled({"no": 250, "yes": 40, "yse": 2, None: 8})
    assert Task.from_table(frame, "class", relabel=relabel).class_counts == expected


def test_relabelling_must_leave_two_classes():
    with pytest.raises(ImbcoreError, match="under two classes"):
        Task.from_table(labelled({"no": 250, "yes": 50}), "class", relabel={"yes": "no"})


@pytest.mark.parametrize(("mark", "blank"), [("x", "(blank)"), (1, 0)])
def test_blank_means_no_beside_a_single_label(mark, blank):
    task = Task.from_table(labelled({None: 260, mark: 40}))
    assert (task.class_counts, task.positive) == ({blank: 260, mark: 40}, mark)


def test_an_imbalanced_column_of_two_classes_is_the_target_wherever_it_stands():
    frame = tables.numeric().rename(columns={"label": "left"}).assign(salary=["low", "medium", "high"] * 100)
    task = Task.from_table(frame)
    assert (task.target, questions(task)) == ("left", [])


def test_a_close_rival_for_the_target_is_asked_about():
    frame = tables.numeric().rename(columns={"label": "left"})
    frame = frame.assign(promoted=(np.random.default_rng(0).random(300) < 0.15).astype(int), last=frame.pop("v7"))
    assert codes(Task.from_table(frame))["target_guess"] == ("left", "promoted")
    assert questions(Task.from_table(frame, "left")) == []


@pytest.mark.parametrize(
    "change",
    [{"drop": ["v0"]}, {"kinds": {"ref": "category"}}, {"target": "flag"}, {"copies_together": False}],
    ids=["a column", "the validation", "the target", "a finding"],
)
def test_the_final_test_set_keeps_its_rows_whatever_else_changes(change):
    frame = visits().assign(flag=(np.arange(1500) % 7 == 0).astype(int))
    rows = imbcore.set_aside(Task.from_table(frame, "label"), 0.2).final.rows
    assert len(rows) == pytest.approx(300, abs=20)
    assert not set(frame.ref.iloc[list(rows)]) & set(frame.ref.drop(list(rows)))
    task = with_rows_aside(Task.from_table(frame, **{"target": "label"} | change), rows)
    assert tuple(task.final.frame.index) == task.final.rows == rows
    assert sorted([*task.frame.index, *rows]) == list(range(1500))
