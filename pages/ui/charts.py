"""Showing a figure, and replacing it without a flash."""

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def chart(figure: go.Figure, about: str, key: str | None = None, at: DeltaGenerator | None = None) -> DeltaGenerator:
    """`about` is read out in place of the picture. Drawing `at` the result replaces this chart."""
    return (at or st).plotly_chart(figure, config={"displayModeBar": False}, alt=about, key=key)


def place(name: str) -> DeltaGenerator:
    """For one chart that changes while it is watched. Its old picture stays until the new one is drawn."""
    return st.container(key=f"chart-{name}")
