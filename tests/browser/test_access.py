from collections import Counter

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.harness import settle

PAGES = ("", "data", "resampling", "compare", "network", "decide", "learn")
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CONTROLS = ("button", "combobox", "slider", "spinbutton", "textbox", "switch", "checkbox", "radio", "tab")


@pytest.mark.parametrize("name", PAGES)
def test_no_page_has_a_serious_violation_or_two_controls_of_one_name(visit, server, name):
    page = visit(f"{server.url}/{name}?example=shapes&sampler=smote")
    for theme in ("light", "dark")[: 2 if name in ("", "compare", "learn") else 1]:
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        settle(page)
        found = Axe().run(page).response["violations"]
        assert not [(it["id"], it["nodes"][0]["html"]) for it in found if it["impact"] in ("serious", "critical")]
    lines = (
        line.strip(" -':").split(" [")[0].split('":')[0] for line in page.locator("body").aria_snapshot().splitlines()
    )
    names = Counter(line for line in lines if line.split(" ")[0] in CONTROLS)
    assert len(names) > 5
    assert not [name for name, count in names.items() if count > 1 or '"' not in name]


def test_arrow_keys_move_among_the_predictions_without_choosing_one(visit, server):
    page = visit(server.url + "/learn?lesson=threshold")
    page.get_by_role("radio", name="Recall and precision both rise").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_text("Explain", exact=True).click()
    expect(page.get_by_text("You were right")).to_be_visible()


def test_on_a_phone_a_results_names_stay_beside_its_numbers(visit, server):
    page = visit(server.url + "/compare?example=shapes", **PHONE)
    row = page.locator(".result-table tbody tr").first
    row.locator("td").last.scroll_into_view_if_needed()
    name, last = (it.bounding_box() for it in (row.locator("th"), row.locator("td").last))
    assert 0 <= name["x"] < name["x"] + name["width"] <= last["x"] < last["x"] + last["width"] <= 390


def test_in_large_type_the_labs_curves_fit_a_projector_and_their_text_grows(visit, server):
    heights = []
    for large in (0, 1):
        page = visit(
            f"{server.url}/?example=fraud&sampler=smote&large={large}", viewport={"width": 1280, "height": 720}
        )
        heights.append(page.locator("[data-chart=roc] .xtitle").bounding_box()["height"])
    assert heights[1] > 1.15 * heights[0]
    for name in ("roc", "precision_recall"):
        expect(page.locator(f"[data-chart={name}]")).to_be_in_viewport(ratio=1)
