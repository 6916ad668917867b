"""A small table of results. Its names wrap, and stay in view while a narrow screen scrolls its numbers."""

from collections.abc import Mapping
from html import escape

import pandas as pd


def result_table(cells: pd.DataFrame, about: str, hints: Mapping[str, str] = {}, marked: int | None = None) -> str:
    """HTML for cells of text, whose first column names the rows. `hints` explain columns; row `marked` stands out."""
    heads = "".join(f'<th scope="col" title="{escape(hints.get(it, ""))}">{escape(it)}</th>' for it in map(str, cells))
    rows = ""
    for at, (name, *values) in enumerate(cells.astype("str").fillna("").map(escape).to_numpy()):
        others = "".join(f'<td data-text="{it}">{it}</td>' for it in values)
        rows += f'<tr class="{"marked" * (at == marked)}"><th scope="row">{name}</th>{others}</tr>'
    table = f"<table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table>"
    return f'<div class="result-table" role="region" tabindex="0" aria-label="{escape(about)}">{table}</div>'


def numbers(values: pd.Series, form: str = ".3f") -> pd.Series:
    return values.map(lambda it: "–" if pd.isna(it) else format(it, form))
