"""Timing, and results as Markdown tables."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def line(*cells: object) -> None:
    texts = (f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}" for cell in cells if isinstance(cell, float))
    print(f"| {' | '.join(next(texts) if isinstance(cell, float) else str(cell) for cell in cells)} |", flush=True)


def beside(ours: float, plain: float | None) -> str:
    return f"{ours:.2g}" + (f" ({plain / ours:.1f}x)" if plain else "")


def seconds(action: Callable[[], object], within: float = 1.0) -> float:
    """The best of up to three tries; one, if that takes longer than `within`."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < within:
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return min(times)


def _held(processes: list[psutil.Process]) -> int:
    """On Linux, each process's share of the allocated pages, and the libraries' files once; elsewhere, all resident."""
    if sys.platform != "linux":
        return sum(it.memory_info().rss for it in processes)
    totals = " ".join(Path(f"/proc/{it.pid}/smaps_rollup").read_text() for it in processes)
    return 1024 * sum(map(int, re.findall(r"Pss_Anon: *(\d+)", totals))) + processes[0].memory_info().shared


@contextmanager
def peak_memory(pid: int) -> Iterator[list[float]]:
    """A list whose one item is the most MB that the process and its children have held so far."""
    peak, done, process = [0.0], threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error, OSError):
                held = _held([process, *process.children(recursive=True)])
                peak[0] = max(peak[0], held / 2**20)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()
