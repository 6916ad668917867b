"""Many visitors at once, on a server that is told it has 690 MB."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.harness import Server, serve
from benchmarks.page import both_apps
from benchmarks.printing import heading, line, peak_memory
from benchmarks.tables import table
from benchmarks.visitor import WITHOUT_COOKIES, Visitor, visiting
from imbcore.data.generated import payments

SMALL_SERVER = WITHOUT_COOKIES | {"IMBCORE_MEMORY_MB": "690"}
SLOW_LINK = "/?example=fraud&model=svm&model.kernel=linear&model.C=10000"
CHANGES, THINKING_SECONDS = 10, (1.0, 3.0)
CHOICES = {
    "Resampler": ("No resampling", "SMOTE", "Random oversampling", "Random undersampling", "ADASYN", "Tomek links"),
    "Class weights": ("None", "Balanced", "Custom"),
}
LESSONS = ("accuracy-trap", "threshold", "samplers", "weights", "threshold-twin", "calibration")
COLUMNS = ("Errors", "Slowest opening (s)", "Median action (s)", "95% of actions (s)", "Peak MB")
Outcome = tuple[float, list[float], list[str]]


def _changes(visitor: Visitor, chance: random.Random, count: int) -> list[float]:
    waits, chosen = [], {}
    for _ in range(count):
        visitor.think(chance.uniform(*THINKING_SECONDS))
        label = chance.choice(list(CHOICES))
        chosen[label] = chance.choice([it for it in CHOICES[label] if it != chosen.get(label, CHOICES[label][0])])
        waits.append(visitor.choose(label, chosen[label]))
    return waits


def _stay_in_the_lab(server: Server, number: int) -> Outcome:
    with visiting(server.url) as visitor:
        return visitor.run(), _changes(visitor, random.Random(number), CHANGES), visitor.errors


def _measure(server: Server, visitors: int, visit: Callable[[Server, int], Outcome]) -> list[object]:
    with peak_memory(server.pid) as peak, ThreadPoolExecutor(visitors) as pool:
        openings, waits, errors = zip(*pool.map(partial(visit, server), range(visitors)), strict=True)
    return [sum(map(len, errors)), max(openings), *np.percentile(np.concatenate(waits), [50, 95]), round(peak[0])]


def classroom(sizes: tuple[tuple[str, int], ...] = (("plain", 30), ("ours", 30), ("ours", 100))) -> None:
    heading(
        f"Visitors open the Lab on a cold server, and each changes a setting {CHANGES} times",
        "App",
        "Visitors",
        *COLUMNS,
    )
    frame = payments()
    frame = frame.drop(columns="outcome").assign(label=(frame["outcome"] == "fraud").astype(int))
    with both_apps(frame, SMALL_SERVER) as start:
        for app, visitors in sizes:
            with start(app) as server:
                line(app.capitalize(), visitors, *_measure(server, visitors, _stay_in_the_lab))


def _tour(server: Server, number: int) -> Outcome:
    """Every third visitor brings a table of their own. Each arrives within 20 s, and reads a page for 2 to 8 s."""
    chance, waits = random.Random(number), []
    own = table("mixed", 5000, seed=number).to_csv(index=False).encode() if number % 3 == 0 else None
    time.sleep(chance.uniform(0, 20))
    with visiting(server.url + "/?example=fraud") as visitor:
        opening = visitor.run()
        if own:
            waits += [visitor.open("data"), visitor.upload(own), visitor.open("")]
        waits += _changes(visitor, chance, 4)
        for page in chance.sample(["compare", "decide", "learn", "learn", ""], 5):
            visitor.think(chance.uniform(2, 8))
            waits.append(visitor.open(page, f"lesson={chance.choice(LESSONS)}" * (page == "learn")))
        return opening, waits + _changes(visitor, chance, 2 * (page == "")), visitor.errors


def _be_hungry(server: Server) -> list[str]:
    with visiting(server.url + "/data") as visitor:
        visitor.run()
        visitor.upload(table("text", 20_000).to_csv(index=False).encode())
        visitor.open("", "model=knn")
        return visitor.errors


def busy_classroom(limits: tuple[int, ...] = (690, 2700)) -> None:
    title = "Thirty visitors tour the app, beside an endless fit and a large one"
    heading(title, "Limit (MB)", *COLUMNS, "The large fit")
    for limit in limits:
        with (
            serve(environment=SMALL_SERVER | {"IMBCORE_MEMORY_MB": str(limit)}) as server,
            ThreadPoolExecutor() as pool,
            visiting(server.url + SLOW_LINK) as slow,
        ):
            slow.start()
            pool.submit(lambda it=slow: all(it.messages()))
            hungry = pool.submit(_be_hungry, server)
            line(limit, *_measure(server, 30, _tour), "was ended" if hungry.result() else "finished")
