"""A choice is followed from page to page, into a download, and through a reload."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

import imbcore
from benchmarks.harness import choose, settle
from imbcore import Goal, Recipe, Task
from tests import tables
from tests.browser.test_downloads import download


@pytest.fixture
def table(tmp_path):
    tables.dated().to_csv(path := tmp_path / "mine.csv", index=False)
    return path


def go(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    settle(page)


def upload(page, path):
    page.locator("input[type=file]").first.set_input_files(path)
    page.wait_for_timeout(500)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    page.wait_for_timeout(500)
    settle(page)


def threshold_box(page):
    return page.get_by_role("textbox", name="Threshold").or_(page.get_by_role("spinbutton", name="Threshold")).first


def saved(page, path):
    return json.loads(zipfile.ZipFile(download(page, "Save project", path)).read("project.json"))


def test_work_on_an_upload_comes_back_from_a_project_and_after_a_reload(server, visit, table, tmp_path):
    page = visit(f"{server.url}/data")
    upload(page, table)
    for label, option in (("Validation", "By time"), ("Final test set", "20% of the rows")):
        choose(page, label, option)
        settle(page)
    go(page, "Decide")
    threshold_box(page).fill("0.2")
    threshold_box(page).press("Enter")
    settle(page)
    page.get_by_role("tab", name="Final test").click()
    press(page, "Open it")
    before = saved(page, tmp_path / "first.imbalance")
    assert {"validation": "time", "threshold": "0.2", "final": "0.2"}.items() <= before["settings"].items()
    assert "sampler" not in before["settings"]
    assert len(before["final_rows"]) == 60
    assert [it["kind"] for it in before["log"]].count("look") == 1

    page.reload()
    expect(page.get_by_text("Upload the same file again")).to_be_visible(timeout=20_000)
    expect(page.get_by_test_id("count-tp")).to_have_count(0)
    upload(page, table)
    assert saved(page, tmp_path / "second.imbalance") == before

    other = visit(f"{server.url}/data")
    upload(other, tmp_path / "first.imbalance")
    go(other, "Decide")
    assert saved(other, tmp_path / "third.imbalance") == before


def test_compare_hands_its_costs_to_decide(server, visit):
    page = visit(f"{server.url}/compare?example=fraud&samplers=&weightings=&models=logistic&metric=cost&miss=25")
    press(page, "Decide on its threshold")
    expected = imbcore.decide(imbcore.example("fraud"), Recipe(), Goal("cost", miss=25)).threshold
    expect(page.get_by_text("a miss costs 25").first).to_be_visible()
    expect(threshold_box(page)).to_have_value(str(expected))


def test_a_download_holds_what_was_just_typed(server, visit, tmp_path):
    page = visit(f"{server.url}/decide?example=fraud")
    for typed in ("0.11", "0.22", "0.33"):
        threshold_box(page).fill(typed)
        assert f"THRESHOLD = {typed}\n" in download(page, "Script", tmp_path / "script.py").read_text()
        settle(page)


def test_back_undoes_a_typed_threshold_and_a_change_on_data(server, visit, table):
    page = visit(f"{server.url}/?example=fraud&threshold=0.3")
    threshold_box(page).fill("0.1")
    threshold_box(page).press("Enter")
    page.wait_for_url("**threshold=0.1*")
    page.go_back()
    expect(threshold_box(page)).to_have_value("0.3", timeout=20_000)

    go(page, "Data")
    upload(page, table)
    choose(page, "Validation", "By time")
    settle(page)
    page.go_back()
    expect(page.get_by_role("combobox", name="Validation").first).to_have_value("Stratified folds", timeout=20_000)


def test_an_unusable_upload_and_a_refused_choice_change_nothing(server, visit, tmp_path):
    tables.numeric().to_csv(good := tmp_path / "good.csv", index=False)
    tables.numeric().assign(label=0).to_csv(bad := tmp_path / "bad.csv", index=False)
    page = visit(f"{server.url}/data")
    upload(page, good)
    upload(page, bad)
    expect(page.get_by_text("bad.csv was not taken")).to_be_visible()
    expect(page.get_by_text(f"good.csv: {len(Task.from_table(tables.numeric()).y)} rows")).to_be_visible()
    press(page, "Dismiss")
    choose(page, "Target", "v0")
    settle(page)
    expect(page.get_by_role("combobox", name="Target").first).to_have_value("label")


def test_the_report_tells_who_set_the_threshold_and_what_finished(server, visit, tmp_path):
    page = visit(f"{server.url}/compare?example=fraud&samplers=tomek&weightings=&models=logistic")
    press(page, "Open it in the Lab")
    go(page, "Decide")
    report = download(page, "Report", tmp_path / "report.html").read_text().partition("</head>")[2]
    assert "Tomek links" in report
    assert "Compare page" in report
    assert "by hand" not in report
