import re

import pytest
from playwright.sync_api import expect

import imbcore
from benchmarks.harness import choose, settle
from imbcore import Recipe, Task
from tests import tables

expect.set_options(timeout=30_000)
AWKWARD = ["**a**", "<b>x</b>", "$y$", "[z](u)", ":smile: www.example.com -> _i_"]
NEXT_FRAME = "() => new Promise(requestAnimationFrame)"


@pytest.fixture(scope="module")
def fraud():
    return imbcore.example("fraud")


def threshold(page):
    return float(page.get_by_test_id("live-panel").get_attribute("data-threshold"))


def shows(page, run):
    shown = {
        name: int(page.get_by_test_id(f"count-{name}").inner_text().replace(",", ""))
        for name in ("tp", "fp", "fn", "tn")
    }
    return shown.items() <= run.metrics(threshold(page)).items()


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    settle(page)


def upload(page, frame, name="data.csv"):
    contents = frame.to_csv(index=False).encode()
    page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "text/csv", "buffer": contents})
    page.get_by_text(f"{name}: {len(frame):,} rows").wait_for()
    settle(page)


def slider(page):
    return page.get_by_role("slider", name="Decision threshold")


def test_upload_then_drag_and_the_counts_are_right_before_release(visit, server):
    frame, sent = tables.mixed(rows=900, positives=90), []
    page = visit(server.url + "/data?example=upload&sampler=smote&weights=2")
    upload(page, frame)
    go(page, "Lab")
    run, box = (imbcore.evaluate(Task.from_table(frame), Recipe("smote", weights=2)), slider(page).bounding_box())
    expect(page.locator(".marks i.ready")).to_have_count(33)
    settle(page)
    watcher = page.context.new_cdp_session(page)
    watcher.send("Network.enable")
    watcher.on("Network.webSocketFrameSent", lambda event: event["response"]["opcode"] == 2 and sent.append(event))
    page.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    seen = set()
    for share in (0.3, 0.42, 0.6, 0.71):
        page.mouse.move(box["x"] + share * box["width"], middle, steps=3)
        page.evaluate(NEXT_FRAME)
        assert shows(page, run)
        seen.add(threshold(page))
    assert (len(seen), sent) == (4, [])
    held = threshold(page)
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"threshold={held}"))
    settle(page)
    assert threshold(page) == held


def test_keys_typing_and_presets_move_the_threshold(visit, server, fraud):
    page, run = visit(server.url + "/?example=fraud"), imbcore.evaluate(fraud)
    slider(page).focus()
    for _ in range(12):
        page.keyboard.press("ArrowLeft")
    pressed = threshold(page)
    settle(page)
    assert threshold(page) == pressed < 0.5
    assert shows(page, run)
    page.get_by_label("Threshold", exact=True).fill("0,123456")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("live-panel")).to_have_attribute("data-threshold", "0.123456")
    assert shows(page, run)
    page.get_by_role("button", name="Best F1").click()
    assert run.metrics(threshold(page))["f1"] == max(
        run.metrics(it)["f1"] for it in run.scores.score[run.scores.actual]
    )


def test_a_finger_drags_it_on_a_phone(visit, server, fraud):
    page = visit(server.url + "/?example=fraud", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    box, finger = slider(page).bounding_box(), page.context.new_cdp_session(page)
    for kind, share in (("touchStart", 0.5), ("touchMove", 0.42), ("touchMove", 0.33)):
        at = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [at]})
        page.evaluate(NEXT_FRAME)
    assert threshold(page) < 0.3
    assert shows(page, imbcore.evaluate(fraud))
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_both_curves_fit_the_screen_and_the_marker_sits_on_its_point(visit, server, fraud):
    page = visit(server.url + "/?example=fraud&sampler=smote&threshold=0.3")
    for name in ("roc", "precision_recall"):
        box = page.locator(f".st-key-chart-{name}").bounding_box()
        assert box["y"] + box["height"] <= 900
    found, chart = (imbcore.evaluate(fraud, Recipe("smote")).metrics(0.3), page.locator(".st-key-chart-roc"))
    plot, marker = chart.locator(".nsewdrag").bounding_box(), chart.locator(".live-dot.chosen").bounding_box()
    assert marker["x"] == pytest.approx(
        plot["x"] + plot["width"] * (found["false_positive_rate"] + 0.02) / 1.04, abs=1.5
    )
    assert marker["y"] == pytest.approx(plot["y"] + plot["height"] * (1.02 - found["recall"]) / 1.04, abs=1.5)


def test_settings_survive_a_change_of_page_a_reload_and_back(visit, server, fraud):
    page = visit(server.url + "/?example=fraud&threshold=0.3")
    choose(page, "Resampler", "Random undersampling")
    settle(page)
    go(page, "Resampling")
    expect(page.get_by_role("combobox", name="Resampler")).to_have_value(re.compile("Random undersampling"))
    go(page, "Lab")
    page.reload()
    settle(page)
    assert (threshold(page), shows(page, imbcore.evaluate(fraud, Recipe("random_under")))) == (0.3, True)
    choose(page, "Resampler", "Tomek links")
    settle(page)
    page.go_back()
    expect(page.get_by_role("combobox", name="Resampler")).to_have_value(re.compile("Random undersampling"))


def test_two_visitors_with_files_of_one_name_each_see_their_own(visit, server):
    frames = [tables.numeric(seed=seed) for seed in (1, 2)]
    pages = [visit(server.url + "/data?example=fraud") for _ in frames]
    for page, frame in zip(pages, frames, strict=True):
        upload(page, frame)
    for page, frame, other in zip(pages, frames, frames[::-1], strict=True):
        go(page, "Lab")
        assert shows(page, imbcore.evaluate(Task.from_table(frame)))
        assert not shows(page, imbcore.evaluate(Task.from_table(other)))
    stranger = visit(pages[0].url)
    expect(stranger.get_by_text("Upload the same file again")).to_be_visible()
    expect(stranger.get_by_test_id("count-tp")).to_have_count(0)


def test_a_users_names_show_literally_on_every_page(visit, server):
    frame = tables.numeric().assign(label=lambda it: it.label.map({0: AWKWARD[0], 1: AWKWARD[1]}))
    frame = frame.assign(**dict.fromkeys(AWKWARD[2:], 1))[[*AWKWARD[2:], *frame]]
    page = visit(server.url + "/data?example=upload&sampler=smote&weights=2")
    upload(page, frame)
    text = page.get_by_test_id("stMain").inner_text().replace("\N{WORD JOINER}", "")
    assert all(name in text for name in AWKWARD)
    for name in ("Data", "Lab", "Resampling", "Compare", "Network", "Decide"):
        go(page, name)
        assert AWKWARD[1] in page.get_by_test_id("stMain").inner_text()
        made = page.locator(".katex, a[href='u'], a[href*='example.com'], b:text-is('x'), strong:text-is('a'), em")
        assert made.count() == 0


def test_stop_keeps_what_is_done_and_a_row_opens_in_the_lab(visit, server):
    page = visit(server.url + "/?example=fraud")
    page.goto(server.url + "/compare?samplers=random_under,condensed_nn&weightings=&repeats=2&folds=2")
    page.get_by_text("3 of 4 recipes are done").wait_for()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    page.get_by_text("was stopped").wait_for()
    settle(page)
    choose(page, "Continue with", "Random undersampling")
    page.get_by_role("button", name="Open it in the Lab").click()
    expect(page.get_by_test_id("live-panel")).to_contain_text("Random undersampling finds")


def test_the_report_downloads_and_draws_offline(visit, server, tmp_path):
    page = visit(server.url + "/decide?example=fraud&sampler=smote&goal=cost")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(path := tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto(path.as_uri())
    expect(page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(9)


@pytest.mark.parametrize(
    ("name", "held", "setting"), [("Class weight", "weight", "weights"), ("Sampling ratio", "ratio", "ratio")]
)
def test_the_weight_and_the_ratio_show_real_fits_before_release(visit, server, fraud, name, held, setting):
    page, seen = visit(server.url + "/?example=fraud&sampler=random_under&threshold=0.3"), set()
    expect(page.locator(".marks i.ready")).to_have_count(33)
    box = page.get_by_role("slider", name=name).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0.2, 0.7, 0.4):
        page.mouse.move(box["x"] + share * box["width"], middle, steps=3)
        page.evaluate(NEXT_FRAME)
        seen.add(value := float(page.get_by_test_id("live-panel").get_attribute(f"data-{held}")))
        assert shows(page, run := imbcore.evaluate(fraud, Recipe("random_under", **{setting: value})))
        assert page.locator(".live-layer polyline").count() == 4
    assert len(seen) == 3
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"{setting}={value:g}"))
    expect(page.locator(".live-layer polyline")).to_have_count(0)
    assert shows(page, run)


def test_a_lessons_weight_moves_both_models_and_its_chart_before_release(visit, server):
    page = visit(server.url + "/learn?lesson=weights")
    page.get_by_text("Just show me", exact=True).click()
    expect(page.locator(".marks .ready")).to_have_count(9, timeout=40_000)
    page.get_by_role("slider", name="Class weight").focus()
    for _ in range(3):
        page.keyboard.down("ArrowRight")
    found = str(imbcore.evaluate(imbcore.example("fraud"), imbcore.Recipe(weights=5)).metrics()["tp"])
    assert [page.get_by_test_id(it).inner_text() for it in ("count-tp", "baseline-tp")] == [found, found]
    expect(page.locator(".chart")).to_contain_text("weight 5")
