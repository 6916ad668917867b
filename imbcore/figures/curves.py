"""Charts of scores: ROC, precision-recall, histogram, metrics by threshold, calibration, cost, gain, lift."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from imbcore.figures import style
from imbcore.figures.style import GREY, NEGATIVE, POSITIVE, axis, figure, guide, label_at, line, literal, unit_axis
from imbcore.figures.threshold_scale import Scale, threshold_text
from imbcore.metrics import METRICS, Curve
from imbcore.techniques.weights import row_loss
from imbcore.values import Array
from imbcore.wording import amount

BINS = 29


@dataclass(frozen=True)
class Series:
    """A curve with its name and look."""

    name: str
    colour: str
    curve: Curve
    dash: str = "solid"


def _traced(series: Series, x: str, y: str, hover: str, **more: Any) -> style.Trace:
    curve = series.curve
    at = style.thinned(curve.counts.tp, curve.counts.fp)
    counts, name = curve.entry(at), literal(series.name, 44)
    xs, ys = (counts.metric(metric).round(4) for metric in (x, y))
    thresholds = np.concatenate([[curve.threshold_of(0)], curve.sign * curve.scores])[at].astype(np.float32)
    template = f"{hover}<br>Threshold %{{customdata:.4~g}}<extra>{name}</extra>"
    return line(xs, ys, name, series.colour, series.dash, customdata=thresholds, hovertemplate=template, **more)


def _over_chance(each: Sequence[Series], x: str, hover: str, across: str, up: str) -> go.Figure:
    traces = [guide([0, 1], [0, 1], "Chance"), *(_traced(series, x, "recall", hover) for series in each)]
    chance = label_at(0.6, 0.6, "chance", xanchor="left", yanchor="top")
    return figure(traces, unit_axis(across), unit_axis(up), annotations=[chance])


def roc(each: Sequence[Series]) -> go.Figure:
    hover = "Recall %{y:.1%}<br>False positive rate %{x:.1%}"
    return _over_chance(each, "false_positive_rate", hover, "False positive rate", "Recall")


def precision_recall(each: Sequence[Series]) -> go.Figure:
    hover, chance = "Recall %{x:.1%}<br>Precision %{y:.1%}", each[0].curve.prevalence
    traces = [guide([0, 1], [chance] * 2, "Chance")]
    for series in each:
        trace = _traced(series, "recall", "precision", hover, shape="vh")
        trace["y"][0] = trace["y"][1]  # Flagging no one has no precision, so the first step starts level.
        traces.append(trace)
    name = label_at(0.02, chance, "chance", xanchor="left", yanchor="bottom")
    return figure(traces, unit_axis("Recall"), unit_axis("Precision"), annotations=[name])


def gain(each: Sequence[Series]) -> go.Figure:
    hover = "Flag %{x:.1%} of the rows<br>Find %{y:.1%}"
    return _over_chance(each, "flagged_share", hover, "Share of rows flagged", "Share found")


def lift(each: Sequence[Series]) -> go.Figure:
    hover = "Flag %{x:.1%} of the rows<br>%{y:.1f} times as many as chance"
    traces = [guide([0, 1], [1, 1], "Chance"), *(_traced(s, "flagged_share", "lift", hover) for s in each)]
    top = 1.05 * max(np.nanmax(series.curve.counts.metric("lift")) for series in each)
    return figure(traces, unit_axis("Share of rows flagged"), axis("Lift", range=(0, top), automargin=False))


def _score_axis(scale: Scale, title: str) -> dict[str, Any]:
    ticks = {"tickvals": scale.position(scale.ticks), "ticktext": [threshold_text(tick) for tick in scale.ticks]}
    return axis(title, range=(0, 1), automargin=False, tickangle=0, tickfont={"size": 11}, **ticks)


def class_histograms(curve: Curve, scale: Scale) -> tuple[Array, Array, Array]:
    """The bins' edges along the track, and the negative and positive rows in each bin."""
    edges = scale.across(BINS)
    above = curve.at(np.append(edges[:-1], curve.sign * np.inf))
    return scale.position(edges), -np.diff(above.fp), -np.diff(above.tp)


def histogram(curve: Curve, scale: Scale, positive: str, negative: str) -> go.Figure:
    """Each class as shares of itself, so that the rare one is as tall as the common one."""
    places, *classes = class_histograms(curve, scale)
    spans = [f"{low:.3g} to {high:.4g}" for low, high in pairwise(scale.across(BINS))]
    bars = []
    for name, colour, rows in zip((negative, positive), (NEGATIVE, POSITIVE), classes, strict=True):
        bars.append(
            {
                "type": "bar",
                "x": (places[:-1] + places[1:]) / 2,
                "y": rows / max(rows.sum(), 1),
                "width": np.diff(places),
            }
            | {"name": literal(name, 32), "marker": {"color": style.faded(colour, 0.65), "line": {"width": 0}}}
            | {"customdata": rows, "hovertext": spans, "hovertemplate": "%{customdata:,} rows score %{hovertext}"}
        )
    shares = axis("Share of the class", tickformat=".0%", automargin=False)
    return figure(bars, _score_axis(scale, "Score"), shares, barmode="overlay")


def _along(scale: Scale) -> tuple[Array, Array]:
    thresholds = scale.across(240)
    return thresholds, scale.position(thresholds).round(4)


def by_threshold(series: Series, scale: Scale) -> go.Figure:
    thresholds, places = _along(scale)
    counts, hover = series.curve.at(thresholds), "%{y:.1%} at threshold %{customdata:.3~g}"
    looks = {"recall": (POSITIVE, "dash"), "precision": (NEGATIVE, "dot"), "f1": (series.colour, "solid")}
    traces = [
        line(
            places, counts.metric(name).round(4), METRICS[name].label, *look, customdata=thresholds, hovertemplate=hover
        )
        for name, look in looks.items()
    ]
    return figure(traces, _score_axis(scale, "Threshold"), unit_axis(""))


def cost(series: Series, scale: Scale, theoretical: float | None) -> go.Figure:
    thresholds, places = _along(scale)
    costs = series.curve.counts.cost
    # The dearer of the two extremes is often many times the other, and would flatten the valley.
    top = min(costs.max(), 2.5 * min(costs[0], costs[-1]) or costs.max()) * 1.12 or 1
    hover, along = "%{y:,.4~r} at threshold %{customdata:.3~g}<extra></extra>", series.curve.at(thresholds).cost
    traces, labels = [line(places, along, "Cost", series.colour, customdata=thresholds, hovertemplate=hover)], []
    if theoretical is not None:
        at, text = float(scale.position(np.array(theoretical))), f"theory {threshold_text(theoretical)}"
        traces.append(guide([at, at], [0, series.curve.at(theoretical).cost], "Theoretical threshold"))
        labels.append(label_at(at, 0, text, yanchor="bottom", xanchor="left" if at < 0.3 else "right"))
    for name, value, end in (("flag no one", costs[0], "right"), ("flag everyone", costs[-1], "left")):
        # The dearer line keeps to its own side, where it cannot cross the other's label.
        span = [0, 1] if value == min(costs[0], costs[-1]) else [0.55, 1] if end == "right" else [0, 0.45]
        traces.append(guide(span, [value] * 2, name))
        text, place = f"{name}: {amount(value)}" + " ↑" * int(value > top), {"xanchor": end, "yanchor": "bottom"}
        labels.append(label_at(int(end == "right"), min(value, top), text, **place))
    totals = axis("Total cost", range=(0, top), tickformat="~s" if top > 1000 else "", automargin=False)
    return figure(traces, _score_axis(scale, "Threshold"), totals, annotations=labels, showlegend=False)


def reliability(each: Sequence[Series]) -> go.Figure:
    if each[-1].curve.direction:
        scores, shares, _ = each[-1].curve.reliability()
        trace = line(scores, shares, "", each[-1].colour, mode="lines+markers", hovertemplate="%{y:.1%} near %{x:.4g}")
        return figure([trace], axis("Mean score"), unit_axis("Share that is positive"), showlegend=False)
    traces = [guide([0, 1], [0, 1], "Perfectly calibrated")]
    for series in each:
        predicted, observed, rows = series.curve.reliability()
        more: style.Trace = {
            "mode": "lines+markers",
            "customdata": rows,
            "hovertemplate": "%{customdata:,} rows score %{x:.1%}; %{y:.1%} are positive",
        }
        traces.append(line(predicted, observed, literal(series.name, 36), series.colour, series.dash, **more))
    honest = label_at(0.8, 0.8, "calibrated", xanchor="right", yanchor="bottom")
    return figure(traces, unit_axis("Mean score"), unit_axis("Share that is positive"), annotations=[honest])


def weighted_loss(weight: float, positive: str, negative: str) -> go.Figure:
    scores = np.linspace(0.02, 0.98, 97)
    (weighted, other), (plain, _) = row_loss(scores, weight), row_loss(scores, 1)
    hover: style.Trace = {"hovertemplate": "Scored %{x:.2f}, it costs %{y:.2f}"}
    traces = [
        line(scores, weighted, f"{literal(positive, 22)}, weight {weight:.3g}", POSITIVE, **hover),
        line(scores, plain, "weight 1", GREY, "dash", 1.5, **hover),
        line(scores, other, literal(negative, 22), NEGATIVE, **hover),
    ]
    return figure(traces, axis("The row's score", range=(0, 1)), axis("Loss of one row", rangemode="tozero"), 320)
