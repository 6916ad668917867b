"""How a result shows itself in a notebook.

A result holds numbers only. `summaries` and `figures` register what to say and draw for each type of result, so
that nothing below them imports them.
"""

import html
from functools import singledispatch
from typing import Any

import pandas as pd


@singledispatch
def describe(result: object) -> str:
    """The result in a few sentences."""
    return repr(result)


@singledispatch
def tabulate(result: object) -> pd.DataFrame:
    """The result's main figures."""
    return pd.DataFrame()


@singledispatch
def list_notes(result: object) -> list[str]:
    """What the reader must know to read the result rightly."""
    return []


@singledispatch
def draw(result: object) -> Any:
    """The result's main chart."""
    raise TypeError(f"There is no chart of a {type(result).__name__}.")


class Result:
    def plot(self) -> Any:
        """Draw the main chart of this result.

        Returns
        -------
        plotly.graph_objects.Figure
        """
        return draw(self).update_layout(template="plotly_white")

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in list_notes(self))
        table = tabulate(self).to_html(max_rows=30, max_cols=20, float_format="{:.3f}".format, na_rep="–")
        # The two classes keep Jupyter from reading a user's dollar signs as mathematics.
        paragraph = f"<p>{html.escape(describe(self))}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{paragraph}{table}<ul>{notes}</ul></div>'
