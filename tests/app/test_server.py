"""A real server on loopback, and visitors without a browser."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.classroom import SLOW_LINK, SMALL_SERVER
from benchmarks.harness import ROOT, serve
from benchmarks.printing import peak_memory
from benchmarks.tables import table
from benchmarks.visitor import WITHOUT_COOKIES, visiting
from tests.app.counting_app import ROWS
from tests.app.test_workers import wait_until


def busy_workers(server):
    helpers = psutil.Process(server.pid).children()
    return [it for helper in helpers for it in helper.children() if it.cpu_times().user > 1]


def test_a_slow_link_holds_no_one_up_and_ends_with_its_tab():
    with serve() as server:
        with visiting(server.url + SLOW_LINK) as slow:
            slow.start()
            wait_until(lambda: busy_workers(server), 60)
            with visiting(server.url + "/?example=fraud&model=tree") as other:
                other.run()
            assert (other.errors, "Resampler" in other.widgets) == ([], True)
        wait_until(lambda: not busy_workers(server), 10)


def test_an_upload_and_its_results_are_dropped_on_an_idle_server(tmp_path):
    more = {"COUNT_FILE": str(count := tmp_path / "count"), "PYTHONPATH": str(ROOT)}
    more["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = "4"
    with serve(Path(__file__).with_name("counting_app.py"), WITHOUT_COOKIES | more) as server:
        with visiting(server.url + "/data") as visitor:
            visitor.run()
            visitor.upload(table("mixed", ROWS).to_csv(index=False).encode(), "secret.csv")
            for page in ("", "decide", "network", ""):
                visitor.open(page)
            assert not visitor.errors
            wait_until(lambda: count.exists() and int(count.read_text() or 0) >= 3)
        wait_until(lambda: count.read_text() == "0", 20)


def test_large_uploads_at_once_stay_within_the_limit_and_one_is_taken():
    contents = table("numeric", 15_000, 30).to_csv(index=False).encode()
    contents += 4 * contents.partition(b"\n")[2]

    def upload(_):
        with visiting(server.url + "/data") as visitor:
            visitor.run()
            visitor.upload(contents)
            return "upload" in visitor.query, " ".join(visitor.errors + visitor.warnings)

    with serve(environment=SMALL_SERVER) as server, peak_memory(server.pid) as peak, ThreadPoolExecutor(9) as threads:
        outcomes = list(threads.map(upload, range(9)))
    assert len(contents) > 20 * 2**20
    assert peak[0] < 690
    assert any(is_taken for is_taken, _ in outcomes), outcomes
    assert all(is_taken or "memory" in said for is_taken, said in outcomes)
