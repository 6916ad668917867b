"""The live panel's contents: a table with a row for each slider stop, and where each column is shown.

The browser only looks rows up and moves things, so no formula exists twice and the size of what is sent
does not depend on the size of the data.
"""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from imbcore.evaluation.runs import Run
from imbcore.figures import curves
from imbcore.figures.curves import Series
from imbcore.figures.style import MARGIN, NEGATIVE, POSITIVE, line, recipe_colour, thinned
from imbcore.figures.threshold_scale import Scale, threshold_text
from imbcore.metrics import MACRO, METRICS, OVER_ALL_THRESHOLDS, Counts
from imbcore.techniques.goals import Goal
from imbcore.values import Array
from imbcore.wording import class_rows, percent

ALL_METRICS = tuple(name for name in METRICS if name not in ("cost", *MACRO))
MAIN_METRICS = ("cost", "recall", "precision", "f1", "accuracy", "average_precision")
AS_SHARES = ("recall", "precision", "accuracy", "balanced_accuracy", "specificity", "false_positive_rate")
LINES = {"solid": "solid", "dash": "dashed", "dot": "dotted"}  # Plotly's names, and CSS's
SAME_ROWS = "Chosen on these same rows, so it is a little optimistic."
Preset = tuple[str, float] | tuple[str, float, str]  # a button's label, its threshold and any caution


def series_of(run: Run, name: str | None = None) -> Series:
    return Series(name or run.recipe.technique, recipe_colour(run.recipe), run.curve)


@dataclass(frozen=True)
class Panel:
    """`chosen` beside an optional `baseline`. With `twin`, the baseline's threshold matches chosen's recall.

    With `tell_twin`, only the sentence says what the baseline would do there.
    """

    chosen: Series
    baseline: Series | None
    positive: str
    negative: str
    metrics: tuple[str, ...] = ALL_METRICS
    charts: tuple[str, ...] = ("roc", "precision_recall", "histogram", "by_threshold")
    twin: bool = False
    tell_twin: bool = False
    matrices: bool = True
    beta: float = 2.0
    theoretical: float | None = None
    presets: tuple[Preset, ...] | None = None
    height: int = 280  # of each chart
    scale: Scale = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", Scale.of(series.curve for series in self.sides.values()))

    @property
    def sides(self) -> dict[str, Series]:
        return {"baseline": self.baseline, "chosen": self.chosen} if self.baseline else {"chosen": self.chosen}

    def figures(self) -> dict[str, go.Figure]:
        drawn = {name: CHARTS[name].draw(self) for name in self.charts}
        for drawing in drawn.values():
            drawing.layout.margin.autoexpand, drawing.layout.height = False, self.height
            drawing.layout.showlegend = False  # The matrices are the legend, or the markers bring one that wraps.
        return drawn

    def still(self, name: str, threshold: float) -> go.Figure:
        """One chart, with its live marker standing still."""
        chart, counts = CHARTS[name], self.chosen.curve.at(threshold)
        if chart.x == "position":
            return chart.draw(self).add_vline(float(self.scale.position(np.array(threshold))), line_width=2)
        x, y = ([float(counts.metric(metric))] for metric in (chart.x, chart.y[0]))
        marker = line(x, y, "threshold", self.chosen.colour, mode="markers", marker={"size": 12})
        return chart.draw(self).add_trace(marker).update_layout(showlegend=False)

    def shortcuts(self) -> Sequence[Preset]:
        if self.presets is not None:
            return self.presets
        curve = self.chosen.curve
        aims = ("f1", "balanced_accuracy")
        best = [(f"Best {METRICS[aim].in_text}*", Goal(aim).threshold(curve), SAME_ROWS) for aim in aims]
        if curve.direction:
            return best
        return [*best, ("Prevalence", float(f"{curve.prevalence:.3g}")), ("0.5", 0.5)]

    def markers(self, figures: Mapping[str, go.Figure]) -> list[dict[str, Any]]:
        return [marker for name, drawn in figures.items() for marker in self._markers(name, drawn)]

    def payload(self, markers: Sequence[dict[str, Any]], extra_stop: float | None = None) -> dict[str, Any]:
        """JSON for the browser. A {"column": ...} stands for that column's value at the current stop."""
        shortcuts = self.shortcuts()
        wanted = [it[1] for it in shortcuts] + ([] if extra_stop is None else [extra_stop])
        stops = self.scale.stops([series.curve for series in self.sides.values()], wanted)
        columns = self._columns(stops)
        return {
            "thresholds": stops.tolist(),
            "columns": {name: _listed(values) for name, values in columns.items()},
            "ticks": [[float(self.scale.position(tick)), threshold_text(tick)] for tick in self.scale.ticks],
            "presets": [[*preset, ""][:3] for preset in shortcuts],
            "matrices": self.matrices,
            "bounded": not self.chosen.curve.direction,
            "classes": [self.positive, self.negative],
            "sides": [
                {"id": side, "name": series.name, "colour": series.colour} for side, series in self.sides.items()
            ],
            "metrics": [self._metric(name) for name in self.metrics],
            "sentence": self._sentence(),
            "markers": markers,
            "margin": MARGIN,
        }

    def preview(self, threshold: float, scale: Scale) -> dict[str, Any]:
        """This panel at one threshold, to draw over another that has that `scale`: its row, and its charts' points."""
        columns, chosen, curve = self._columns(np.array([threshold])), self.chosen, self.chosen.curve
        row = {name: _listed(np.ravel(it)[0]) if not isinstance(it, list) else it[0] for name, it in columns.items()}
        counts = curve.entry(thinned(curve.counts.tp, curve.counts.fp)[1:])
        recall, precision, alarms = (counts.score(it) for it in ("recall", "precision", "false_positive_rate"))
        places, *classes = curves.class_histograms(curve, scale)
        shares = [np.r_[0, np.repeat(rows / rows.sum(), 2), 0] for rows in classes]
        top, sides = 1.05 * np.max(shares), np.repeat(places, 2)
        lines = [
            ("roc", chosen.colour, np.r_[0, alarms], np.r_[0, recall]),
            ("precision_recall", chosen.colour, np.r_[0, np.repeat(recall, 2)[:-1]], np.repeat(precision, 2)),
            *(("histogram", colour, sides, it / top) for colour, it in zip((NEGATIVE, POSITIVE), shares, strict=True)),
        ]
        points = [
            (chart, colour, np.round([x, y], 3).tolist()) for chart, colour, x, y in lines if chart in self.charts
        ]
        del row["position"]
        return {"names": {side: it.name for side, it in self.sides.items()}, "columns": row, "lines": points}

    def _columns(self, stops: Array) -> dict[str, Any]:
        counts: dict[str, Counts] = {side: series.curve.at(stops) for side, series in self.sides.items()}
        columns: dict[str, Any] = {"position": self.scale.position(stops)}
        if self.baseline and (self.twin or self.tell_twin):
            curve = self.baseline.curve
            matched = curve.matching_recall(counts["chosen"].tp)
            texts, twin = {at: str(curve.threshold_of(at)) for at in set(matched)}, curve.entry(matched)
            side = "baseline" if self.twin else "twin"
            columns |= {
                f"{side}.threshold": [texts[at] for at in matched],
                f"{side}.tp": twin.tp,
                f"{side}.fp": twin.fp,
            }
            if self.twin:
                counts["baseline"], extra = twin, counts["chosen"].fp - twin.fp
                columns["alarms"] = [
                    f"{abs(n):,} {'more' if n > 0 else 'fewer'}" if n else "just as many" for n in extra
                ]
        drawn = {name for chart in self.charts for name in (CHARTS[chart].x, *CHARTS[chart].y)} - {"position"}
        for side, at in counts.items():
            columns |= {f"{side}.{cell}": getattr(at, cell) for cell in ("tp", "fp", "fn", "tn")}
            for name in sorted({*self.metrics, *drawn, "recall", "specificity", "false_positive_rate"}):
                if name in OVER_ALL_THRESHOLDS:
                    columns[f"{side}.{name}"] = getattr(self.sides[side].curve, name)
                else:
                    columns[f"{side}.{name}"] = at.cost if name == "cost" else at.metric(name, self.beta)
            columns[f"{side}.miss_rate"] = 1 - at.metric("recall")
        if self.baseline:
            columns |= {f"change.{n}": columns[f"chosen.{n}"] - columns[f"baseline.{n}"] for n in self.metrics}
        return columns

    def _metric(self, name: str) -> dict[str, Any]:
        metric = METRICS[name]
        label = {"f_beta": f"F{self.beta:g}", "cost": "Total cost"}.get(name, metric.label)
        majority = percent(float(self.chosen.curve.entry(0).metric("majority_accuracy")))
        is_large = min(self.chosen.curve.counts.cost[[0, -1]]) >= 100
        return {
            "id": name,
            "label": label,
            "aside": f"(majority: {majority})" if name == "accuracy" else "",
            "help": metric.meaning,
            "is_extra": len(self.metrics) > 6 and name not in MAIN_METRICS,
            "sign": metric.sign,
            "format": "share" if name in AS_SHARES else "count" if name == "cost" and is_large else "decimal",
            "undefined": f"{label} is undefined: {metric.undefined}.",
        }

    def _sentence(self) -> list[str | dict[str, str]]:
        def finds(side: str, how_many: str = "") -> list[str | dict[str, str]]:
            return [
                " finds ",
                {"column": f"{side}.tp"},
                f"{how_many}, and wrongly flags ",
                {"column": f"{side}.fp"},
                ".",
            ]

        parts = [{"side": "chosen"}, *finds("chosen", f" of {class_rows(self.chosen.curve.positives, self.positive)}")]
        if self.baseline is None:
            return parts
        if self.baseline.curve is self.chosen.curve:
            return [*parts, " Choose a resampler or weights to compare with it."]
        if self.twin:
            parts += ["\n", {"side": "baseline"}, " at ", {"column": "baseline.threshold"}, *finds("baseline")]
            return [*parts, " The technique's false alarms: ", {"column": "alarms"}, "."]
        if self.tell_twin:
            moved = "\nWith no technique, and just the threshold moved to "
            return [*parts, moved, {"column": "twin.threshold"}, ", the model", *finds("twin")]
        return [*parts, " ", {"side": "baseline"}, *finds("baseline")]

    def _markers(self, name: str, drawn: go.Figure) -> list[dict[str, Any]]:
        chart = CHARTS[name]
        ranges = {"chart": name, "xRange": drawn.layout.xaxis.range, "yRange": drawn.layout.yaxis.range}
        if chart.x == "position":
            dots = [
                {"x": "position", "y": f"chosen.{y}", "colour": trace.line.color}
                for y, trace in zip(chart.y, drawn.data, strict=False)
            ]
            keys = [it for it in drawn.data if it.showlegend is not False]
            legend = [
                [
                    html.unescape(it.name),
                    *((it.marker.color, "solid") if it.type == "bar" else (it.line.color, LINES[it.line.dash])),
                ]
                for it in keys
            ]
            return [ranges | marker for marker in [{"x": "position", "legend": legend * (len(keys) > 1)}, *dots]]
        places = {side: {"x": f"{side}.{chart.x}", "y": f"{side}.{chart.y[0]}"} for side in self.sides}
        return [ranges | places[side] | {"colour": series.colour, "side": side} for side, series in self.sides.items()]


def _listed(values: Any) -> Any:
    if isinstance(values, list):
        return values
    rounded = np.round(values, 6)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


@dataclass(frozen=True)
class Chart:
    """`x` and `y` are the columns that place its live markers."""

    title: str
    help: str
    draw: Callable[[Panel], go.Figure]
    x: str = "position"
    y: tuple[str, ...] = ()


def _both(draw: Callable[[Sequence[Series]], go.Figure]) -> Callable[[Panel], go.Figure]:
    return lambda panel: draw(list(panel.sides.values()))


CHARTS = {
    "roc": Chart(
        "ROC curve",
        "Every threshold's recall against its false positive rate. Two dots on one curve differ only by threshold.",
        _both(curves.roc),
        "false_positive_rate",
        ("recall",),
    ),
    "precision_recall": Chart(
        "Precision-recall curve",
        "Every threshold's precision against its recall. Higher is better; chance is the prevalence.",
        _both(curves.precision_recall),
        "recall",
        ("precision",),
    ),
    "histogram": Chart(
        "Scores by class",
        "Each class's scores, as shares of that class. Rows to the right of the line are flagged.",
        lambda panel: curves.histogram(panel.chosen.curve, panel.scale, panel.positive, panel.negative),
    ),
    "by_threshold": Chart(
        "Metrics by threshold",
        "A higher threshold flags fewer rows: recall falls, and precision usually rises.",
        lambda panel: curves.by_threshold(panel.chosen, panel.scale),
        y=("recall", "precision", "f1"),
    ),
    "cost": Chart(
        "Cost by threshold",
        "The total cost of the errors. The theoretical threshold is best only if the scores are calibrated.",
        lambda panel: curves.cost(panel.chosen, panel.scale, panel.theoretical),
        y=("cost",),
    ),
    "gain": Chart(
        "Gain",
        "The share of positives found by reviewing the top-scoring rows.",
        _both(curves.gain),
        "flagged_share",
        ("recall",),
    ),
    "lift": Chart(
        "Lift",
        "How many times as many positives the flagged rows hold as a random pick.",
        _both(curves.lift),
        "flagged_share",
        ("lift",),
    ),
}
