"""Controls that make a task of a table: its target, its columns, and fixes for its findings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from imbcore import Task
from imbcore.cache import results
from imbcore.data.checks.findings import Finding
from imbcore.data.profile import summarise
from imbcore.data.schema import guess_kind
from imbcore.data.table import KINDS, Kind
from imbcore.data.task import FILLS
from imbcore.summaries.tables import ALL_CLEAR
from imbcore.techniques.recipe import preprocessing_of
from pages.ui import state, tables
from pages.ui.text import plain
from pages.ui.view import UPLOAD
from pages.ui.widgets import bound


def choice(widget: Any, label: str, name: str, **named: Any) -> None:
    """A widget for one of the task's choices."""
    value = getattr(state.view().source.choices, name)
    bound(widget, label, f"choice {name}", value, lambda new: tables.change({f"source.choices.{name}": new}), **named)


def new_target(name: str) -> dict[str, Any]:
    """The changes that make it the target, and drop whatever was about the old one's classes."""
    settings = state.table_settings(state.view())
    lost = [path for path, value in settings.items() if path in ("recipe.weights", "study.added") or value == name]
    lost += ["plan.kind", "plan_chosen"] * ("plan.column" in lost)
    lost += ["threshold", *(f"source.choices.{it}" for it in ("positive", "one_vs_rest", "relabel"))]
    return {"source.choices.target": name} | state.cleared(lost)


def target_and_class(task: Task) -> None:
    def retarget(name: str) -> None:
        tables.change(new_target(name))

    about = "The column that holds each row's class."
    bound(st.selectbox, "Target", "target", task.target, retarget, options=list(task.frame.columns), help=about)
    if task.choices.target is None and state.view().source.example == UPLOAD:
        st.caption("The target is a guess. Check it.")
    about = "The class that you want to find. Recall and precision are about this one."
    if not task.choices.one_vs_rest:
        change = lambda new: tables.change({"source.choices.positive": new, "threshold": None})  # noqa: E731
        bound(st.selectbox, "Positive class", "positive", task.positive, change, options=task.classes, help=about)
    if len(task.classes) > 2 or task.choices.one_vs_rest:
        choice(
            st.toggle,
            plain(f"{task.positive} against the rest"),
            "one_vs_rest",
            help="Merge all the other classes into one before training.",
        )
    left_out = task.columns_of("ignored")

    def leave_out(names: list[str]) -> None:
        _set_kinds(
            own_kinds(task, [it for it in left_out if it not in names])
            | dict.fromkeys(set(names) - set(left_out), "ignored")
        )

    bound(
        st.multiselect,
        "Columns left out",
        "left out",
        left_out,
        leave_out,
        options=list(task.kinds),
        placeholder="None",
        help="The model never sees these.",
        select_all=False,
        wrap=True,
    )


def own_kinds(task: Task, names: list[str] | tuple[str, ...]) -> dict[str, Kind]:
    declared = {name: kind for name, kind in task.table.kinds.items() if kind != "ignored"}
    return {name: declared.get(name) or guess_kind(task.table.frame[name]) for name in names}


def _set_kinds(kinds: Mapping[str, Any]) -> None:
    tables.change({"source.choices.kinds": state.view().source.choices.kinds.merged(kinds)})


def _action(task: Task, finding: Finding) -> tuple[str, str, dict[str, Any]] | None:
    """What is being done about a finding, the label of the button that changes that, and the change."""
    choices, kinds = task.choices, "source.choices.kinds"
    if finding.code in ("target_guess", "time", "odd_labels"):
        follows = finding.code == "time" and (state.view().plan.kind, state.view().plan.column) == (
            "time",
            *finding.columns,
        )
        return "By time" if follows else "Check", "", {}
    if finding.code == "leaky_gaps" and finding.columns[0] in preprocessing_of(task).hidden_gaps:
        return "Gaps hidden", "Use anyway", {kinds: choices.kinds.merged(own_kinds(task, finding.columns))}
    if finding.code == "oversampled":
        said = ("Left out", "Put back") if choices.copies_together else ("In use", "Leave out")
        return *said, {"source.choices.copies_together": not choices.copies_together}
    if finding.columns and all(task.kinds[name] == "ignored" for name in finding.columns):
        return "Left out", "Use anyway", {kinds: choices.kinds.merged(own_kinds(task, finding.columns))}
    if finding.columns:
        return "In use", "Leave out", {kinds: choices.kinds.merged(dict.fromkeys(finding.columns, "ignored"))}
    if finding.code == "copies":
        said = ("Kept together", "Split them anyway") if choices.copies_together else ("Split", "Keep together")
        return *said, {"source.choices.copies_together": not choices.copies_together}
    if finding.code == "conflicts":
        said = ("In use", "Leave out") if choices.keep_conflicts else ("Left out", "Put back")
        return *said, {"source.choices.keep_conflicts": not choices.keep_conflicts}
    if finding.code == "few_positives" and state.view().plan.kind in ("folds", "group"):
        repeated = state.view().plan.repeats >= 5
        return (
            ("Repeated", "Undo", {"plan.repeats": 1})
            if repeated
            else ("Take care", "Repeat 5 times", {"plan.repeats": 5})
        )
    if finding.code == "small_classes":
        return "Take care", "One against the rest", {"source.choices.one_vs_rest": True}
    return None


def findings(task: Task) -> None:
    if not task.findings:
        st.success(ALL_CLEAR, icon=":material/check_circle:")
    for number, finding in enumerate(task.findings):
        status, label, changes = _action(task, finding) or ("Noted", "", {})
        badge, text, action = st.columns([1.2, 8, 1.8], vertical_alignment="center")
        badge.badge(
            status,
            color="green"
            if status in ("Left out", "Kept together", "Repeated", "By time", "Gaps hidden")
            else "orange",
        )
        text.markdown(plain(finding.message))
        if label:
            action.button(
                label, f"mend {number} {finding.code}", on_click=tables.change, args=(changes,), width="stretch"
            )


@results
def _summary(task: Task) -> pd.DataFrame:
    table = summarise(task.frame[list(task.kinds)])
    table.insert(1, "kind", list(task.kinds.values()))
    return table


def columns(task: Task) -> None:
    table, key = _summary(task), f"kinds {task.token}"

    def edited() -> None:
        _set_kinds(
            {
                table["column"].iloc[int(row)]: cells["kind"]
                for row, cells in st.session_state[key]["edited_rows"].items()
            }
        )

    st.caption(
        "Double-click a kind to change it. Dates give their year, month, day, weekday and hour; a category keeps its "
        "29 commonest levels."
    )
    kind = st.column_config.SelectboxColumn(options=KINDS, required=True)
    st.data_editor(
        table,
        hide_index=True,
        column_config={"kind": kind},
        disabled=[c for c in table if c != "kind"],
        key=key,
        on_change=edited,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice(
            st.selectbox,
            "Fill missing numbers with",
            "fill",
            options=FILLS,
            width=220,
            help="Worked out inside each training fold.",
        )
        if task.choices.fill == "constant":
            choice(
                st.number_input,
                "Constant",
                "fill_value",
                min_value=-1e15,
                max_value=1e15,
                step=1.0,
                width=160,
                help="In the column's own units.",
            )
        if task.columns_of("text"):
            choice(st.toggle, "Drop English stop words", "stop_words", help='Words such as "the" and "of".')
            choice(st.toggle, "Lemmatise English", "lemmatise", help='Counts "wins" and "won" as "win".')
