"""A Streamlit server on loopback and a Chromium to drive it. The browser tests use these too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def serve(
    app: Path = ROOT / "app.py", environment: Mapping[str, str] | None = None, command: Sequence[str] = ()
) -> Iterator[Server]:
    """`command` replaces `streamlit run APP`. The server starts in the app's folder."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    start = command or [sys.executable, "-m", "streamlit", "run", str(app)]
    flags = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    process = subprocess.Popen(
        [*start, *flags, "--browser.gatherUsageStats=false"],
        cwd=app.parent,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
    )
    try:
        for _ in range(3000):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


def settle(page: Page, timeout: int = 120_000) -> None:
    """Wait until the script has been at rest for a moment."""
    page.wait_for_function(
        """() => {
            const resting = document.querySelector("[data-test-script-state=notRunning] h1");
            if (!resting || !window.restingSince) window.restingSince = performance.now();
            const done = performance.now() - window.restingSince > 450;
            if (done) window.restingSince = 0;
            return done;
        }""",
        timeout=timeout,
    )


def choose(page: Page, label: str, option: str) -> None:
    """Open a select box and click the option that starts with that text."""
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=re.compile(f"^{re.escape(option)}( · .*)?$")).first.click()
