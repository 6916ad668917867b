import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import imbcore
from benchmarks.harness import settle
from imbcore import Goal, Recipe, Task
from tests import tables


def download(page, label, path):
    with page.expect_download() as arriving:
        page.get_by_test_id("stButton").filter(has_text=label).locator("button:visible").first.click()
    arriving.value.save_as(path)
    return path


def test_a_row_scores_the_same_on_the_page_in_python_and_in_the_downloads(server, visit, tmp_path, run_alone):
    cells, train, new = tables.awkward_cells(), tmp_path / "train.csv", tmp_path / "new.csv"
    cells.to_csv(train, sep=";", index=False, encoding="cp1252")
    row = cells.query("amount == '9.500' and pain == 'None' and opened < '12'")[:1]
    row.drop(columns="label").to_csv(new, sep=";", index=False, encoding="cp1252")
    task = Task.from_table(imbcore.read_table(train))
    expected = imbcore.deploy(task, Recipe()).score_table(task.frame)["score"][row.index]

    page = visit(f"{server.url}/data?example=fraud")
    page.locator("input[type=file]").first.set_input_files(train)
    page.get_by_text("train.csv: 240 rows").wait_for()
    page.get_by_test_id("stTopNavLink").filter(has_text="Decide").click()
    page.get_by_role("tab", name="Score another file").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(new)
    on_page = pd.read_csv(download(page, "Scored table", tmp_path / "scored.csv"))
    zipfile.ZipFile(download(page, "Model", tmp_path / "model.zip")).extractall(tmp_path / "model")
    run_alone("model/predict.py", new, "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), on_page)
    np.testing.assert_allclose(on_page["score"], expected)

    printed = json.loads(run_alone(download(page, "Script", tmp_path / "script.py"), train))
    decision = imbcore.decide(task, Recipe(), Goal())
    assert printed["cost"] == pytest.approx(decision.curve.at(decision.threshold).cost)
