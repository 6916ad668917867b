"""Before and after resampling, with a mark for each origin."""

import numpy as np
import plotly.graph_objects as go

from imbcore.data.task import Task
from imbcore.evaluation.resampled_table import Picture
from imbcore.figures.style import Trace, axis, class_colours, faded, figure, line, literal
from imbcore.values import Array

MARKS = {
    "synthetic": {"symbol": "diamond-open", "size": 6, "opacity": 0.55},
    "kept": {"symbol": "circle", "size": 6, "opacity": 0.7},
    "removed": {"symbol": "x-thin-open", "size": 7, "opacity": 0.6},
    "copied": {"symbol": "circle-open", "size": 12, "opacity": 0.35},
}
Boundary = tuple[Array, Array, Array]


def scatter(
    task: Task, picture: Picture, after: bool, boundary: Boundary | None, threshold: float, height: int = 480
) -> go.Figure:
    """The table's own rows, or what the sampler made of them. Both share one pair of axis ranges."""
    points, colours = picture.points, class_colours(task)
    if not after:
        points = points[points["origin"].isin(["kept", "removed"])].assign(origin="kept")
    traces = [] if boundary is None else [_boundary(boundary, threshold, colours[task.positive_code])]
    for code in np.argsort(-task.counts):
        for origin, mark in MARKS.items():
            some = points[(points["label"] == code) & (points["origin"] == origin)]
            if len(some):
                name = literal(task.class_names[code], 22) + (f", {origin}" if after else "")
                dots = {"type": "scatter", "mode": "markers", "x": some["x"], "y": some["y"], "name": name}
                traces.append(dots | {"marker": mark | {"color": colours[code]}})
    if after and len(picture.links):
        gaps = np.full(len(picture.links), None)
        xs, ys = (np.column_stack([picture.links[:, end], picture.links[:, end + 2], gaps]).ravel() for end in (0, 1))
        traces.append(
            line(
                xs,
                ys,
                "Tomek link",
                "#B08A00",
                width=3.5,
                hoverinfo="skip",
                mode="lines+markers",
                marker={"size": 11, "symbol": "circle-open"},
            )
        )
    axes = []
    for name, values in zip(picture.axes, (picture.points["x"], picture.points["y"]), strict=True):
        pad = (values.max() - values.min()) / 20
        axes.append(axis(literal(name), fixedrange=False, showgrid=False))
        axes[-1]["range"] = (values.min() - pad, values.max() + pad) if pad else None
        if levels := picture.levels.get(name):
            axes[-1] |= {"tickvals": list(range(len(levels))), "ticktext": [literal(it, 11) for it in levels]}
    legend = {"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom", "itemsizing": "constant"}
    margin = {"l": 96 if picture.axes[1] in picture.levels else 60, "r": 8, "t": 8, "b": 110, "autoexpand": False}
    return figure(traces, axes[0], axes[1], height, legend=legend, margin=margin, dragmode="zoom")


def _boundary(grid: Boundary, threshold: float, colour: str) -> Trace:
    xs, ys, scores = grid
    region = {"type": "contour", "x": xs, "y": ys, "z": scores.astype(np.float32), "hoverinfo": "skip"}
    # A constraint contour shades the side where its condition fails.
    rule = {"contours": {"type": "constraint", "operation": "<", "value": threshold}}
    return region | rule | {"fillcolor": faded(colour, 0.12), "line": {"color": colour, "width": 2}, "name": "flagged"}
