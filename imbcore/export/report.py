"""One HTML file that opens offline and prints well."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib import import_module, resources

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from imbcore.data.task import Task
from imbcore.evaluation import decision as deciding
from imbcore.evaluation.comparison import Comparison
from imbcore.evaluation.decision import Decision, Look
from imbcore.evaluation.metrics import METRICS
from imbcore.evaluation.stops import threshold_text
from imbcore.figures import classes, compared, curves
from imbcore.figures.panel import CHARTS, Panel, series_of
from imbcore.figures.style import line
from imbcore.values import counted, percent

LIBRARIES = {
    "pandas": "pandas",
    "NumPy": "numpy",
    "scikit-learn": "sklearn",
    "imbalanced-learn": "imblearn",
    "imbcore": "imbcore",
}


@dataclass(frozen=True)
class FinalTest:
    """The history of a final test set. `current` is the look that was at this recipe and threshold, if any."""

    looks: tuple[Look, ...] = ()
    after_exploring: bool = False
    current: Look | None = None

    def history(self, task: Task) -> str:
        assert task.final is not None
        when = (
            "after exploring began, so earlier choices may have seen its rows"
            if self.after_exploring
            else "before any exploring"
        )
        opened = f"been opened {counted(len(self.looks), 'time')}" if self.looks else "not been opened"
        worn = " Each further look makes it a less independent test." * (len(self.looks) > 1)
        return (
            f"The final test set ({task.final.source}, {counted(len(task.final.y), 'row')}) was set aside {when}. It "
            f"has {opened}.{worn}"
        )


def report(
    task: Task,
    decision: Decision,
    comparison: Comparison,
    threshold: float | None = None,
    tried: Sequence[str] = (),
    final: FinalTest = FinalTest(),
) -> str:
    """`threshold` defaults to the decision's own. `tried` names every recipe that was looked at."""
    threshold = decision.threshold if threshold is None else threshold
    run, goal = decision.run, decision.goal
    chosen = curves.Series(run.recipe.remedy, series_of(run).colour, decision.curve)
    names = ("roc", "precision_recall", "histogram", "cost")
    panel = Panel(
        chosen, None, task.positive_name, task.negative_name, charts=names, theoretical=goal.theoretical_threshold(task)
    )
    charts = [(CHARTS[name].title, _marked(panel, name, drawn, threshold)) for name, drawn in panel.figures().items()]
    charts.append(("Calibration", curves.reliability([chosen])))
    charts.append(("Gain", curves.gain([chosen])))
    wide = [compared.default_against_tuned(comparison)]
    wide += [compared.differences(comparison)] * int(comparison.table["difference"].notna().any())
    template = resources.files("imbcore.export").joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "figure": lambda value: "–" if pd.isna(value) else f"{value:.3f}",
        "percent": percent,
        "threshold": threshold_text,
    }
    return environment.from_string(template).render(
        task=task,
        decision=decision,
        comparison=comparison,
        metric=METRICS[comparison.goal.aim],
        verdict=comparison.verdicts.get(run.recipe),
        threshold=threshold,
        at_threshold=decision.curve.at(threshold),
        final=final,
        tried=tried,
        intervals=deciding.intervals,
        balance=classes.distribution_reading(task),
        calibration=curves.calibration_reading(chosen),
        charts=[(title, _html(drawn, 350)) for title, drawn in charts],
        wide=[_html(drawn, 700) for drawn in wide],
        plotly=Markup(get_plotlyjs()),
        versions={name: import_module(module).__version__ for name, module in LIBRARIES.items()},
        today=date.today(),
    )


def _marked(panel: Panel, name: str, drawn: go.Figure, threshold: float) -> go.Figure:
    """The live marker, standing still."""
    chart, counts = CHARTS[name], panel.chosen.curve.at(threshold)
    if chart.x == "position":
        return drawn.add_vline(float(panel.scale.position(np.array(threshold))), line_width=2)
    x, y = ([float(counts.metric(metric))] for metric in (chart.x, chart.y[0]))
    return drawn.add_trace(line(x, y, "threshold", panel.chosen.colour, mode="markers", marker={"size": 12}))


def _html(drawn: go.Figure, width: int) -> Markup:
    grid = {"gridcolor": "#E6E8EB"}
    drawn.update_layout(width=width, plot_bgcolor="white", font_family="system-ui, sans-serif", xaxis=grid, yaxis=grid)
    return Markup(drawn.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))
