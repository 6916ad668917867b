from benchmarks.harness import choose, settle

# A resize is reported just before each frame is painted, which is when to look.
COUNT_BLANKS = """() => {
    Object.assign(window, { frames_seen: 0, blanks: 0 });
    const probe = document.body.appendChild(document.createElement("div"));
    new ResizeObserver(() => {
        frames_seen++;
        for (const place of document.querySelectorAll("[class*=st-key-chart-]")) {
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
    assert page.locator(".held-picture").count() == 0


def test_the_networks_curves_are_never_blank_while_it_trains(visit, server):
    page = watched(visit(server.url + "/network?example=fraud"), 7)
    page.get_by_role("radio", name="Plain", exact=True).click()
    page.get_by_text("of 300 epochs").wait_for()
    settle(page)
    assert page.evaluate("[frames_seen > 10, blanks]") == [True, 0]
