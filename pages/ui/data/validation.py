"""Controls for which rows are held out: the validation, and the final test set."""

from contextlib import suppress
from typing import Any

import streamlit as st

from imbcore import ImbcoreError, Task
from imbcore.data.validation import PLAN_OPTIONS, SCHEMES, Validation
from imbcore.evaluation.splits import validation_columns
from imbcore.summaries.tables import describe_validation_column
from pages.ui import controls, state, tables
from pages.ui.state import bound
from pages.ui.text import aside, plain


def validation(task: Task) -> None:
    plan = state.view().plan

    def choose(kind: str) -> None:
        _replan({"plan.kind": kind, "plan.column": next(iter(validation_columns(task, kind)), None)})

    about = "By group: no person, site or other group is in training and test rows at once. By time: train on the past."
    state.menu("Validation", "plan.kind", plan.kind, SCHEMES, about, choose)
    if plan.column is not None:
        names = list(dict.fromkeys([*validation_columns(task, plan.kind), plan.column]))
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
            aside(describe_validation_column(task, plan))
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
    state.menu("Final test set", "final", share, names, about, _set_aside)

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
