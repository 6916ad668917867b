"""The chart that each result's `plot` method gives."""

import plotly.graph_objects as go

from imbcore.data.table import Table
from imbcore.data.task import Task
from imbcore.display import draw
from imbcore.evaluation.comparison import Comparison
from imbcore.evaluation.decision import Decision
from imbcore.evaluation.runs import Run
from imbcore.figures import classes, compared, curves
from imbcore.figures.panel import Panel, series_of
from imbcore.figures.style import POSITIVE, recipe_colour
from imbcore.metrics import Curve

draw.register(Table, classes.missing_cells)
draw.register(Task, classes.distribution)
draw.register(Comparison, compared.default_against_tuned)
draw.register(Run, lambda run: curves.precision_recall([series_of(run)]))
draw.register(Curve, lambda curve: curves.precision_recall([curves.Series("Scores", POSITIVE, curve)]))


@draw.register
def draw_decision(decision: Decision) -> go.Figure:
    run = decision.run
    chosen = curves.Series(run.recipe.technique, recipe_colour(run.recipe), decision.curve)
    return Panel(chosen, None, run.labels.positive_name, run.labels.negative_name).still(
        "by_threshold", decision.threshold
    )
