"""Through the page, in Chromium: dragging, changing settings, returning, starting cold and a large upload."""

import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks import stopwatch
from benchmarks.harness import Server, choose, chromium, serve, settle
from benchmarks.printing import beside, heading, line, peak_memory
from benchmarks.stopwatch import timed
from benchmarks.tables import KINDS, SIZES, table

PLAIN_APP = Path(__file__).with_name("plain_app.py")
DRAG = """async (slider) => {
    const frames = [], work = [];
    for (let step = 0; step <= 240; step++) {
        frames.push(await new Promise(requestAnimationFrame));
        const began = performance.now();
        slider.value = slider.max * (0.5 + 0.4 * Math.sin(step / 20));
        slider.dispatchEvent(new Event("input"));
        slider.getBoundingClientRect();
        work.push(performance.now() - began);
    }
    return [240000 / (frames.at(-1) - frames[0]), work.sort((a, b) => a - b)[120]];
}"""


@contextmanager
def both_apps(frame: object, more: Mapping[str, str] = {}) -> Iterator[Callable[[str], object]]:
    """A function that starts "ours" or "plain" on that table, and gives its address."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder) / "table.csv", index=False)
        environment = {"IMBCORE_DATA_DIR": folder, "PLAIN_TABLE": str(Path(folder) / "table.csv"), **more}

        @contextmanager
        def start(app: str) -> Iterator[Server]:
            with serve(PLAIN_APP, environment) if app == "plain" else serve(environment=environment) as server:
                yield Server(server.url + "/?example=file:table.csv", server.pid)

        yield start


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .main-svg", timeout=120_000)
    return page


def session(page: Page, with_search: bool) -> dict[str, float]:
    """The median time of each kind of action."""
    stopwatch.start(page)
    times: dict[str, list[float]] = {"new sampler": [], "new weights": [], "setting seen before": []}

    def weigh(mode: str) -> float:
        return timed(page, page.get_by_role("radio", name=mode, exact=True).click)

    for sampler in ("Random undersampling", "SMOTE", "Random oversampling", "ADASYN", *(["Tomek links"] * with_search)):
        times["new sampler"].append(timed(page, lambda it=sampler: choose(page, "Resampler", it)))
        times["new weights"].append(weigh("Custom"))
        times["setting seen before"].append(weigh("None"))
    return {name: statistics.median(values) for name, values in times.items()}


def dragged(page: Page, has_stops: bool) -> Iterator[tuple[str, float, float]]:
    if has_stops:
        choose(page, "Resampler", "SMOTE")
        settle(page)
        page.wait_for_function("Object.keys(document.stops.ready).length > 30")
    for name in ("Class weight", "Sampling ratio") * has_stops + ("Decision threshold",):
        yield name, *page.get_by_role("slider", name=name).evaluate(DRAG)


def lab() -> None:
    heading("The Lab in Chromium", "Table", "Action", "Plain (s)", "Ours (s)", "Times as fast")
    drags = []
    with chromium() as browser:
        for kind, rows in (("mixed", 5000), ("numeric", 30_000), ("numeric", 200_000)):
            found = {}
            with both_apps(table(kind, rows, prevalence=0.03)) as start:
                for app in ("plain", "ours"):
                    began = time.perf_counter()
                    with start(app) as server:
                        page = opened(browser, server.url)
                        found[app] = {"server start to first chart": time.perf_counter() - began} | session(
                            page, rows <= 5000
                        )
                        if app == "ours":
                            drags += [(rows, *drag) for drag in dragged(page, rows <= 5000)]
                        page.context.close()
            for action, plain in found["plain"].items():
                line(f"{rows:,} {kind}", action, plain, found["ours"][action], plain / found["ours"][action])
    heading("Dragging", "Rows", "Slider", "Frames a second", "Work in a frame (ms)")
    for rows, name, rate, work in drags:
        line(f"{rows:,}", name, round(rate), work)


def tour(page: Page, compares: bool) -> dict[str, float]:
    """Each page's first visit and main action, with SMOTE chosen; then each page again."""

    def visit(name: str) -> float:
        return timed(page, page.get_by_role("link", name=name).first.click)

    def pick(label: str, option: str) -> float:
        return timed(page, lambda: choose(page, label, option))

    def fewer_epochs() -> None:
        page.get_by_role("spinbutton", name="Epochs").fill("20")
        page.keyboard.press("Enter")

    stopwatch.start(page)
    times = {"Lab: SMOTE": pick("Resampler", "SMOTE"), "Data: open": visit("Data")}
    times["Data: a column by class"] = timed(page, page.get_by_text("A column by class").click)
    times |= {"Resampling: open": visit("Resampling"), "Resampling: new sampler": pick("Resampler", "ADASYN")}
    times["Resampling: sampler seen before"] = pick("Resampler", "SMOTE")
    times |= {"Decide: open": visit("Decide"), "Decide: new goal": pick("Goal", "Best balanced accuracy")}
    if compares:
        choose(page, "Goal", "Best F1")  # Compare follows the goal, and must have a metric to change from.
        settle(page)
        times |= {"Compare: open": visit("Compare"), "Compare: new metric": pick("Judge by", "Balanced accuracy")}
    times |= {"Network: open": visit("Network")}
    for name in ("Lab", "Data", "Resampling", "Decide", *["Compare"] * compares, "Network"):
        times[f"{name}: return"] = visit(name)
    return times | {"Network: new setting": timed(page, fewer_epochs)}


def every_page(kinds: tuple[str, ...] = KINDS) -> None:
    for kind in kinds:
        found: dict[tuple[int, str], dict[str, float]] = defaultdict(dict)
        with chromium() as browser:
            for rows, prevalence in SIZES.items():
                # On the largest tables the plain way takes many minutes to compare, or to run SMOTENC.
                large = rows > 100_000
                with both_apps(table(kind, rows, 30, prevalence)) as start:
                    for app in ("ours",) if large and kind == "mixed" else ("plain", "ours"):
                        with start(app) as server:
                            page = opened(browser, server.url)
                            found[rows, app] = tour(page, compares=app == "ours" or not large)
                            page.context.close()
        heading(f"Every page, {kind}: our seconds (times as fast as plain)", "Action", *(f"{n:,} rows" for n in SIZES))
        for action in sorted(found[min(SIZES), "ours"], key=lambda it: it.partition(":")[0]):
            line(action, *(beside(found[rows, "ours"][action], found[rows, "plain"].get(action)) for rows in SIZES))


def learn() -> None:
    heading("Each lesson's first step, on a server that has run none", "Lesson", "Open (s)", "Return (s)")
    with serve() as server, chromium() as browser:
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.goto(server.url + "/learn?lesson=glossary")
        (menu := page.get_by_role("radiogroup", name="Lessons")).wait_for()
        stopwatch.start(page)
        # The case studies, which have no number, wait for a download.
        lessons = menu.get_by_text(re.compile(r"^\d+\. ")).all()
        first, again = ([timed(page, lesson.click) for lesson in lessons] for _ in range(2))
        for lesson, *times in zip(lessons, first, again, strict=True):
            line(lesson.inner_text(), *times)


def large_upload() -> None:
    heading("285,000 rows from upload to a live SMOTE panel, told of a 2,700 MB limit", "Table", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for kind in KINDS:
            table(kind, 285_000, 30, 0.0017).to_csv(path := Path(folder) / "large.csv", index=False)
            with serve(environment={"IMBCORE_MEMORY_MB": "2700"}) as server, peak_memory(server.pid) as peak:
                page = opened(browser, server.url + "/data")
                began = time.perf_counter()
                page.locator("input[type=file]").set_input_files(path)
                page.get_by_text("large.csv: 285,000 rows").wait_for(timeout=120_000)
                page.get_by_role("link", name="Lab").first.click()
                page.get_by_test_id("count-tp").wait_for(timeout=60_000)
                line(kind, time.perf_counter() - began, round(peak[0]))
                page.context.close()
