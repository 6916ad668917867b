import base64
import json
import re
from string import Formatter

import numpy as np
import pytest

from imbcore.data.examples import examples
from pages.ui.lesson import facts, lessons
from pages.ui.tables import example_task
from tests.app.driving import cells, charts, checked, labelled, opened, panel, said, state

STEPS = [(lesson, number) for lesson in lessons().values() for number in range(1, len(lesson.steps) + 1)]
# The settings that a text states, and the figures that it works out and the step does not draw.
NOT_DRAWN = {
    ("weights", 1): "plain",
    ("calibration", 1): "broken_brier repaired_brier",
    ("few-positives", 1): "empty folds positives",
    ("few-positives", 2): "shuffles",
    ("cost-challenge", 1): "alarm miss theory seen hidden default par",
    ("deployment", 1): "best cost nothing precision real_precision",
    ("heart", 1): "cells positives rows share",
    ("heart", 5): "accuracy precision prevalence",
    ("sms", 1): "columns",
    ("sms", 4): "ratio share",
    ("oil", 1): "dropped left slicks",
}


def agree(shown, quoted, form):
    """To the digits that the text gives. What is on screen is itself rounded."""
    form = form if "." in form else ".6g"
    return any(format(shown + it, form) == format(quoted, form) for it in (-5e-4, 0, 5e-4) if it == 0 or "%" in form)


def figures_shown(app, thresholds):
    """Every number in the step's own part, for each choice that it offers and at each of those thresholds."""
    choices = [(it.label, option) for it in app.segmented_control for option in it.options]
    for slider in app.slider:
        for value in range(int(slider.max), 0, -1):
            yield from numbers_in(checked(app.slider[0].set_value(value).run()))
    for label, option in choices or [(None, None)]:
        if label:
            labelled(app.segmented_control, label).set_value(option)
        for toggle in (it for it in app.toggle if it.label == "Threshold twin"):
            toggle.set_value(not toggle.value)
        for threshold in thresholds:
            state(app).learning.thresholds[state(app).view.lesson, state(app).view.step] = threshold
            yield from numbers_in(checked(app.run()))


def numbers_in(app):
    own = [it for it in (*app.markdown, *app.info, *app.error, *app.success) if not it.value.startswith("**")]
    words = [it.value for it in (*own, *app.error, *app.success)] + [
        it.proto.body for it in app.get("html") if "<style>" not in it.proto.body
    ]
    for digits, sign in re.findall(r"(\d[\d,]*(?:\.\d+)?)(%?)", re.sub(r"<.*?>|\\", " ", " ".join(words))):
        yield float(digits.replace(",", "")) / (100 if sign else 1)
    if data := panel(app):
        stop = data["thresholds"].index(data["threshold"])
        row = (it[stop] if isinstance(it, list) else it for it in data["columns"].values())
        yield from (float(it) for it in row if it is not None and re.fullmatch(r"[-\d.e]+", str(it)))
        yield data["threshold"]
    for trace in (it for spec in charts(app) for it in json.loads(spec)["data"]):
        for values in (trace.get("x", []), trace.get("y", [])):
            points = np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"]) if "bdata" in values else values
            yield from (float(it) for it in points if len(points) < 13 and not isinstance(it, str | None))


def test_there_are_eleven_lessons_and_three_case_studies():
    assert [lesson.is_case_study for lesson in lessons().values()] == [False] * 11 + [True] * 3


@pytest.mark.parametrize(("lesson", "number"), STEPS, ids=[f"{lesson.id}-{number}" for lesson, number in STEPS])
def test_a_steps_claim_holds_and_its_page_shows_it(lesson, number):
    if examples()[lesson.view.source.example].needs_download:
        pytest.skip("its file is not in IMBCORE_DATA_DIR")
    step = lesson.steps[number - 1]
    measured = facts(example_task(lesson.view.source), step)
    assert step.holds(measured), measured
    assert not re.search(r"\d%", re.sub(r"\{.*?\}", "", step.explanation)), "a result is typed in, not computed"
    app = opened("learn", lesson=lesson.id, step=str(number))
    checked(labelled(app.pills, "Your prediction").set_value(step.answers[0]).run())
    assert "You were right" in said(app)
    assert step.explanation.format(**measured) in said(app)
    texts = (step.question, step.try_this, step.explanation)
    quoted = {(name, form) for text in texts for _, name, form, _ in Formatter().parse(text) if name}
    thresholds = [measured[it] for it in ("low", "threshold") if it in measured] + [0.4] * ("right_recall" in measured)
    shown = set(figures_shown(app, [*thresholds, 0.5]))
    absent = {name for name, form in quoted if not any(agree(it, measured[name], form) for it in shown)}
    assert absent <= set(NOT_DRAWN.get((lesson.id, number), "").split())


def test_a_lesson_ends_in_the_full_app_on_its_own_settings():
    app = opened("learn", lesson="threshold-twin")
    checked(labelled(app.button, "Open this in the full app").click().run())
    view, own = app.session_state["state"].view, lessons()["threshold-twin"].view
    assert (view.recipe, view.source, view.cut) == (own.recipe, own.source, own.cut)
    assert not view.twin  # as on screen, where it starts switched off


def test_the_cost_challenge_scores_an_entry_on_hidden_rows():
    app = opened("learn", lesson="cost-challenge")
    checked(labelled(app.button, "Score it on the hidden rows").click().run())
    lesson = lessons()["cost-challenge"]
    assert cells(app)[1][2] == f"{facts(example_task(lesson.view.source), lesson.steps[0])['default']:,.0f}"


def test_the_wrong_order_can_be_shown_on_the_visitors_own_table():
    app = opened("learn", lesson="leakage", example="shapes")
    checked(labelled(app.toggle, "On my own table").set_value(True).run())
    wrong, right = (float(it[0].value.split()[-1]) for it in (app.error, app.success))
    assert wrong > right > 0.8
