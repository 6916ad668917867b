import csv
import io

import numpy as np
import pandas as pd
import pytest

import imbcore
from imbcore import Goal, ImbcoreError, Recipe, Task
from imbcore.export.csv import csv_bytes
from imbcore.export.log import Event, Log
from pages.ui.decide.exports import scores_table
from tests import tables


def test_a_csv_holds_no_live_formula_and_keeps_negative_numbers():
    frame = pd.DataFrame({"=sum": ["=1+1", " @cmd", "-2+3", "-1.5", "ok", None], "n": [-1.5, 2, 3, 4, 5, np.nan]})
    rows = list(csv.reader(io.StringIO(csv_bytes(frame).decode())))
    assert [row[0] for row in rows] == ["'=sum", "'=1+1", "' @cmd", "'-2+3", "-1.5", "ok", ""]
    assert (rows[1][1], rows[-1][1]) == ("-1.5", "")


def test_new_rows_may_have_new_categories_gaps_and_other_spellings():
    frame = tables.mixed()
    model = imbcore.deploy(Task.from_table(frame), Recipe())
    new = frame.head(3).drop(columns="label")
    same = model.score_table(new.assign(v0=new.v0.str.upper()).iloc[:, ::-1])["score"]
    np.testing.assert_allclose(same, model.predict_proba(frame)[:3, 1])
    filled = model.predict_proba(new.assign(v0="never seen", v3=frame.v3.median()))
    np.testing.assert_allclose(model.predict_proba(new.assign(v0="nor this", v3=np.nan)), filled)
    with pytest.raises(ImbcoreError, match='lacks "v3" and "v4"'):
        model.predict(new.drop(columns=["v3", "v4"]))
    with pytest.raises(ImbcoreError, match="should hold numbers"):
        model.predict(new.assign(v3="tall"))


def test_the_report_tells_the_whole_story_and_holds_no_markup_of_the_users():
    frame = tables.numeric().rename(columns={"v0": "<img src=x>"})
    task = Task.from_table(frame.assign(label=frame.label.map({0: "ok", 1: "</script><b>bad"})))
    task = imbcore.set_aside(task, 0.2)
    decision, compared = (imbcore.decide(task, Recipe("smote"), Goal("cost")), imbcore.compare(task, [Recipe("smote")]))
    log = Log([Event("tried", "Tomek <i>"), Event("stopped", "Comparing")])
    for at in (0.123, decision.threshold):
        log.add(task, "look", f"At threshold {at}", str(at), (1, 2, 3, 4, 0))
    page = imbcore.report(task, decision, compared, log=log, look=log.events[-1])
    body = page.partition("</head>")[2]
    assert not any(markup in body for markup in ("<img", "<b>bad", "<i>", "<script src"))
    for told in (
        "&lt;img src=x&gt;",
        "opened 2 times",
        "Another look: At threshold 0.123",
        "after exploring began",
        f"<b>{decision.threshold}</b>",
        "scikit-learn 1.9",
        "Nadeau-Bengio",
    ):
        assert told in body


def test_scores_come_with_the_identifiers_of_their_rows():
    frame = tables.numeric().assign(id=[f"c{n}" for n in range(300)])
    frame.loc[:4, "label"] = None
    task = Task.from_table(frame, "label")
    table = scores_table(task, imbcore.evaluate(task))
    assert table["id"].tolist() == [f"c{n}" for n in range(5, 300)]
    assert table["actual"].tolist() == (frame.label[5:] == 1).tolist()


def test_a_report_at_a_hand_set_threshold_shows_that_thresholds_counts():
    task = imbcore.example("fraud")
    decision, counts = imbcore.decide(task, Recipe(), Goal()), imbcore.evaluate(task).metrics(0.02)
    page = imbcore.report(task, decision, imbcore.compare(task, [Recipe()]), 0.02).partition("</head>")[2]
    assert f'<td class="n">{counts["tn"]:,}</td>' in page
    assert f'<td class="n">{decision.honest.tn:,}</td>' not in page
