import numpy as np
import pandas as pd
import pytest

import imbcore
from imbcore import ImbcoreError, Recipe, Task
from imbcore.data.generated import noise
from tests import tables

REAL = {
    "framingham.csv": ("TenYearCHD", [644, 3596], []),
    "spam.csv": ("v1", [747, 4825], []),
    "oil-spill.csv": ("column 50", [41, 896], ["column 1", "column 23"]),
    "mammography.csv": ("column 7", [260, 10923], []),
    "pima-indians-diabetes.csv": ("column 9", [268, 500], []),
    "bank.csv": ("y", [521, 4000], []),
    "WA_Fn-UseC_-Telco-Customer-Churn.csv": ("Churn", [1869, 5174], ["customerID"]),
    "ai4i2020.csv": ("Machine failure", [339, 9661], ["UDI", "Product ID", "TWF", "HDF", "PWF", "OSF"]),
    "Bankloan.csv": ("Incumprimento", [129, 371], []),
    "ecoli.data": ("column 9", [2, 2, 5, 20, 35, 52, 77, 143], ["column 1"]),
    "PC1.arff": ("Defective", [76, 1031], ["GLOBAL_DATA_COMPLEXITY", "GLOBAL_DATA_DENSITY", "PATHOLOGICAL_COMPLEXITY"]),
    "default of credit card clients.xlsx": ("default payment next month", [6636, 23364], ["ID"]),
}


def codes(task):
    return {finding.code: finding.columns for finding in task.findings}


@pytest.mark.parametrize("name", REAL)
def test_a_real_file_becomes_the_right_task_and_can_be_learned(real_file, name):
    task = Task.from_table(imbcore.read_table(real_file(name)))
    assert (task.target, sorted(task.class_counts.values()), task.columns_of("ignored")) == REAL[name]
    assert imbcore.evaluate(task).metrics()["roc_auc"] > 0.7


def test_labels_that_differ_in_case_spaces_or_unicode_form_are_one_class():
    labels = (
        ["Café"] * 5
        + ["Café\N{ZERO WIDTH SPACE}"]
        + [" café ", "CAFE\N{COMBINING ACUTE ACCENT}", "Café."]
        + ["NA"] * 20
        + [None]
    )
    task = Task.from_table(tables.numeric(30, 10).assign(label=labels))
    assert task.class_counts == {"Café": 9, "NA": 21}
    assert "blank (1 row)" in next(finding.message for finding in task.findings if finding.code == "odd_labels")


def test_one_and_one_point_zero_are_one_class():
    task = Task.from_table(tables.numeric(30, 10).assign(label=["1", "1.0", 1] * 3 + ["0", 0.0, "no"] * 7), "label")
    assert task.class_counts == {"0": 14, "1": 9, "no": 7}


@pytest.mark.parametrize("names", [("ok", "fraud"), (1, 2), (2, 1), (False, True), (1.5, -1.5), ("a", "b")])
def test_the_spelling_of_the_labels_changes_no_score(names):
    frame = tables.numeric()
    task = Task.from_table(frame.assign(label=[names[code] for code in frame.label]))
    assert task.positive == names[1]
    recipe = Recipe(weights=3)
    expected = imbcore.evaluate(Task.from_table(frame), recipe).scores
    pd.testing.assert_frame_equal(imbcore.evaluate(task, recipe).scores, expected, atol=1e-6)


def test_the_target_is_guessed_by_name_before_place():
    frame = tables.mixed().rename(columns={"label": "isFraud"}).assign(night=np.arange(300) % 2)
    assert Task.from_table(frame).target == "isFraud"


def test_kinds_are_guessed_and_can_be_changed():
    frame = tables.dated().assign(note=tables.text().message)
    kinds = Task.from_table(frame).kinds
    assert [kinds[name] for name in ("v0", "v1", "v3", "when", "note")] == [
        "category",
        "category",
        "number",
        "date",
        "text",
    ]
    task = Task.from_table(frame, drop=["v3"], kinds={"v1": "number"})
    assert ("v3" not in task.features, task.kinds["v1"]) == (True, "number")


@pytest.mark.parametrize(
    "column",
    [
        np.arange(300),
        np.arange(300) * 7 + 1000,
        np.random.default_rng(0).permutation(300),
        [f"C-{n}" for n in range(300)],
    ],
)
def test_an_identifier_is_left_out_and_can_be_brought_back(column):
    frame = noise(300).sort_values("class").assign(account=column)
    task = Task.from_table(frame, "class")
    assert codes(task)["identifier"] == ("account",)
    assert "account" not in task.features
    assert "account" in Task.from_table(frame, "class", kinds={"account": "category"}).features


def test_whole_number_measurements_are_not_identifiers():
    random = np.random.default_rng(0)
    frame = tables.numeric().assign(income=random.choice(10**6, 300, replace=False), month=np.arange(300) % 12)
    assert "identifier" not in codes(Task.from_table(frame))


def test_constant_columns_are_left_out_and_nearly_constant_ones_are_named():
    task = Task.from_table(tables.numeric().assign(same=4, empty=np.nan, rare=[2.5, 3.5] + [0] * 298), "label")
    assert (codes(task)["constant"], codes(task)["near_constant"]) == (("same", "empty"), ("rare",))
    assert task.columns_of("ignored") == ["same", "empty"]


@pytest.mark.parametrize(
    "leak",
    [
        lambda y: y.map({0: "stayed", 1: "left"}),
        lambda y: 1 - y,
        lambda y: y * (np.arange(len(y)) % 2),
        lambda y: y * np.linspace(1, 9, len(y)),
        lambda y: pd.Series(np.arange(len(y)) % 3).map({0: "price", 1: "moved", 2: "other"}).where(y == 1),
    ],
)
def test_a_column_that_gives_the_target_away_is_left_out(leak):
    frame = tables.numeric()
    task = Task.from_table(frame.assign(after=leak(frame.label)), "label")
    assert task.left_out("leak") == ["after"]


def test_a_measurement_that_separates_the_classes_stays_in():
    frame = tables.numeric()
    task = Task.from_table(frame.assign(marker=frame.v0 + 50 * frame.label), "label")
    assert "marker" in task.features
    assert codes(task)["strong"] == ("marker",)


@pytest.mark.parametrize(("positives", "with_ids"), [(100, False), (100, True), (10, False)])
def test_a_table_that_was_oversampled_before_upload_cannot_score_itself(positives, with_ids):
    frame = noise(1000, positives / 1000)
    frame = pd.concat([frame, frame[frame["class"] == "rare"].sample(700, replace=True, random_state=0)])
    frame = frame.assign(id=np.arange(len(frame))) if with_ids else frame
    forest = Recipe(model="forest", model_options={"n_estimators": 30})
    task = Task.from_table(frame, "class")
    assert "oversampled" in codes(task)
    assert task.class_counts == {"common": 1000 - positives, "rare": positives}
    assert imbcore.evaluate(task, forest).metrics()["roc_auc"] < (0.6 if positives > 10 else 0.75)
    assert imbcore.evaluate(Task.from_table(frame, "class", copies_together=False), forest).metrics()["roc_auc"] > 0.97


def test_rows_that_are_equal_by_chance_are_not_copies():
    task = Task.from_table(tables.categorical())
    assert task.frame.duplicated().sum() > 50
    assert task.copies is None


def test_a_block_too_large_for_a_fold_is_split_while_other_copies_stay_together():
    task = Task.from_table(tables.equal_rows())
    folds = imbcore.evaluate(task).scores["fold"].to_numpy()
    assert len(set(folds[:120])) == 5
    assert (folds[260:300] == folds[300:]).all()


def test_equal_rows_with_different_labels_are_named_and_can_be_left_out():
    frame = tables.numeric()
    frame = pd.concat([frame, frame.head(3).assign(label=1 - frame.label.head(3))])
    assert "6 rows" in next(it.message for it in Task.from_table(frame).findings if it.code == "conflicts")
    assert len(Task.from_table(frame, keep_conflicts=False).y) == 297


def test_a_class_too_small_for_the_folds_is_a_finding_and_never_the_default_positive():
    frame = tables.many_classes()
    frame.loc[:1, "label"] = ["lone", "pair"]
    frame.loc[2, "label"] = "pair"
    task = Task.from_table(frame)
    assert (task.positive, "small_classes" in codes(task)) == ("top", True)
    assert imbcore.evaluate(task, Recipe("smote")).confusion().to_numpy().sum() == 400
    assert list(Task.from_table(frame, one_vs_rest=True).class_counts) == ["not top", "top"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: Task.from_table(frame.assign(label=1), "label"), "only one class"),
        (lambda _: Task.from_table(tables.mixed().assign(label="no")), '"label" has only one class'),
        (lambda frame: Task.from_table(frame, "v0"), "continuous"),
        (lambda frame: Task.from_table(frame.drop(columns="label")), "No column looks like"),
        (lambda frame: Task.from_table(frame, "lable"), 'no column "lable"'),
        (lambda frame: Task.from_table(frame, positive=7), 'no class "7"'),
        (lambda frame: Task.from_table(frame.head(0)), "0 rows"),
        (lambda frame: Task.from_table(frame[["label"]].assign(same=1), "label"), "No column is left"),
        (lambda frame: imbcore.evaluate(Task.from_table(tables.numeric(100, 3))), "Use 3 folds"),
        (lambda frame: imbcore.evaluate(Task.from_table(frame.assign(v0=frame.v0 * 1e200))), "Rescale"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ImbcoreError, match=message):
        change(tables.numeric())
