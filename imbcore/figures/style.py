"""Colours, text and layout that every figure shares."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from imbcore.data.task import Task
from imbcore.techniques.recipe import Recipe
from imbcore.values import Array

Trace = dict[str, Any]

# After Okabe and Ito's palette for colour-blind readers, in tones that show on light and dark alike.
POSITIVE, NEGATIVE, GREY = "#E0660F", "#3C93D1", "#868C96"
OTHER_CLASSES = (NEGATIVE, "#009E73", "#CC79A7", "#C9A100", "#8667DB", "#56C4D6", "#96643C", GREY)
FAMILY_COLOURS = {"None": "#009E73", "Adds": "#8667DB", "Removes": "#CC5F9B", "Cleans": "#B08A00", "Both": "#1C9DB0"}
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
# Fixed, so that the live markers can be placed without asking Plotly where its axes are.
MARGIN = {"l": 52, "r": 14, "t": 34, "b": 44}
UNIT_RANGE = (-0.02, 1.02)


def recipe_colour(recipe: Recipe) -> str:
    """Grey for a baseline; otherwise the colour of its kind of technique."""
    return GREY if recipe == recipe.baseline else FAMILY_COLOURS[recipe.sampling.entry.family]


def class_colours(task: Task) -> list[str]:
    others = [OTHER_CLASSES[at % len(OTHER_CLASSES)] for at in range(len(task.classes) - 1)]
    return [*others[: task.positive_code], POSITIVE, *others[task.positive_code :]]


def faded(colour: str, alpha: float) -> str:
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:], 16)},{alpha})"


def shades_of(colour: str) -> list[tuple[int, str]]:
    """For heat maps. Opaque, so that dark text shows on it in either theme."""
    return [(0, "#EEF0F5"), (1, colour)]


def literal(text: object, most: int = 60) -> str:
    """A user's text, cut in the middle, so that Plotly shows it and does not interpret it."""
    shown = str(text) if len(str(text)) <= most else f"{str(text)[: (most - 1) // 2]}…{str(text)[-(most // 2) :]}"
    return html.escape(shown, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2.5, **more: Any) -> Trace:
    style = {"color": colour, "dash": dash, "width": width, "shape": more.pop("shape", "linear")}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style} | more


def guide(x: Sequence[float], y: Sequence[float], name: str) -> Trace:
    """A thin reference line, such as chance."""
    return line(x, y, name, GREY, "dot", 1.2, hoverinfo="name", showlegend=False)


def label_at(x: float, y: float, text: str, **more: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": 12}, "opacity": 0.8} | more


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}, "zeroline": False, "fixedrange": True} | more


def unit_axis(title: str) -> dict[str, Any]:
    return axis(title, range=UNIT_RANGE, tickformat=".0%", dtick=0.25, automargin=False)


def _two_lines(name: str, most: int) -> list[str]:
    if " · " in name:
        return name.split(" · ", 1)
    at = name.rfind(" ", 0, most) if len(name) > most else -1
    return [name] if at < 0 else [name[:at], name[at + 1 :]]


def named_rows(names: Sequence[object], most: int = 30) -> dict[str, Any]:
    """An axis with a name at each of 0, 1, 2 and so on, from the top. A long name, or a recipe's, takes two lines."""
    texts = ["<br>".join(literal(part, most) for part in _two_lines(str(name), most)) for name in names]
    places = list(range(len(names)))
    return axis(range=(len(names) - 0.5, -0.5), automargin=True, tickvals=places, ticktext=texts)


def figure(
    traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 280, **layout: Any
) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}
    shared = {"template": {}, "height": height, "margin": MARGIN, "legend": legend, "dragmode": False}
    return go.Figure(traces, shared | {"xaxis": x, "yaxis": y, "hovermode": "closest"} | layout)


def thinned(*running: Array, most: int = 200) -> Array:
    """Indices that follow rising counts closely: evenly in each, and densely where they start."""
    size = len(running[0])
    marks = np.concatenate([np.linspace(0, 1, most // 2), np.geomspace(1e-4, 0.1, most // 4)])
    found = np.concatenate([np.searchsorted(counts, marks * counts[-1]) for counts in running])
    return np.unique(np.concatenate([found, found - 1, [0, size - 1]]).clip(0, size - 1))
