import json

import numpy as np
import pandas as pd
import pytest

import imbcore
from imbcore import Recipe, Task
from imbcore.evaluation import resampled_table
from imbcore.figures import classes, curves
from imbcore.figures.panel import Panel, series_of
from imbcore.figures.style import literal
from imbcore.figures.threshold_scale import Scale
from imbcore.summaries.runs import describe_calibration
from imbcore.summaries.tables import picture_notes
from tests import tables


def payload_of(task, recipe, **settings):
    runs = imbcore.evaluate(task, recipe), imbcore.evaluate(task)
    panel = Panel(*map(series_of, runs), "a", "b", **settings)
    return panel.payload(panel.markers(panel.figures()), 0.123456), *runs


def test_every_stop_holds_the_runs_own_metrics():
    payload, run, plain_run = payload_of(imbcore.example("fraud"), Recipe("smote"))
    json.dumps(payload, allow_nan=False)
    assert {0, 0.123456, 0.5, 1} <= set(payload["thresholds"])
    assert (np.diff(payload["columns"]["position"]) >= 0).all()
    for stop, threshold in enumerate(payload["thresholds"]):
        ours, theirs = run.metrics(threshold), plain_run.metrics(threshold)
        assert [payload["columns"][f"chosen.{name}"][stop] for name in ("tp", "fp", "fn", "tn")] == list(ours.values())[
            :4
        ]
        assert payload["columns"]["change.f1"][stop] == pytest.approx(ours["f1"] - theirs["f1"], abs=1e-6)
    assert payload["columns"]["chosen.precision"][-1] is None


def test_the_twin_finds_as_many_with_the_fewest_flags():
    payload, _, plain_run = payload_of(imbcore.example("fraud"), Recipe("smote"), twin=True)
    columns, ranked = payload["columns"], plain_run.scores.sort_values("score", ascending=False)
    assert columns["baseline.tp"] == columns["chosen.tp"]
    stop = payload["thresholds"].index(0.5)
    needed = (ranked.actual.cumsum() < columns["chosen.tp"][stop]).sum() + 1
    assert columns["baseline.fp"][stop] == needed - columns["chosen.tp"][stop]


def test_stops_are_dense_where_a_rare_class_scores_and_do_not_grow_with_the_rows():
    task = Task.from_table(tables.numeric(50_000, 100))
    payload, *_ = payload_of(task, Recipe(weights=20_000))
    thresholds = np.array(payload["thresholds"])
    assert min((thresholds < 0.01).sum(), (thresholds > 0.99).sum()) > 60
    assert len(thresholds) < 650


def test_the_histogram_counts_every_row_once():
    curve = imbcore.evaluate(imbcore.example("fraud"), Recipe(model="knn")).curve
    negative, positive = curves.histogram(curve, Scale(), "a", "b").data
    assert (sum(positive.customdata), sum(negative.customdata), sum(positive.y)) == pytest.approx((150, 4850, 1))


@pytest.mark.parametrize("column", ["v0", "v1", "v3", "when", "site"])
def test_a_column_is_charted_as_shares_of_each_class(column):
    drawn = classes.column_by_class(Task.from_table(tables.dated()), column)
    assert all(0.5 < sum(trace.y) < 1.0001 for trace in drawn.data)
    assert len(drawn.data) == 2


def test_words_are_charted_as_the_share_of_each_class_that_uses_them():
    texts = ["Win the prize, win", "the prize", None] * 10 + ["see the cat", "a cat", "cat prize", "the"] * 20
    frame = pd.DataFrame({"first": "other words", "text": texts, "spam": [1] * 30 + [0] * 80})
    frame.loc[::2, "first"] = "more of them"
    task = Task.from_table(frame, kinds={"first": "text", "text": "text"})
    drawn = classes.column_by_class(task, "text")
    assert drawn.layout.xaxis.ticktext == ("prize", "cat", "win")
    assert [list(trace.y) for trace in drawn.data] == [[1 / 4, 3 / 4, 0], [2 / 3, 0, 1 / 3]]


def test_a_users_text_is_not_markup_in_a_chart():
    assert literal("<b>$y$ %{x}") == "&lt;b&gt;&#36;y&#36; &#37;{x}"


def test_a_picture_is_thinned_but_keeps_the_rare_class_and_counts_every_row():
    picture = resampled_table.picture(imbcore.example("fraud"), Recipe("random_under").sampling, None)
    assert picture.counts.to_numpy().tolist() == [[150, 0, 0, 0], [150, 0, 0, 4700]]
    assert (picture.points["label"] == 0).sum() == 150
    assert "Sampled for drawing only" in picture_notes(picture)[-1]


def test_each_tomek_link_joins_a_removed_row_to_a_rare_one():
    picture = resampled_table.picture(imbcore.example("shapes"), Recipe("tomek").sampling, ("x", "y"))
    points = picture.points.set_index(["x", "y"])
    assert len(picture.links) == (points["origin"] == "removed").sum() > 0
    for x0, y0, x1, y1 in picture.links:
        assert sorted(points.loc[[(x0, y0), (x1, y1)], "origin"]) == ["kept", "removed"]


def test_the_calibration_sentence_judges_both_classes():
    task = Task.from_table(tables.numeric(), positive=0)
    honest, shifted = (series_of(imbcore.evaluate(task, Recipe(it))) for it in ("none", "smote"))
    assert "the real rate is 86.7%. The scores are about right" in describe_calibration(honest.curve)
    assert "Do not read" in describe_calibration(shifted.curve)


def test_a_category_can_be_an_axis():
    picture = resampled_table.picture(Task.from_table(tables.mixed()), Recipe("smote").sampling, ("v0", "v3"))
    assert picture.levels == {"v0": ["a", "b", "c", "(other)"]}
    assert picture.points["x"][:300].round().tolist() == tables.mixed()["v0"].map("abc".index).tolist()
