import numpy as np
import pandas as pd
import pytest

import imbcore
from imbcore import Goal, ImbcoreError, Recipe, Table, Task
from imbcore.data.generated import messages
from tests import tables


@pytest.mark.parametrize(
    "frame",
    [messages(300), messages(300).assign(urgent=np.arange(300) % 17 == 0), tables.numeric()[["v0", "label"]]],
    ids=["text", "text and a flag", "one number"],
)
def test_copies_are_found_where_one_column_tells_the_rows_apart(frame):
    task = Task.from_table(pd.concat([frame, frame.head(60)]), frame.columns[1])
    folds = imbcore.evaluate(task).scores["fold"].to_numpy()
    assert "60 rows repeat" in next(it.message for it in task.findings if it.code == "copies")
    assert (folds[:60] == folds[300:]).all()


def test_no_message_of_the_sms_collection_is_in_two_folds(real_file):
    task = Task.from_table(imbcore.read_table(real_file("spam.csv")))
    assert imbcore.evaluate(task).scores.groupby(task.frame["v2"])["fold"].nunique().max() == 1


@pytest.mark.parametrize("make", [tables.numeric, tables.categorical, tables.text])
def test_a_table_is_refused_as_its_own_final_test(make):
    task = Task.from_table(make())
    with pytest.raises(ImbcoreError, match="in the first table too"):
        imbcore.with_final_table(task, task.table)


def test_rows_that_both_files_have_are_left_out_of_the_final_test():
    frame = tables.numeric()
    task = imbcore.with_final_table(Task.from_table(frame[:200]), Table("second", frame[170:].reset_index(drop=True)))
    assert task.final.frame["v0"].tolist() == frame["v0"][200:].tolist()
    assert "30 rows" in next(it.message for it in task.findings if it.code == "final_copies")


def test_rows_that_are_equal_by_chance_stay_in_the_final_test():
    frame = tables.categorical()
    task = imbcore.with_final_table(Task.from_table(frame[:200]), Table("second", frame[200:].reset_index(drop=True)))
    assert len(task.final.y) == len(frame) - 200


def test_the_final_test_costs_each_row_by_a_column_that_the_model_never_sees():
    frame = tables.numeric().assign(amount=np.arange(300) % 7 + 0.5)
    task = imbcore.set_aside(Task.from_table(frame, "label", drop=["amount"]), 0.3)
    held = frame.loc[task.final.frame.index]
    flagged = imbcore.deploy(task, Recipe()).predict(held) == 1
    expected = held["amount"][(held.label == 1) & ~flagged].sum() + 2 * ((held.label == 0) & flagged).sum()
    assert (
        imbcore.final_curve(task, Recipe(), goal=Goal("cost", miss_column="amount", alarm=2)).at(0.5).cost == expected
    )
