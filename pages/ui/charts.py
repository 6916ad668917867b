"""Showing a Plotly figure. `st.plotly_chart` rebuilds a chart whenever it changes; this redraws it in place."""

import gzip
import tempfile
import threading
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st
from cachetools import cached
from plotly.offline import get_plotlyjs
from streamlit.components.v1 import declare_component

from pages.ui.component import mounted, with_json
from pages.ui.navigation import frame

LIBRARY = "plotly.min.js.gz"


@dataclass(frozen=True)
class Drawing:
    """A figure as it is sent, which is far smaller to keep."""

    spec: bytes
    height: int

    @classmethod
    def of(cls, figure: go.Figure) -> "Drawing":
        return cls(figure.to_json(validate=False).encode(), figure.layout.height)


@cached({}, condition=threading.Condition())
def _library_folder() -> tempfile.TemporaryDirectory[str]:
    """Compressed once. The server would otherwise compress its 5 MB again for each visitor."""
    folder = tempfile.TemporaryDirectory(prefix="imbcore-")
    Path(folder.name, LIBRARY).write_bytes(gzip.compress(get_plotlyjs().encode(), 3))
    return folder


def library_address() -> str:
    """Where this server offers Plotly's script, relative to the app's own address."""
    return f"component/{declare_component('plotly', _library_folder().name).name}/{LIBRARY}"


def chart(
    figure: go.Figure | Drawing, about: str, name: str | None = None, caption: str = "", order: float = 0
) -> None:
    """`about` is read out in place of the picture, and names the chart on its page unless `name` does.

    With a `caption`, it is also the chart's title.
    """
    drawing, name = figure if isinstance(figure, Drawing) else Drawing.of(figure), name or about
    data = {"name": name, "about": about, "caption": caption, "height": drawing.height, "order": order}
    mounted("chart", with_json(data, drawing.spec), isolated=False, key=f"chart {name}")


class GrowingChart:
    """A chart that is drawn again and again in one run of the page. Later figures are passed to the first's place."""

    def __init__(self, about: str) -> None:
        self.about, self.place, self.later, self.frames = about, st.container(), frame().unseen.empty(), count()

    def draw(self, figure: go.Figure) -> None:
        if number := next(self.frames):
            data = with_json({"name": self.about, "order": time.time()}, Drawing.of(figure).spec)
            with self.later:
                mounted("chart", data, isolated=False, key=f"chart {self.about} {number}")
        else:
            with self.place:
                chart(figure, self.about, order=time.time())
