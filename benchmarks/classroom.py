"""Thirty visitors at once, each speaking Streamlit's own protocol to a server on loopback."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.harness import Server
from benchmarks.page import both_apps
from benchmarks.printing import heading, line, peak_memory
from imbcore.data.generated import payments

VISITORS, CHANGES, THINKING_SECONDS, PATIENCE_SECONDS = 30, 10, (1.0, 3.0), 120
SAMPLERS = ("No resampling", "SMOTE", "Random oversampling", "Random undersampling", "ADASYN", "Tomek links")
WEIGHTS = ("None", "Balanced", "Custom")


class Visitor:
    def __init__(self, socket: object, query: str) -> None:
        self.socket, self.errors, self.widgets = socket, 0, {}
        self.request = BackMsg()
        self.request.rerun_script.query_string = query

    def rerun(self) -> float:
        """Seconds until the server has sent the whole page."""
        began = time.perf_counter()
        self.socket.send(self.request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS))
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            if message.WhichOneof("type") == "script_finished":
                return time.perf_counter() - began
            if kind in ("selectbox", "button_group", "slider"):
                self.widgets[getattr(element, kind).label] = getattr(element, kind)
            self.errors += kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR)

    def change(self, chance: random.Random) -> None:
        label = chance.choice(["Resampler", "Class weights"])
        widget, states = self.widgets[label], self.request.rerun_script.widget_states.widgets
        state = next((it for it in states if it.id == widget.id), None) or states.add(id=widget.id)
        if label == "Resampler":
            names = [it for it in widget.options if it.partition(" · ")[0] in SAMPLERS and it != state.string_value]
            state.string_value = chance.choice(names)
        else:
            state.string_array_value.data[:] = [
                chance.choice([it for it in WEIGHTS if it not in state.string_array_value.data])
            ]


def visit(server: Server, number: int) -> tuple[float, list[float], int]:
    chance, (address, _, query) = random.Random(number), server.url.partition("/?")
    with connect(
        address.replace("http", "ws") + "/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None
    ) as socket:
        visitor, waits = Visitor(socket, query), []
        opening = visitor.rerun()
        for _ in range(CHANGES):
            time.sleep(chance.uniform(*THINKING_SECONDS))
            visitor.change(chance)
            waits.append(visitor.rerun())
    return opening, waits, visitor.errors


def classroom() -> None:
    title = f"{VISITORS} visitors open the Lab on a cold server, and each changes a setting {CHANGES} times"
    heading(title, "App", "Errors", "Slowest opening (s)", "Median change (s)", "95% of changes (s)", "Peak MB")
    frame = payments()
    with both_apps(frame.drop(columns="outcome").assign(label=(frame["outcome"] == "fraud").astype(int))) as start:
        for app in ("plain", "ours"):
            with start(app) as server, peak_memory(server.pid) as peak, ThreadPoolExecutor(VISITORS) as pool:
                openings, waits, errors = zip(
                    *pool.map(lambda n, at=server: visit(at, n), range(VISITORS)), strict=True
                )
            line(app.capitalize(), sum(errors), max(openings), *np.percentile(waits, [50, 95]), round(peak[0]))
