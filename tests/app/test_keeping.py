"""An upload's set-up survives whatever the visitor does around it."""

import numpy as np
import pytest

from tests import tables
from tests.app.driving import checked, give, go, labelled, opened, said, state, upload

FRAME = tables.numeric().assign(
    site=[f"site {n % 20}" for n in range(300)], amount=np.arange(300) % 7 + 0.5, other=np.arange(300) % 3 == 0
)


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def select(app, label, value):
    return checked(labelled(app.selectbox, label).select(value).run())


def set_up(app):
    view = state(app).view
    return view.source.choices.target, view.plan.column, view.source.final_share, view.goal.miss_column


EXPECTED = ("other", "site", 0.2, "amount")


@pytest.fixture
def app():
    app = upload(opened(sampler="none", goal="cost"), "t.csv", as_csv(FRAME))
    for label, value in (("Validation", "group"), ("Final test set", 0.2), ("Target", "other")):
        select(app, label, value)
    go(select(go(app, "decide"), "A miss costs", "amount"), "data")
    assert set_up(app) == EXPECTED
    return app


def test_through_a_look_at_an_example(app):
    assert set_up(select(app, "Or choose a table", "fraud")) == (None, None, 0, None)
    assert set_up(select(app, "Or choose a table", "upload")) == EXPECTED


def test_through_back(app):
    address = dict(app.query_params)
    select(app, "Or choose a table", "fraud")
    app.query_params = address
    assert set_up(checked(app.run())) == EXPECTED


def test_through_a_new_file_with_the_same_columns_but_not_one_with_others(app):
    assert set_up(upload(app, "later.csv", as_csv(FRAME[:250]))) == EXPECTED
    assert set_up(upload(app, "later.csv", as_csv(tables.numeric()))) == (None, None, 0, None)
    assert "were reset" in said(app)


def test_after_a_reload_the_file_is_given_its_final_share_again():
    app = upload(opened(example="upload", final="0.2"), "t.csv", as_csv(FRAME))
    assert "60 rows (20% of the table) are set aside" in said(app)


def test_a_second_file_stays_with_its_table():
    app = upload(opened(), "t.csv", as_csv(FRAME[:200]))
    app.session_state["second file"] = True
    app.run()
    app.session_state["second file"] = True
    give(app, "final file", "test.csv", as_csv(FRAME[200:]))
    app.session_state["second file"] = True
    assert "test.csv" not in said(select(app.run(), "Or choose a table", "fraud"))
    assert '100 rows (the file "test.csv")' in said(select(app, "Or choose a table", "upload"))
