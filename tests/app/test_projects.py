"""Projects, the sealed final test set, and the log. A sample in `projects/` is never changed: add one per format."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from imbcore import ImbcoreError, Recipe, read_table
from imbcore.data.examples import examples
from imbcore.export.project import FORMAT, project_bytes, read_project
from tests import tables
from tests.app.driving import checked, counts, give, go, labelled, opened, said, state, tab, upload
from tests.app.test_keeping import FRAME, as_csv, select

SAMPLES = Path(__file__).parent / "projects"


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_opens_whole(version):
    app = upload(opened(), "old.imbalance", (SAMPLES / f"format-{version}.imbalance").read_bytes())
    view = state(app).view
    assert (view.recipe, view.threshold, view.goal.miss) == (Recipe("smote", 0.5), 0.2, 25)
    assert (view.plan.kind, view.plan.column, view.source.final_rows) == ("group", "site", tuple(range(0, 300, 5)))
    assert "opened 1 time" in said(tab(go(app, "decide"), "decide tab", "Final test"))
    assert sum(counts(go(app, "lab"))) == 240


def rewritten(**changes):
    old = zipfile.ZipFile(SAMPLES / "format-1.imbalance")
    with zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        new.writestr("project.json", json.dumps(json.loads(old.read("project.json")) | changes))
        new.writestr("files/table", old.read("files/table"))
    return out.getvalue()


@pytest.mark.parametrize(
    "changes", [{"final_rows": [-1]}, {"settings": []}, {"log": [{"kind": "x"}]}, {"files": {"../x": "y"}}]
)
def test_a_damaged_project_is_refused(changes):
    with pytest.raises(ImbcoreError, match="damaged"):
        read_project(rewritten(**changes))


def test_a_project_survives_saving_and_a_later_format_is_named():
    project = read_project(rewritten())
    again = read_project(project_bytes(project))
    assert (again.settings, again.final_rows, again.log) == (project.settings, project.final_rows, project.log)
    with pytest.raises(ImbcoreError, match="later version"):
        read_project(rewritten(format=FORMAT + 1))


def test_only_a_redraw_changes_the_final_rows_and_it_is_recorded():
    app = select(upload(opened(), "t.csv", as_csv(FRAME)), "Final test set", 0.2)
    rows = state(app).view.source.final_rows
    checked(labelled(app.multiselect, "Columns left out").select("v0").run())
    select(select(app, "Validation", "group"), "Target", "other")
    assert len(rows) == 60
    assert state(app).view.source.final_rows == rows
    checked(labelled(app.button, "Draw the rows again").click().run())
    assert state(app).view.source.final_rows != rows
    assert "replaced 1 other final test set" in said(tab(go(app, "decide"), "decide tab", "Final test"))


def test_a_new_final_file_starts_with_no_looks():
    def with_final(app, rows):
        return give(tab(go(app, "data"), "second file", True), "final file", "test.csv", as_csv(rows))

    app = with_final(upload(opened(), "t.csv", as_csv(FRAME[:200])), FRAME[200:250])
    tab(go(app, "decide"), "decide tab", "Final test")
    app.session_state["decide tab"] = "Final test"
    checked(next(it for it in app.button if it.label.startswith("Open it")).click().run())
    assert "opened 1 time" in said(app)
    checked(labelled(go(app, "data").button, "Remove it").click().run())
    assert "not been opened" in said(tab(go(with_final(app, FRAME[250:]), "decide"), "decide tab", "Final test"))


def test_an_upload_can_be_removed():
    app = upload(opened(), "t.csv", as_csv(tables.numeric()))
    checked(labelled(app.button, "Remove this upload").click().run())
    assert not any(space.files for space in state(app).workspaces.values())
    assert sum(counts(go(app, "lab"))) == 5000


@pytest.mark.parametrize(
    "link", [{"validation": "group", "column": "nope"}, {"weight_column": "nope"}, {"weights": '{"nope":2}'}]
)
def test_a_link_with_an_unknown_name_falls_back(link):
    assert counts(opened(example="fraud", **link)) == counts(opened(example="fraud"))


def test_added_recipes_add_up_and_are_tuned_for_the_goal():
    app = opened("compare", sampler="random_under", samplers="", weightings="", metric="f_beta", beta="0.3", folds="2")
    for setting in ("ratio", "weights"):
        labelled(tab(app, "compare tab", "Tuning").segmented_control, "Setting to sweep").set_value(setting)
        next(it for it in tab(app, "compare tab", "Tuning").button if it.label.startswith("Add to the table")).click()
        tab(app, "compare tab", "Tuning")
    added = [(it.sampler, it.tune, it.tune_goal.beta) for it in state(app).view.study.added]
    assert added == [("random_under", "ratio", 0.3), ("random_under", "weights", 0.3)]


def test_a_grid_cell_opens_in_the_lab_with_its_settings():
    app = opened("network", example="cancer", batch_sizes="32", epoch_counts="10", optimisers="adam")
    checked(labelled(app.button, "Search").click().run())
    go(go(app, "data"), "network")
    checked(labelled(app.button, "Open it in the Lab").click().run())
    recipe = state(app).view.recipe
    assert (recipe.model, recipe.model_options["epochs"]) == ("network", 10)


def test_the_file_to_score_stays_through_a_change_of_tab():
    app = tab(go(upload(opened(), "t.csv", as_csv(FRAME)), "decide"), "decide tab", "Score another file")
    app.session_state["decide tab"] = "Score another file"
    give(app, "to score", "new.csv", as_csv(FRAME[:40]))
    tab(app, "decide tab", "How sure?")
    assert "of its 40 rows are flagged" in said(tab(app, "decide tab", "Score another file"))


def test_a_fresh_visit_to_network_carries_the_network_to_the_lab():
    assert state(go(opened("network", example="cancer"), "lab")).view.recipe.model == "network"


def test_a_case_study_takes_only_its_own_table():
    remote = examples()["oil"].source
    with pytest.raises(ImbcoreError, match="It is not oil-spill"):
        remote.check(read_table(as_csv(tables.numeric(937, 41, 49)), "oil-spill.csv"))


def test_by_group_with_no_column_to_choose_is_not_left_selected():
    app = select(upload(opened(), "t.csv", as_csv(tables.numeric())), "Validation", "group")
    assert labelled(app.selectbox, "Validation").value == state(app).view.plan.kind == "folds"
