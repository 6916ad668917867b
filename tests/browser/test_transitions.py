from playwright.sync_api import expect

from benchmarks.harness import choose, settle

# A resize is reported just before each frame is painted, which is when to look.
COUNT_BLANKS = """() => {
    Object.assign(window, { frames_seen: 0, blanks: 0 });
    const probe = document.body.appendChild(document.createElement("div"));
    new ResizeObserver(() => {
        frames_seen++;
        for (const place of document.querySelectorAll(".chart")) {
            const pictures = [...place.querySelectorAll(".main-svg")];
            blanks += !pictures.some((it) => it.checkVisibility({ visibilityProperty: true }));
        }
    }).observe(probe);
    const tick = () => {
        probe.style.width = `${1 + (frames_seen % 2)}px`;
        requestAnimationFrame(tick);
    };
    tick();
}"""


def watched(page, charts):
    page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot .cartesianlayer').length >= {charts}")
    settle(page)
    page.evaluate(COUNT_BLANKS)
    return page


def test_the_labs_charts_are_never_blank_while_settings_change(visit, server):
    page = watched(visit(server.url + "/?example=fraud"), 4)
    for sampler in ("SMOTE", "Random undersampling", "SMOTE"):
        choose(page, "Resampler", sampler)
        settle(page)
    assert page.evaluate("[frames_seen > 10, blanks]") == [True, 0]


def test_the_networks_curves_are_never_blank_while_it_trains(visit, server):
    page = watched(visit(server.url + "/network?example=fraud"), 7)
    page.get_by_role("radio", name="Plain", exact=True).click()
    page.get_by_text("of 300 epochs").wait_for()
    settle(page)
    assert page.evaluate("[frames_seen > 10, blanks]") == [True, 0]


def test_a_lesson_hides_its_answer_until_the_prediction_and_the_next_starts_at_the_top(visit, server):
    page = visit(server.url + "/learn?lesson=samplers", viewport={"width": 1280, "height": 600})
    expect(page.locator(".st-key-explore")).to_have_css("filter", "blur(9px)")
    page.get_by_text("Just show me", exact=True).click()
    expect(page.locator(".st-key-explore")).to_have_css("filter", "none")
    page.get_by_role("button", name="Next lesson").click()
    expect(page.get_by_role("heading", name="5. Class weights")).to_be_in_viewport()
    expect(page.locator("h1")).to_be_focused()


def test_on_a_phone_the_menu_closes_once_a_page_is_chosen(visit, server):
    page = visit(server.url, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_role("link", name="Data").first.click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_one_back_leaves_decide(visit, server):
    page = visit(server.url + "/?example=fraud")
    page.get_by_role("link", name="Decide").first.click()
    page.get_by_role("heading", name="Download").wait_for()
    settle(page)
    page.go_back()
    expect(page.locator("h1")).to_contain_text("What do this resampler")
