"""The frame around every page: the address, messages, errors, and what the sidebar always ends with."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from imbcore import ImbcoreError, Recipe, Task, Validation, splits
from imbcore.data.examples import RemoteFile, examples
from imbcore.export.project import project_bytes
from imbcore.summaries.decisions import describe_scaling
from imbcore.summaries.tables import describe_advice, describe_left_out
from imbcore.wording import class_rows, counted, percent
from pages.ui import address, charts, downloads, links, navigation, state, tables, uploads, widgets
from pages.ui.component import mounted
from pages.ui.jobs import Halt
from pages.ui.navigation import frame
from pages.ui.text import aside, plain
from pages.ui.view import UPLOAD, Source

LARGE_TYPE = """<style>
@media (min-width: 769px) {
  html { font-size: 19px !important; }
  [data-testid="stMainBlockContainer"] h1 { font-size: 1.35rem; }
  [data-testid="stTopNavLink"] { padding-inline: 5px; gap: 4px; }
  .chart { --zoom: 1.25 !important; }
}
@media (min-width: 1000px) and (max-height: 800px) {
  .stMain:has(.st-key-stops):not(:has(.st-key-explore)) .stElementContainer:has(h1) { display: none; }
}
</style>"""


@contextmanager
def around_page(name: str) -> Iterator[None]:
    now = state.get()
    address.read(name)
    if name == "network" and now.view.recipe.model != "network":
        now.view = links.changed(now.view, {"recipe.model": "network", "recipe.model_options": {}})
    if name in ("network", "resampling") and now.view.recipe.score_column:  # These pages train, and a column does not.
        model = "network" if name == "network" else "logistic"
        now.view = replace(now.view, recipe=Recipe(model=model), threshold=None)
    if page := now.next_page:
        now.next_page = None
        go_to(page)
    address.write(name)
    written = now.view, len(now.workspace.log.events)
    with frame().unseen:
        at = f"{name} {now.view.lesson} {now.view.step}"
        mounted("arrival", {"at": at, "plotly": charts.library_address()}, key="arrival")
    foot = _sidebar_foot()
    _show_messages()
    with suppress(Halt), explaining(pointing=name not in ("data", "learn")):
        yield
    _show_messages()
    if (now.view, len(now.workspace.log.events)) != written:
        address.write(name)
    if name != "learn" and _has_table(now.view.source.example):
        with foot, suppress(ImbcoreError):
            project = uploads.current_project(tables.task_of(now.view.source))
            about = "One file with the table, every setting, the final test set and the log. Open it on the Data page."
            downloads.button("Save project", "project.imbalance", about, partial(project_bytes, project))
    downloads.deliver()


def _show_messages() -> None:
    while state.get().messages:
        frame().messages.warning(plain(state.get().messages.pop(0)), icon=":material/warning:")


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
    st.switch_page(navigation.page(page), query_params=address.of(state.view(), page))


def _sidebar_foot() -> DeltaGenerator:
    with st.sidebar.container(horizontal=True, vertical_alignment="center"):
        about = "Copies a link to this view. An upload is never in the link."
        uploaded = state.view().source.example == UPLOAD
        done = "Copied, without your upload" if uploaded else "Copied"
        mounted("copy_link", {"about": about, "done": done, "without": address.TOKEN}, key="copy-link", width="content")
        widgets.control(st.toggle, "Large type", "large", help="Presentation mode, for a projector.")
    if state.view().large:
        st.html(LARGE_TYPE)
    return st.sidebar.container()


def _has_table(example: str) -> bool:
    return "table" in state.get().workspace_of(example).files or (
        example != UPLOAD and not examples()[example].needs_download
    )


def task(on_data_page: bool = False) -> Task:
    """The visitor's task. A page whose table is not here ends with how to get it, and shows no other in its place."""
    now, source = state.get(), state.view().source
    if source.example != UPLOAD:
        require_file(source.example)
    elif not _has_table(UPLOAD):
        st.info(
            "This view is of a file that was uploaded, and the app keeps no files. Upload the same file again, and "
            "your settings come back.",
            icon=":material/upload:",
        )
        if not on_data_page:
            table_uploader()
        st.button("Use an example instead", on_click=tables.choose_example, args=(Source().example,))
        raise Halt
    try:
        current = tables.task_of(source)
    except ImbcoreError as error:
        entry = examples().get(source.example)
        if source == (fresh := Source(source.example, choices=entry.choices) if entry else Source(UPLOAD)):
            raise
        state.notify(f"{error} The table's defaults are used.")
        now.view, current = replace(now.view, source=fresh), tables.task_of(fresh)
    now.view = tables.fitted_to(now.view, current)
    if now.view.source.final_file and current.final is None:
        with frame().messages:
            st.warning("The final test set was a second file, and the app keeps no files.", icon=":material/upload:")
            widgets.uploader(
                "Upload the final test file again", "final again", "Its looks come back.", uploads.take_final_file
            )
            st.button("Continue without it", on_click=state.update, args=({"source.final_file": False},))
    return current


def require_file(example: str) -> None:
    entry = examples()[example]
    if _has_table(example) or not isinstance(remote := entry.source, RemoteFile):
        return
    st.info(plain(f"{entry.about} This file is not part of the app."), icon=":material/cloud_download:")
    if st.button(f"Download {remote.name}", type="primary"):
        with explaining():
            with st.spinner("Downloading"):
                remote.download()
            st.rerun()
    st.markdown(f"Offline? Get [{remote.name}]({remote.address}) on a connected computer, and upload it here.")
    widgets.uploader(
        "Upload the file", f"file {example}", "It must be the same table.", partial(uploads.take_case_study, example)
    )
    raise Halt


def table_uploader() -> None:
    kinds = (
        "CSV or other delimited text, Excel, .ods, Parquet, ARFF, KEEL, Orange, LIBSVM, Stata, SAS or SPSS, also "
        "zipped; or a saved project. It stays in memory, for you alone."
    )
    widgets.uploader("Upload your table, or a saved project", "upload file", kinds, uploads.take_table)
    if refused := state.get().refused:
        st.error(plain(f"{refused.file.name} was not taken. {refused.reason}"), icon=":material/error:")
        st.button("Dismiss", on_click=setattr, args=(state.get(), "refused", None))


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
        told = [describe_left_out(current)] if current.why_left_out else []
        told += [describe_advice(current, state.view().plan)] if current.validation.column else []
        if current.choices.copies_together and any(it.code == "oversampled" for it in current.findings):
            told.append("Rows that oversampling had made before the upload are left out.")
        if in_use := current.choices.population_prevalence:
            scaling = describe_scaling(current.odds_factor)
            aside(f"Results are for a prevalence in use of {percent(in_use)}, set on the Decide page: {scaling}.")
        if told:
            aside(" ".join([*told, "The Data page can change that."]))
        if any(call == "Task.sample" for call, _ in current.narrowed_by):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.warning(f"These results are on a stratified sample of {len(current.y):,} rows.")
                st.button("Use all rows", on_click=state.update, args=({"source.sample": None},))
