"""Results drawn as Plotly figures."""
