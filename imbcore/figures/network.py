"""A network's training curves, and a grid search's heat map."""

import html
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from imbcore.evaluation.network_training import PRESETS, Training
from imbcore.figures.style import (
    FAMILY_COLOURS,
    GREY,
    POSITIVE,
    UNIT_RANGE,
    Trace,
    axis,
    figure,
    label_at,
    line,
    literal,
    named_rows,
    shades_of,
)
from imbcore.metrics import METRICS

CURVES = {"loss": "Loss", "accuracy": "Accuracy", "recall": "Recall", "average_precision": "Average precision"}
HEIGHT, MAJORITY = 250, "always the majority class"
CURRENT = FAMILY_COLOURS["Adds"]
KEPT = ("#C9A100", "#009E73", "#CC79A7", "#56C4D6", "#96643C", "#3C93D1")


def history(training: Training, name: str, kept: Sequence[Training] = ()) -> go.Figure:
    """One of CURVES for a run, over the validation curves of the runs that were `kept`."""
    hover: Trace = {"hovertemplate": "%{y:.3f} at epoch %{x}"}
    epochs = max(run.epochs for run in (training, *kept))
    traces = [
        line(
            run.history.index,
            run.history[f"val_{name}"],
            literal(f"kept {at + 1}"),
            KEPT[at % len(KEPT)],
            width=1.5,
            **hover,
        )
        for at, run in enumerate(kept)
    ]
    traces.append(line(training.history.index, training.history[name], "training", GREY, width=1.5, **hover))
    traces.append(line(training.history.index, training.history[f"val_{name}"], "validation", CURRENT, **hover))
    labels, shapes = [], []
    if name == "accuracy":
        traces.append(line([0, epochs], [training.majority] * 2, MAJORITY, POSITIVE, "dot", 2, **hover))
    for text, epoch, height in (("best", training.best_epoch, 1.11), ("stop", training.stopped_epoch, 0.98)):
        if epoch:
            shapes.append(
                {
                    "type": "line",
                    "x0": epoch,
                    "x1": epoch,
                    "y0": 0,
                    "y1": 1,
                    "yref": "paper",
                    "line": {"color": GREY, "width": 1, "dash": "dash"},
                }
            )
            labels.append(
                label_at(epoch, height, text, yref="paper", xanchor="left" if epoch < 0.8 * epochs else "right")
            )
    values = axis(tickformat={"accuracy": ".1~%", "recall": ".0%"}.get(name, ""))
    if name == "recall":
        values["range"] = UNIT_RANGE
    elif name == "accuracy":  # Left to itself, a flat line gets an axis that runs far past 100%.
        drawn = np.concatenate([trace["y"] for trace in traces])
        values["range"] = (drawn.min() - 0.01, min(drawn.max() + 0.01, 1.002))
    return figure(
        traces,
        axis("Epoch", range=(0, epochs)),
        values,
        HEIGHT,
        shapes=shapes,
        annotations=labels,
        showlegend=False,
        margin={"l": 36, "r": 12, "t": 20, "b": 44},
    )


def legend(kept: Sequence[Training]) -> str:
    """HTML, once for all the charts. The names are too long to fit inside each."""
    names = {recipe: name for name, recipe in PRESETS.items()}
    lines = [(GREY, "training"), (CURRENT, "validation")]
    lines += [(POSITIVE, MAJORITY)]
    lines += [
        (
            colour,
            f"kept {at + 1}: {names.get(run.recipe, run.recipe.label)}"
            + f", stopped at epoch {len(run.history)}" * (not run.is_complete),
        )
        for at, (run, colour) in enumerate(zip(kept, KEPT, strict=False))
    ]
    return " ".join(f'<span class="key" style="--colour:{colour}">{html.escape(name)}</span>' for colour, name in lines)


def heat_map(table: pd.DataFrame, metric: str) -> go.Figure:
    cells = table.pivot_table(metric, ["optimiser", "batch_size"], "epochs")
    shades = shades_of(CURRENT)
    heat = {"type": "heatmap", "z": cells.to_numpy(), "colorscale": shades, "reversescale": METRICS[metric].sign < 0}
    text = {
        "texttemplate": "%{z:.3f}",
        "textfont": {"color": "#111", "size": 14},
        "hoverinfo": "skip",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    across = axis(
        "Epochs", tickvals=list(range(cells.shape[1])), ticktext=list(map(str, cells.columns)), showgrid=False
    )
    down = named_rows([f"{name}, batch {size}" for name, size in cells.index]) | {"showgrid": False}
    y, x = np.unravel_index(np.nanargmax(METRICS[metric].sign * cells.to_numpy()), cells.shape)
    best = {
        "type": "rect",
        "x0": x - 0.49,
        "x1": x + 0.49,
        "y0": y - 0.47,
        "y1": y + 0.47,
        "line": {"color": POSITIVE, "width": 4},
    }
    return figure([heat | text], across, down, 100 + 38 * len(cells), shapes=[best])
