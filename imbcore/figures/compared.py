"""Charts of a comparison, a sweep and a learning curve."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from imbcore.evaluation.comparison import Comparison
from imbcore.figures.curves import Series
from imbcore.figures.style import (
    DASHES,
    FAMILY_COLOURS,
    GREY,
    MARGIN,
    Trace,
    axis,
    faded,
    figure,
    guide,
    line,
    literal,
    named_rows,
    recipe_colour,
)
from imbcore.metrics import METRICS, OVER_ALL_THRESHOLDS
from imbcore.techniques.recipe import Recipe


def short_names(recipes: Sequence[Recipe]) -> list[str]:
    """The model is named only where there is more than one."""
    several = len({recipe.model_name for recipe in recipes if recipe.model != "dummy"}) > 1
    return [
        r.model_name if r.model == "dummy" or (several and r == r.baseline) else r.label if several else r.technique
        for r in recipes
    ]


def _rows(traces: list[Trace], recipes: Sequence[Recipe], title: str, **layout: object) -> go.Figure:
    names = named_rows(short_names(recipes))
    return figure(traces, axis(title, showgrid=True), names, 110 + 36 * len(recipes), **layout)


def _dots(x: object, name: str, recipes: Sequence[Recipe], symbol: str = "circle") -> Trace:
    marker = {"color": [recipe_colour(recipe) for recipe in recipes], "size": 12, "symbol": symbol}
    dots = {"type": "scatter", "mode": "markers", "x": x, "y": list(range(len(recipes))), "name": name}
    return dots | {"marker": marker, "hovertemplate": "%{x:.3f}"}


def default_against_tuned(comparison: Comparison) -> go.Figure:
    recipes = list(comparison.learners)
    default, tuned = ([outcome.means[at] for outcome in comparison.learners.values()] for at in ("default", "tuned"))
    xs = [value for pair in zip(default, tuned, strict=True) for value in (*pair, None)]
    joins = line(xs, np.arange(len(xs)) // 3, "", faded(GREY, 0.6), width=2, showlegend=False, hoverinfo="skip")
    traces = [
        joins,
        _dots(default, "at threshold 0.5", recipes, "circle-open"),
        _dots(tuned, "at its tuned threshold", recipes),
    ]
    return _rows(traces, recipes, METRICS[comparison.goal.aim].label)


def gains(comparison: Comparison) -> go.Figure:
    found = comparison.gains
    colours = {"threshold": GREY, "technique": FAMILY_COLOURS["Adds"], "model": FAMILY_COLOURS["None"]}
    bars: Trace = {"type": "bar", "orientation": "h", "x": list(found.values()), "y": list(range(len(found)))}
    bars |= {"marker": {"color": [colours[it] for it in found]}, "hoverinfo": "skip"}
    names = named_rows([f"{name.capitalize()}: {gain:+.3f}" for name, gain in found.items()])
    title = axis(f"Gain in {METRICS[comparison.goal.aim].in_text}", showgrid=True)
    margin = MARGIN | {"t": 4}
    return figure([bars], title, names | {"tickfont": {"size": 14}}, 160, showlegend=False, margin=margin)


def differences(comparison: Comparison) -> go.Figure:
    table = comparison.table.dropna(subset="difference")
    recipes = [comparison.finished[at] for at in table.index]
    whiskers = {"array": table["high"] - table["difference"], "color": GREY, "thickness": 2, "width": 4}
    dots = _dots(table["difference"], "difference", recipes) | {"error_x": whiskers}
    title = f"{METRICS[comparison.goal.aim].label} minus the baseline's"
    return _rows([guide([0, 0], [-1, len(recipes)], "no difference"), dots], recipes, title, showlegend=False)


def per_fold(comparison: Comparison) -> go.Figure:
    traces = [
        {"type": "box", "orientation": "h", "x": outcome.tuned, "y0": at, "boxpoints": "all", "pointpos": 0}
        | {"marker": {"color": recipe_colour(recipe), "size": 5}, "line": {"width": 1}, "hoverinfo": "x", "jitter": 0.5}
        for at, (recipe, outcome) in enumerate(comparison.learners.items())
    ]
    title = f"{METRICS[comparison.goal.aim].label} in each fold"
    return _rows(traces, list(comparison.learners), title, showlegend=False)


def overlaid(comparison: Comparison, recipes: Sequence[Recipe]) -> list[Series]:
    """Recipes of one colour are told apart by their dashes."""
    each: list[Series] = []
    for recipe, name in zip(recipes, short_names(recipes), strict=True):
        colour = recipe_colour(recipe)
        dash = DASHES[sum(series.colour == colour for series in each) % len(DASHES)]
        each.append(Series(name, colour, comparison.scored[recipe].run.curve, dash))
    return each


def banded(table: pd.DataFrame, title: str, metric: str, colour: str, shown: Sequence[str]) -> go.Figure:
    """A sweep or a learning curve. `shown` holds "default", "tuned" or both."""
    done, traces = table.dropna(subset="tuned"), []
    possible = (-1 if metric == "mcc" else 0, np.inf if metric == "cost" else 1)
    looks = {"default": ("at threshold 0.5", "dash"), "tuned": ("at its tuned threshold", "solid")}
    for at in shown:
        x, y, margin = done["value"], done[at], done[f"{at}_margin"]
        band: Trace = {"fill": "toself", "fillcolor": faded(colour, 0.12), "hoverinfo": "skip", "showlegend": False}
        traces.append(
            line([*x, *x[::-1]], np.clip([*(y + margin), *(y - margin)[::-1]], *possible), "", colour, width=0, **band)
        )
        traces.append(
            line(x, y, looks[at][0], colour, looks[at][1], mode="lines+markers", hovertemplate="%{y:.3f} at %{x}")
        )
    across = axis(literal(title), type="log", tickvals=done["value"].tolist())
    return figure(traces, across, axis(METRICS[metric].label), 340, showlegend=metric not in OVER_ALL_THRESHOLDS)


def learning(table: pd.DataFrame, recipe: Recipe, metric: str) -> go.Figure:
    return banded(table, "Positive rows trained on", metric, recipe_colour(recipe), ["tuned"])
