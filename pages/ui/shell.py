"""The frame around every page: the address, messages, errors, and what the sidebar always ends with."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NoReturn

import streamlit as st
from cachetools import TTLCache, cached

from imbcore import ImbcoreError, ReadOptions, Task, Validation, splits
from imbcore.data.examples import RemoteFile, examples
from imbcore.runtime import single_threaded_blas
from imbcore.wording import class_rows, counted, listed, percent
from pages.ui import links, navigation, state, tables
from pages.ui.component import mounted
from pages.ui.jobs import Halt
from pages.ui.navigation import frame
from pages.ui.text import aside, plain
from pages.ui.view import UPLOAD, Source

single_threaded_blas.__enter__()  # A server never lifts it.

LARGE_TYPE = """<style>
@media (min-width: 769px) {
  html { font-size: 19px !important; }
  [data-testid="stMainBlockContainer"] h1 { font-size: 1.35rem; }
  [data-testid="stTopNavLink"] { padding-inline: 5px; gap: 4px; }
  .js-plotly-plot :is(.xtitle, .annotation-text) { font-size: 16px !important; }
  .js-plotly-plot :is(.ytitle, .ytick text) { font-size: 12.5px !important; }
  .js-plotly-plot .xtick text { font-size: 13.5px !important; }
}
</style>"""


@contextmanager
def around_page(name: str) -> Iterator[None]:
    state.read_address()
    state.write_address(name)
    with st.container(key="unseen"):
        mounted("page_transitions", {"at": f"{name} {state.view().lesson} {state.view().step}"}, key="page_transitions")
    _sidebar_foot()
    for message in state.messages():
        frame().messages.warning(plain(message), icon=":material/warning:")
    with suppress(Halt), explaining(pointing=name not in ("data", "learn")):
        yield
    state.write_address(name)
    _collect_garbage()


@cached(TTLCache(1, ttl=60), condition=threading.Condition())
def _collect_garbage() -> None:
    """Frees departed visitors' tables, at most once a minute. After every click, it would slow a class down."""
    gc.collect()


@contextmanager
def explaining(pointing: bool = False) -> Iterator[None]:
    """Show an error that is meant for the user, optionally with the way to the Data page."""
    try:
        yield
    except ImbcoreError as error:
        st.error(plain(error), icon=":material/error:")
        if pointing:
            st.page_link(navigation.page("data"), label="The target, columns and validation are on the Data page")


def go_to(page: str) -> NoReturn:
    """With the view in the address from the start, so that it is one step for Back."""
    st.switch_page(navigation.page(page), query_params=links.encode(replace(state.view(), lesson=None, step=1)))


def _sidebar_foot() -> None:
    with st.sidebar.container(horizontal=True, vertical_alignment="center"):
        about = "Copies a link to this view. An upload is never in the link."
        uploaded = state.view().source.example == UPLOAD
        done = "Copied, without your upload" if uploaded else "Copied"
        mounted("copy_link", {"about": about, "done": done}, key="copy-link", width="content")
        state.control(st.toggle, "Large type", "large", help="Presentation mode, for a projector.")
    if state.view().large:
        st.html(LARGE_TYPE)


def task() -> Task:
    """The visitor's task. A page whose example is not here yet ends with how to get it."""
    source = state.view().source
    if source.example != UPLOAD:
        require_file(source.example)
    try:
        return tables.task_of(source)
    except ImbcoreError as error:
        entry = examples().get(source.example)
        fresh = Source(source.example, choices=entry.choices) if entry else Source(UPLOAD)
        if source == fresh and not tables.final_files().pop(source.example, None):
            raise
        frame().messages.warning(plain(f"{error} The table's defaults are used."))
        tables.switch_to(fresh, {"threshold": state.view().threshold})
        return tables.task_of(fresh)


def require_file(example: str) -> None:
    entry = examples()[example]
    if not (isinstance(remote := entry.source, RemoteFile) and entry.needs_download):
        return
    st.info(plain(f"{entry.about} This file is not part of the app."), icon=":material/cloud_download:")
    if st.button(f"Download {remote.name}", type="primary"):
        with explaining():
            with st.spinner("Downloading"):
                remote.download()
            st.rerun()
    st.markdown(f"Offline? Get [{remote.name}]({remote.address}) on a connected computer, and upload it here.")
    uploader("Upload the file", f"file {example}")
    raise Halt


def uploader(label: str, key: str) -> None:
    def take() -> None:
        if file := st.session_state[key]:
            tables.upload(file.name, file.getvalue(), ReadOptions())

    kinds = (
        "CSV or other delimited text, Excel, .ods, Parquet, ARFF, KEEL, Orange, LIBSVM, Stata, SAS or SPSS, also "
        "zipped. It stays in memory, for you alone."
    )
    st.file_uploader(label, key=key, on_change=take, help=kinds, max_upload_size=tables.MOST_UPLOAD_MB)
    if unread := st.session_state.get("unread"):
        st.error(plain(f"{unread.name} was not taken. {unread.reason}"), icon=":material/error:")
        st.button("Dismiss", on_click=st.session_state.pop, args=("unread", None))


def describe(current: Task, plan: Validation | None = None, scored_on: str = "") -> None:
    """One line on the data, and anything about it that changes how results are to be read."""
    share = (
        f"{class_rows(current.counts[current.positive_code], current.positive_name)} ({percent(current.prevalence)})"
    )
    parts = [
        current.table.name,
        counted(len(current.y), "row"),
        share,
        scored_on or (plan or state.view().plan.once).description,
    ]
    if not scored_on and (plan := plan or state.view().plan.once).kind in ("split", "time"):
        parts.append(f"{counted(sum(len(cut.test) for cut in splits(current, plan)), 'row')} scored")
    if current.final:
        parts.append(f"{counted(len(current.final.y), 'row')} set aside")
    aside(" · ".join(parts))
    with st.container(key="slot-caveats"):
        if leaks := current.left_out("leak"):
            aside(f"Left out because they give the target away: {listed(leaks)}. The Data page can undo that.")
        if any(call == "Task.sample" for call, _ in current.narrowed_by):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.warning(f"These results are on a stratified sample of {len(current.y):,} rows.")
                st.button("Use all rows", on_click=state.update, args=({"source.sample": None},))
