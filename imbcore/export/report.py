"""One HTML file that opens offline and prints well."""

from datetime import date
from importlib import import_module, resources

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from imbcore.data.task import Task
from imbcore.evaluation.comparison import Comparison
from imbcore.evaluation.decision import Decision, intervals
from imbcore.evaluation.inspection import importance
from imbcore.evaluation.subgroups import subgroups, worst_subgroup
from imbcore.export.log import Event, Log
from imbcore.figures import compared, curves, inspection
from imbcore.figures.panel import CHARTS, Panel, series_of
from imbcore.figures.threshold_scale import threshold_text
from imbcore.metrics import METRICS
from imbcore.summaries import decisions, runs, tables
from imbcore.summaries.comparisons import name_metric
from imbcore.version import __version__
from imbcore.wording import percent

LIBRARIES = {
    "pandas": "pandas",
    "NumPy": "numpy",
    "scikit-learn": "sklearn",
    "imbalanced-learn": "imblearn",
}


def report(
    task: Task,
    decision: Decision,
    comparison: Comparison,
    threshold: float | None = None,
    log: Log | None = None,
    look: Event | None = None,
    set_by: str = "hand",
) -> str:
    """Write a decision, its evidence and its method as one HTML page that opens offline.

    Parameters
    ----------
    task : Task
    decision : Decision
    comparison : Comparison
        It should hold the decision's recipe.
    threshold : float, optional
        By default, the decision's own.
    log : Log, optional
        What was tried and stopped, and the looks at the final test set. The dashboard keeps one.
    look : Event, optional
        The one among those looks that was at this recipe and threshold.
    set_by : {"hand", "compare"}, default="hand"
        Where a threshold other than the decision's own came from.

    Returns
    -------
    str
    """
    threshold = decision.threshold if threshold is None else threshold
    run, goal = decision.run, decision.goal
    chosen = curves.Series(run.recipe.technique, series_of(run).colour, decision.curve)
    names = ("roc", "precision_recall", "histogram", "cost" if goal.has_costs else "by_threshold")
    panel = Panel(
        chosen,
        None,
        task.positive_name,
        task.negative_name,
        charts=names,
        theoretical=None if run.curve.direction else goal.theoretical_threshold(task.splitter),
    )
    charts = [(CHARTS[name].title, panel.still(name, threshold)) for name in names]
    charts.append(("Calibration", curves.reliability([chosen])))
    charts.append(("Gain", curves.gain([chosen])))
    wide = [compared.default_against_tuned(comparison)]
    wide += [compared.gains(comparison)] * bool(comparison.winner and comparison.gains)
    wide += [compared.differences(comparison)] * int(comparison.table["difference"].notna().any())
    worst = worst_subgroup(task, run.recipe, run.plan, threshold)
    relied_on = None if run.recipe.score_column else importance(task, run.recipe, run.plan)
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
        metric_name=name_metric(comparison),
        verdict=comparison.verdicts.get(run.recipe),
        threshold=threshold,
        at_threshold=decision.curve.at(threshold),
        log=log,
        look=look,
        set_by=set_by,
        tried=log.texts("tried") if log else [],
        intervals=intervals,
        worst=worst,
        groups=worst and subgroups(task, run.recipe, threshold, run.plan, [worst.column]),
        relied_on=relied_on,
        importances=relied_on is not None and _html(inspection.importances({run.recipe: relied_on}), 700),
        words=decisions,
        all_clear=tables.ALL_CLEAR,
        balance=tables.describe_distribution(task),
        calibration=runs.describe_calibration(decision.curve),
        charts=[(title, _html(drawn, 350)) for title, drawn in charts],
        wide=[_html(drawn, 700) for drawn in wide],
        plotly=Markup(get_plotlyjs()),
        versions={name: import_module(module).__version__ for name, module in LIBRARIES.items()}
        | {"imbcore": __version__},
        today=date.today(),
    )


def _html(drawn: go.Figure, width: int) -> Markup:
    grid = {"gridcolor": "#E6E8EB"}
    drawn.update_layout(width=width, plot_bgcolor="white", font_family="system-ui, sans-serif", xaxis=grid, yaxis=grid)
    return Markup(drawn.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))
