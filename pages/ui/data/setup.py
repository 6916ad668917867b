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
from imbcore.data.table import KINDS
from imbcore.data.task import FILLS
from pages.ui import state, tables
from pages.ui.state import bound
from pages.ui.text import plain
from pages.ui.view import UPLOAD


def choice(widget: Any, label: str, name: str, **named: Any) -> None:
    """A widget for one of the task's choices."""
    value = getattr(state.view().source.choices, name)
    bound(widget, label, f"choice {name}", value, lambda new: tables.change({f"source.choices.{name}": new}), **named)


def target_and_class(task: Task) -> None:
    def retarget(name: str) -> None:
        changes = {"source.choices.target": name, "source.choices.positive": None, "source.choices.one_vs_rest": False}
        settings = state.table_settings(state.view())
        lost = [path for path, value in settings.items() if path == "recipe.weights" or value == name]
        lost += ["plan.kind", "source.final_plan"] * ("plan.column" in lost)
        tables.change(changes | state.cleared([*lost, "threshold"]))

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
            _in_use(task, [it for it in left_out if it not in names])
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


def _in_use(task: Task, names: list[str] | tuple[str, ...]) -> dict[str, str]:
    return {name: guess_kind(task.table.frame[name]) for name in names}


def _set_kinds(kinds: Mapping[str, Any]) -> None:
    tables.change({"source.choices.kinds": state.view().source.choices.kinds.merged(kinds)})


def _action(task: Task, finding: Finding) -> tuple[str, str, dict[str, Any]] | None:
    """What is being done about a finding, the label of the button that changes that, and the change."""
    choices, kinds = task.choices, "source.choices.kinds"
    if finding.columns and all(task.kinds[name] == "ignored" for name in finding.columns):
        return "Left out", "Use anyway", {kinds: choices.kinds.merged(_in_use(task, finding.columns))}  # type: ignore[arg-type]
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
        st.success("No identifiers, constant columns, leaks or copied rows were found.", icon=":material/check_circle:")
    for number, finding in enumerate(task.findings):
        status, label, changes = _action(task, finding) or ("Noted", "", {})
        badge, text, action = st.columns([1.2, 8, 1.8], vertical_alignment="center")
        badge.badge(status, color="green" if status in ("Left out", "Kept together", "Repeated") else "orange")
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
