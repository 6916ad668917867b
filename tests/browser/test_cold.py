"""Starting from nothing: deep links on a cold server, and the installed command."""

import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT, serve, settle
from imbcore.launch import command
from pages.ui.lesson import lessons
from pages.ui.navigation import PAGES

CHART = ".js-plotly-plot, [data-testid=live-panel]"


@pytest.mark.parametrize("name", [name for name in PAGES if name != "lab"])
def test_a_page_opens_by_deep_link_on_a_cold_server(visit, name):
    with serve() as cold:
        page = visit(f"{cold.url}/{name}?example=shapes&sampler=tomek")
        page.locator(CHART).first.wait_for()
        expect(page).to_have_title(f"{PAGES[name][0]} · Imbalance Explorer")
        assert f"/{name}?example=shapes&sampler=tomek" in page.url
        assert page.get_by_test_id("stSidebarNav").count() == 0


def test_a_lesson_and_a_case_study_open_by_deep_link(visit):
    with serve() as cold:
        page = visit(f"{cold.url}/learn?lesson=glossary")
        for lesson in map(lessons().get, ("samplers", "few-positives", "sms")):
            page.goto(f"{cold.url}/learn?lesson={lesson.id}")
            page.get_by_text("Open this in the full app").or_(page.get_by_text("Offline?")).first.wait_for()
            expect(page.get_by_role("heading", level=1)).to_contain_text(lesson.title)


def test_the_wheel_runs_outside_the_checkout(visit, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if "dist-info" not in name} == {"imbcore"}
        wheel.extractall(tmp_path / "site")
    start = [sys.executable, "-c", "from imbcore.launch import main; main()"]
    with serve(tmp_path / "anywhere", {"PYTHONPATH": str(tmp_path / "site")}, start) as installed:
        page = visit(installed.url)
        page.get_by_test_id("count-tp").wait_for()
        settle(page)
        assert page.get_by_role("button", name="Deploy").count() == 0, "the packaged configuration is in use"


def test_the_command_listens_on_loopback_unless_told_otherwise():
    assert command([])[-2:] == ["--server.address", "127.0.0.1"]
    assert "127.0.0.1" not in command(["--server.address=::1"])
