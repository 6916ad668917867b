"""Columns are read as they were in training, whatever rows come with them."""

import datetime
import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore import ImbcoreError, ReadOptions, Recipe, Task
from imbcore.data.task import schema_of
from imbcore.export.csv import csv_bytes
from imbcore.export.predict import score_file
from tests import tables

CELLS = tables.awkward_cells()


def as_file(frame, encoding="cp1252", **options):
    return frame.to_csv(index=False, **{"sep": ";"} | options).encode(encoding)


@cache
def trained(source="file"):
    task = Task.from_table(imbcore.read_table(as_file(CELLS)) if source == "file" else CELLS, "label")
    model = imbcore.deploy(task, Recipe())
    return task, model, model.score_table(task.frame)["score"].to_numpy()


def test_one_row_is_read_as_its_column_was():
    cells = ["01/12/2024", "None", "NA", "60 months", "0389", "9.500", "see note", "TRUE", "hi"]
    row = schema_of(trained()[0]).read(pd.DataFrame([cells], columns=CELLS.columns[:-1])).iloc[0]
    assert row.fillna("gap").tolist() == [pd.Timestamp(2024, 12, 1), *cells[1:5], 9500, "gap", 1, "hi"]


@settings(max_examples=25)
@given(st.lists(st.integers(0, len(CELLS) - 1), min_size=1, max_size=4), st.sampled_from(["file", "frame"]))
def test_a_row_scores_the_same_alone_in_any_batch_as_text_typed_or_in_a_file(rows, source):
    task, model, expected = trained(source)
    batch = CELLS.iloc[rows].drop(columns="label")
    for scored in (
        model.score_table(batch),
        model.score_table(task.table.frame.iloc[rows]),
        score_file(model, as_file(batch))[0],
    ):
        np.testing.assert_allclose(scored["score"], expected[rows], atol=1e-12)


def test_codes_times_and_declared_columns_of_one_new_row_are_read_as_in_training():
    head = "@relation r\n@attribute ward {1,2,3}\n@attribute seen date yy-MM-dd\n@attribute y {a,b}\n@data\n"
    arff = head + "".join(f"{n % 3 + 1},24-01-{n % 28 + 1:02},{'ab'[n % 5 == 0]}\n" for n in range(90))
    schema = schema_of(Task.from_table(imbcore.read_table(arff.encode()), "y", kinds={"seen": "date"}))
    other_format = head.replace("yy-MM-dd", "dd-MM-yy") + "3,01-02-24,a\n"
    for new in (b"ward,seen\n3,24-02-01\n", b"ward,seen\n3,2024-02-01\n", other_format.encode()):
        assert schema.read(schema.read_file(new)).iloc[0].tolist() == [3, pd.Timestamp(2024, 2, 1)]

    random = np.random.default_rng(0)
    cells = {"dx": ["042", "0042", "250"], "at": ["07:30", "19:45:36", "12:00 AM"], "y": ["a", "a", "b"]}
    frame = pd.DataFrame({name: random.choice(values, 90) for name, values in cells.items()})
    task = Task.from_table(imbcore.read_table(as_file(frame)), "y")
    for at in ("7:30 PM", "19.5", 19.5, datetime.time(19, 30), pd.Timedelta(hours=19.5)):
        assert schema_of(task).read(pd.DataFrame({"dx": ["0042"], "at": [at]})).iloc[0].tolist() == ["0042", 19.5]
    scored = score_file(imbcore.deploy(task, Recipe()), b"id,dx,at\n007,042,07:30\n")[0]
    assert csv_bytes(scored).splitlines()[1].startswith(b'"007","042","07:30",')


@pytest.mark.parametrize(
    "words", ["今天 会议 朋友 学校 电话 免费", "วันนี้ ประชุม เพื่อน โรงเรียน โทรศัพท์ รางวัล", "कल मिलो पानी किला काली केला"]
)
def test_text_in_any_script_is_text_and_separates_the_classes(words):
    random, (*usual, telling) = np.random.default_rng(0), words.split()
    y, space = np.arange(200) % 5 == 0, " " * words.startswith("कल")
    texts = [space.join([*random.choice(usual, 4), telling if it else usual[0], *random.choice(usual, 2)]) for it in y]
    task = Task.from_table(pd.DataFrame({"text": texts, "y": y}), "y")
    assert task.kinds == {"text": "text"}
    assert roc_auc_score(y, imbcore.evaluate(task, Recipe()).scores.sort_values("row")["score"]) > 0.99


def test_levels_survive_pandas_own_reading():
    _, model, expected = trained()
    rows = CELLS.query("pain == 'None' and code == '0389' and country != 'NA'")
    lossy = pd.read_csv(io.BytesIO(as_file(rows, "utf-8")), sep=";", dtype={"amount": str})
    assert lossy["pain"].isna().all() and (lossy["code"] == 389).all()
    np.testing.assert_allclose(model.score_table(lossy)["score"], expected[rows.index])


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_file(rows, "utf-8", sep=","),
        lambda rows: as_file(rows, "utf-16", sep="\t"),
        lambda rows: b"New cases\n\n" + as_file(rows.iloc[:, ::-1].rename(columns=str.upper)),
        lambda rows: rows.to_parquet(),
    ],
    ids=["utf-8", "utf-16", "title and other order", "parquet"],
)
def test_a_second_file_may_be_saved_another_way(save):
    _, model, expected = trained()
    np.testing.assert_allclose(score_file(model, save(CELLS[:30]))[0]["score"], expected[:30])


def test_a_second_file_is_read_in_the_first_ones_encoding(tmp_path):
    first, second = (tables.mixed(seed=seed).replace({"v0": {"a": "да", "b": "нет"}}) for seed in (0, 1))
    task = Task.from_table(imbcore.read_table(as_file(first, "cp1251"), options=ReadOptions(encoding="cp1251")))
    (path := tmp_path / "second.csv").write_bytes(as_file(second, "cp1251"))
    for given_as in (path, imbcore.read_table(path, options=task.table.options)):
        assert imbcore.with_final_table(task, given_as).final.frame["v0"].tolist() == second["v0"].tolist()
        model = imbcore.deploy(task, Recipe())
        np.testing.assert_allclose(model.predict_proba(given_as), model.predict_proba(second))


def test_a_file_without_a_header_scores_one_like_it():
    frame = tables.numeric()
    model = imbcore.deploy(Task.from_table(imbcore.read_table(as_file(frame, header=False))), Recipe())
    named = frame.set_axis([f"column {n}" for n in range(1, 10)], axis=1)
    for contents in (as_file(named[:1], header=False), as_file(named[:1])):
        np.testing.assert_allclose(model.predict_proba(contents), model.predict_proba(named)[:1])


def test_dates_that_cannot_be_in_the_training_order_are_refused():
    with pytest.raises(ImbcoreError, match='"12/25/2024" is not day first'):
        trained()[1].predict(CELLS[:2].assign(opened=["12/01/2024", "12/25/2024"]))
    frame = tables.dated()
    model, new = imbcore.deploy(Task.from_table(frame), Recipe()), frame[:1]
    assert model.predict_proba(new.assign(when="25/12/2024")) == pytest.approx(
        model.predict_proba(new.assign(when="2024-12-25"))
    )
    with pytest.raises(ImbcoreError, match="fits both"):
        model.predict(new.assign(when="01/12/2024"))


@pytest.mark.parametrize("labels", [(False, True), ("0", "1"), ("False", "True"), (3, 7), (0.5, 1.5), ("no", "yes")])
@pytest.mark.parametrize("gap", [False, True])
def test_labels_come_back_in_their_own_type(labels, gap):
    frame = tables.numeric()
    frame["label"] = pd.Series([None if gap and at == 0 else labels[code] for at, code in enumerate(frame.label)])
    task = Task.from_table(frame, "label")
    for model in (imbcore.deploy(task, Recipe()), imbcore.make_pipeline(task).fit(frame, frame.label)):
        predicted = set(model.predict(frame).tolist())
        assert predicted == set(labels)
        assert {isinstance(it, bool) for it in predicted} == {labels[1] is True}


def test_true_and_false_with_a_gap_in_a_file_are_booleans():
    frame = tables.numeric().assign(label=lambda it: (it.label == 1).astype(object).mask(it.index == 0))
    assert Task.from_table(imbcore.read_table(as_file(frame))).positive is True
