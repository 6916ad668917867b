"""The Data page's controls: reading options, columns, mends for findings, and validation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from imbcore import ImbcoreError, Table, Task
from imbcore.cache import results
from imbcore.data.columns import KINDS, guess_kind, summarise
from imbcore.data.findings import Finding
from imbcore.data.task import FILLS
from imbcore.evaluation.folds import PLAN_OPTIONS, SCHEMES, Validation
from imbcore.evaluation.following import column_reading, columns_to_follow
from pages.ui import controls, state, tables
from pages.ui.state import bound
from pages.ui.text import aside, plain
from pages.ui.view import UPLOAD

ENCODINGS = (
    "utf_8",
    "utf_16",
    "cp1252",
    "latin_1",
    "cp1250",
    "cp1251",
    "mac_roman",
    "shift_jis",
    "gb18030",
    "big5",
    "euc_kr",
)
READING_MENUS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
    "encoding": ("Encoding", {name: name.replace("_", "-") for name in ENCODINGS}),
}
AUTOMATIC = "automatic"


def reading_options(file: Table | tables.Unread) -> None:
    def read_again(name: str, value: Any) -> None:
        tables.upload(file.name, file.source, replace(file.options, **{name: None if value == AUTOMATIC else value}))

    menus = dict(READING_MENUS)
    if isinstance(file, Table) and file.sheets:
        menus = {"sheet": ("Sheet", {name: name for name in file.sheets}), **menus}
    with st.container(horizontal=True):
        for name, (label, choices) in menus.items():
            decided = getattr(file.decided, name) if isinstance(file, Table) else None
            names = {
                AUTOMATIC: "Automatic"
                + f" ({choices.get(decided, decided)})" * (decided is not None and getattr(file.options, name) is None),
                **choices,
            }
            chosen = AUTOMATIC if getattr(file.options, name) is None else getattr(file.options, name)
            about = "Change this only if the preview looks wrong."
            bound(
                st.selectbox,
                label,
                f"read {name}",
                chosen,
                partial(read_again, name),
                options=list(names),
                format_func=names.get,
                help=about,
            )
        about = "The line that holds the column names, from 1. Use 0 if there is none."
        bound(
            st.number_input,
            "Header row",
            "read header",
            file.options.header_row,
            partial(read_again, "header_row"),
            min_value=0,
            step=1,
            placeholder="Automatic",
            help=about,
        )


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


def _mend(task: Task, finding: Finding) -> tuple[str, str, dict[str, Any]] | None:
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
        status, label, changes = _mend(task, finding) or ("Noted", "", {})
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


def validation(task: Task) -> None:
    plan = state.view().plan

    def choose(kind: str) -> None:
        _replan({"plan.kind": kind, "plan.column": next(iter(columns_to_follow(task, kind)), None)})

    about = "By group: no person, site or other group is in training and test rows at once. By time: train on the past."
    bound(
        st.selectbox,
        "Validation",
        "plan.kind",
        plan.kind,
        choose,
        options=list(SCHEMES),
        format_func=SCHEMES.get,
        help=about,
    )
    if plan.column is not None:
        names = list(dict.fromkeys([*columns_to_follow(task, plan.kind), plan.column]))
        bound(
            st.selectbox,
            "Column",
            "plan.column",
            plan.column,
            lambda new: _replan({"plan.column": new}),
            options=names,
            help="What the folds follow.",
        )
        with suppress(ImbcoreError):  # The page says so at the top.
            aside(column_reading(task, plan))
    shown = {"split": ["test_share"], "time": ["folds"]}.get(plan.kind, ["folds", "repeats"])
    controls.fields("plan", PLAN_OPTIONS, *shown, "seed")


def _replan(changes: dict[str, Any]) -> None:
    state.update(changes)
    if share := state.view().source.final_share:
        _set_aside(share)


def _set_aside(share: float) -> None:
    """The final rows follow the plan's groups or time, but not its seed: a new seed must not redraw them."""
    plan = state.view().plan
    follows = Validation(kind=plan.kind, column=plan.column) if share and plan.column else Validation()
    tables.final_files().pop(state.view().source.example, None)
    tables.change({"source.final_share": share, "source.final_plan": follows})


def final_test() -> None:
    share = state.view().source.final_share
    names = {0.0: "None", **{it: f"{it:.0%} of the rows" for it in sorted({0.1, 0.2, 0.3, share} - {0})}}
    about = "Rows that no page touches until you open them on the Decide page."
    if not share and (table := tables.final_files().get(state.view().source.example)):
        st.markdown(plain(f"Final test set: {table.name}"))
        st.button("Remove it", on_click=_set_aside, args=(0.0,))
        return
    bound(
        st.selectbox,
        "Final test set",
        "final",
        share,
        _set_aside,
        options=list(names),
        format_func=names.get,
        help=about,
    )

    def take() -> None:
        if file := st.session_state["final file"]:
            tables.use_final_file(file.name, file.getvalue())

    second = st.expander("Or use a second file", key="second file", on_change="rerun")
    if second.open:
        second.file_uploader(
            "Final test file",
            key="final file",
            on_change=take,
            help="The same columns, with labels.",
            max_upload_size=tables.MOST_UPLOAD_MB,
        )
