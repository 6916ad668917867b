"""Charts of what a model relies on, and of whom it serves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from imbcore.figures.style import POSITIVE, Trace, axis, figure, guide, line, literal, named_rows, recipe_colour
from imbcore.techniques.recipe import Recipe

MOST_COLUMNS = 12


def importances(tables: Mapping[Recipe, pd.DataFrame]) -> go.Figure:
    """The first recipe's most important columns, with the others' figures for the same columns."""
    names = list(next(iter(tables.values()))["column"][:MOST_COLUMNS])
    traces = [guide([0, 0], [-1, len(names)], "no effect")]
    for at, (recipe, table) in enumerate(tables.items()):
        rows, colour = table.set_index("column").loc[names], recipe_colour(recipe)
        more: Trace = {"mode": "markers", "marker": {"size": 10, "color": colour}, "hovertemplate": "%{x:.3f}"}
        more["error_x"] = {"array": rows["high"] - rows["importance"], "color": colour, "thickness": 2, "width": 0}
        places = np.arange(len(names)) + 0.3 * (at - (len(tables) - 1) / 2)
        traces.append(line(rows["importance"], places, literal(recipe.technique, 30), colour, **more))
    lost = axis("ROC AUC lost when shuffled", showgrid=True)
    return figure(traces, lost, named_rows(names, 24), 110 + 30 * len(names), showlegend=len(tables) > 1)


def dependence(table: pd.DataFrame, column: str) -> go.Figure:
    scores = axis("Mean score", rangemode="tozero", automargin=True)
    if table["value"].dtype.kind in "iufM":
        trace = line(table["value"], table["score"], "", POSITIVE, mode="lines+markers", hovertemplate="%{y:.3f}")
        return figure([trace], axis(literal(column)), scores, 300, showlegend=False)
    bars = {"type": "bar", "orientation": "h", "x": table["score"], "marker": {"color": POSITIVE}, "name": ""}
    return figure([bars | {"hovertemplate": "%{x:.3f}"}], scores, named_rows(list(table["value"]), 24), 300)
