"""The menu. It imports nothing heavy, so that the page's frame is on screen while the libraries load."""

import sys
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.allocators import share_heaps

HERE = Path(__file__).parent
PAGES = {
    "lab": ("Lab", "science", "What do this resampler, these weights and this threshold do to my errors?"),
    "data": ("Data", "table", "Was my file read correctly, and what in it will mislead me?"),
    "resampling": ("Resampling", "scatter_plot", "Which rows did the sampler add, copy or remove?"),
    "compare": ("Compare", "leaderboard", "Which model is best, and does a technique help?"),
    "network": ("Network", "neurology", "How does a small network train on this, and what stops it overfitting?"),
    "decide": ("Decide", "flag", "Which threshold should I deploy?"),
    "learn": ("Learn", "school", "Learn about class imbalance"),
}
STYLE = f"<style>{(HERE / 'app.css').read_text(encoding='utf-8')}</style>"


def page(name: str) -> st.Page:
    title, icon, _ = PAGES[name]
    return st.Page(HERE.parent / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "lab")


@dataclass(frozen=True)
class Frame:
    """Places that every page has. They are made first, so that what a page adds never shifts them."""

    title: DeltaGenerator
    progress: DeltaGenerator
    messages: DeltaGenerator
    sidebar: DeltaGenerator
    unseen: DeltaGenerator
    jobs: Iterator[int] = field(default_factory=count)


_frame = ContextVar[Frame]("frame")
frame = _frame.get


def require_menu() -> None:
    """On a cold server, Streamlit runs a deep-linked page without app.py. This runs it inside the app instead."""
    if _frame.get(None) is None:
        run()
        st.stop()


def run() -> None:
    share_heaps()
    current = st.navigation([page(name) for name in PAGES], position="top")
    name = current.url_path or "lab"
    st.set_page_config(f"{current.title} · Imbalance Explorer", ":material/balance:", "wide", 320)
    st.logo(HERE / "logo.svg")
    st.html(STYLE)
    title = st.title(PAGES[name][2], anchor=False)
    st.container(key="phone-hint").caption("The controls and the other pages are behind **»** at the top.")
    places = (st.empty(), st.container(key="slot-messages"), st.sidebar.container(key="controls"))
    token = _frame.set(Frame(title, *places, st.container(key="unseen")))
    try:
        with st.empty():
            if "pages.ui.shell" not in sys.modules:
                st.info("Starting up. Soon you can pick a resampler, drag the threshold and watch the errors move.")
            from pages.ui import housekeeping, server, shell

            st.empty()
        housekeeping.note_visit()
        with server.drawing(), shell.around_page(name):
            current.run()
    finally:
        _frame.reset(token)
