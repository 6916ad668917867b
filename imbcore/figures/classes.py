"""Charts of the table itself: its classes, a column by class, and the full confusion matrix."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from imbcore.data.table import Table
from imbcore.data.task import Task
from imbcore.evaluation.cross_validation import coded_rows
from imbcore.evaluation.runs import Run
from imbcore.figures.style import (
    GREY,
    NEGATIVE,
    POSITIVE,
    axis,
    class_colours,
    faded,
    figure,
    literal,
    named_rows,
    shades_of,
)
from imbcore.summaries.runs import effective_ratio
from imbcore.techniques.preprocessing import as_levels
from imbcore.wording import percent

MOST_BARS = 12


def distribution(task: Task) -> go.Figure:
    order = np.argsort(-task.counts, kind="stable")
    counts = task.counts[order]
    bars = {"type": "bar", "orientation": "h", "x": counts, "y": np.arange(len(order)), "hoverinfo": "skip"}
    text = [f"{rows:,}  ({percent(rows / counts.sum())})" for rows in counts]
    look = {"marker": {"color": np.array(class_colours(task))[order]}, "textposition": "auto", "textfont": {"size": 16}}
    names = named_rows([task.class_names[code] for code in order], 32) | {"tickfont": {"size": 15}}
    margin = {"l": 8, "r": 8, "t": 4, "b": 4}
    return figure([bars | look | {"text": text}], axis(visible=False), names, 20 + 44 * len(order), margin=margin)


def missing_cells(table: Table) -> go.Figure:
    shares = table.frame.isna().mean().nlargest(MOST_BARS)
    bars = {"type": "bar", "orientation": "h", "x": shares, "y": np.arange(len(shares)), "marker": {"color": GREY}}
    across = axis("Share of cells that are missing", tickformat=".0%", range=(0, 1))
    return figure([bars], across, named_rows(list(shares.index)), 100 + 28 * len(shares))


def training_bars(task: Task, run: Run) -> str:
    """HTML bars of the training rows before and after resampling, small enough for a sidebar."""
    balance, parts = run.balance, []
    most = max(balance.before.max(), balance.after.max())
    stages = {"Training rows in a fold": balance.before, "After resampling": balance.after}
    for title, sizes in list(stages.items())[: 1 + (run.recipe.sampler != "none")]:
        parts.append(f"<b>{title} ({effective_ratio(run, sizes)})</b>" if len(sizes) == 2 else f"<b>{title}</b>")
        for code in (-balance.before).argsort():
            name, rows, colour = task.class_names[code], sizes[code], class_colours(task)[code]
            bar = f'<i style="width:{rows / most:.1%};background:{colour}"></i>'
            parts.append(f"<span>{html.escape(name)}</span>{bar}<span>{rows:,.0f}</span>")
    return f'<div class="count-bars">{"".join(parts)}</div>'


def _word_shares(task: Task, name: str) -> pd.DataFrame:
    """The share of each class's texts that use a word, from the counts that the models see. No stop words."""
    coder, rows = coded_rows(task)
    counts, words = rows.words[list(coder.vocabularies).index(name)], coder.vocabularies[name]
    shares = {code: counts[task.y == code].getnnz(axis=0) / size for code, size in enumerate(task.counts)}
    return pd.DataFrame(shares, words)[~words.isin(ENGLISH_STOP_WORDS)]


def _bins(values: pd.Series) -> pd.Series:
    """Each value as the middle of one of 30 bins, unless there are fewer values than that."""
    if values.nunique() <= 30:
        return values
    ends = values.quantile([0.002, 0.998]).tolist()
    spans = pd.cut(values.clip(*ends) if ends[0] < ends[1] else values, 30, precision=12)
    return pd.Series(spans.cat.categories.mid.take(spans.cat.codes), values.index)


def column_by_class(task: Task, name: str) -> go.Figure:
    """Bars of each class's own shares: over bins of a number or date, levels of a category, or words."""
    values, kind = task.frame[name].reset_index(drop=True), task.kinds[name]
    binned = kind != "category" and values.dtype.kind in "iufM" and values.nunique() > 2
    x: dict[str, object] = {}
    if kind == "text":
        shares = _word_shares(task, name)
    else:
        keys = _bins(values.dropna()) if binned else as_levels(values)
        sizes = keys.groupby([keys, task.y[keys.index]]).size().unstack(fill_value=0)
        shares = sizes / task.counts[sizes.columns]
    if not binned:
        shares = shares.loc[shares.sum(axis=1).nlargest(MOST_BARS).index]
        x = {"tickvals": list(range(len(shares))), "ticktext": [literal(level, 18) for level in shares.index]}
    colours = class_colours(task)
    traces = [
        {"type": "bar", "x": shares.index if binned else x["tickvals"], "y": shares[code], "hovertemplate": "%{y:.1%}"}
        | {
            "name": literal(task.class_names[code], 30),
            "marker": {"color": faded(colours[code], 0.65 if binned else 1)},
        }
        for code in shares
    ]
    across, up = (
        axis("Word" if kind == "text" else literal(name), automargin=True, **x),
        axis("Share of the class", tickformat=".0%"),
    )
    return figure(traces, across, up, 320, barmode="overlay" if binned else "group", bargap=0.05 if binned else 0.25)


def confusion(task: Task, run: Run) -> go.Figure:
    counts = run.confusion().to_numpy()
    shades = {"colorscale": shades_of(NEGATIVE), "zmin": 0, "zmax": 1}
    cells = {"type": "heatmap", "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), "showscale": False}
    text = {"text": counts, "texttemplate": "%{text:,}", "hovertemplate": "%{z:.1%} of the row<extra></extra>"}
    names = named_rows(task.class_names, 20)
    names["showgrid"] = False
    across = names | {"range": names["range"][::-1], "title": {"text": "Highest-scoring class"}}
    heat = cells | shades | text | {"xgap": 2, "ygap": 2, "textfont": {"color": "#111", "size": 14}}
    return figure([heat], across, names | {"title": {"text": "Actual class"}}, min(700, 130 + 42 * len(counts)))


def positives_by_fold(dealt: dict[str, list[int]]) -> go.Figure:
    """Bars of the positives in each fold, for each named way of dealing the rows."""
    bars = [
        {"type": "bar", "x": [f"Fold {n + 1}" for n in range(len(counts))], "y": counts, "text": counts, "name": name}
        | {"marker": {"color": colour}, "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
        for (name, counts), colour in zip(dealt.items(), (GREY, POSITIVE), strict=False)
    ]
    return figure(bars, axis(), axis("Positive rows", dtick=1, range=(0, max(map(max, dealt.values())) + 1)), 320)
