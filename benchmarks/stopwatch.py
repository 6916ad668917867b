"""Timing an action in the browser: from the last press of a button or key until the picture stops changing."""

from collections.abc import Callable

from playwright.sync_api import Page

from benchmarks.harness import settle

PATIENCE_MS = 900_000
# After any change to the page, the next frame's charts and tables are compared with the last frame's.
STOPWATCH = """() => {
    for (const kind of ["pointerup", "keyup"]) addEventListener(kind, () => (window.acted = performance.now()), true);
    const TABLES = "[data-testid=stTable], .result-table, [data-testid=data-grid-canvas]";
    const SHOWN = `.svg-container, .live-layer, ${TABLES}, .st-key-explore`; // The last is a lesson's own part.
    const shape = (it) => ["d", "transform", "style"].map((name) => it.getAttribute(name));
    const some = (all) => all.filter((_, at) => at % Math.ceil(all.length / 100) === 0);
    const look = (it) => [
        Math.round(it.clientWidth / 20),
        it.tagName === "CANVAS" || it.textContent,
        some([...it.querySelectorAll("path, .live-marker")]).map(shape),
    ];
    const visible = (it) => it.checkVisibility({ visibilityProperty: true });
    const picture = () => String([...document.querySelectorAll(SHOWN)].filter(visible).map(look));
    let last = picture(), waiting = false;
    new MutationObserver(() => {
        if (waiting) return;
        waiting = requestAnimationFrame(() => {
            const now = performance.now(), next = picture();
            if (next !== last) window.drawn = now;
            [last, waiting] = [next, false];
        });
    }).observe(document.body, { childList: true, subtree: true, attributes: true });
}"""


def start(page: Page) -> None:
    settle(page, PATIENCE_MS)
    page.evaluate(STOPWATCH)


def timed(page: Page, action: Callable[[], object]) -> float:
    action()
    page.wait_for_function("window.drawn > window.acted", timeout=PATIENCE_MS)
    settle(page, PATIENCE_MS)
    page.wait_for_function("performance.now() - window.drawn > 500")
    return page.evaluate("(window.drawn - window.acted) / 1000")
