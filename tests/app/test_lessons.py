import re

import pytest

from imbcore.data.examples import examples
from pages.ui.lesson import facts, lessons
from pages.ui.tables import example_task
from tests.app.driving import cells, checked, labelled, opened, said

STEPS = [(lesson, number) for lesson in lessons().values() for number in range(1, len(lesson.steps) + 1)]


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
