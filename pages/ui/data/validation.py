"""Controls for which rows are held out: the validation, and the final test set."""

from contextlib import suppress

import streamlit as st

from imbcore import ImbcoreError, Task
from imbcore.data.validation import PLAN_OPTIONS, SCHEMES, Validation
from imbcore.evaluation.splits import validation_columns
from imbcore.summaries.tables import describe_advice, describe_validation_column
from pages.ui import controls, state, tables, uploads, widgets
from pages.ui.text import aside, plain
from pages.ui.widgets import bound


def validation(task: Task) -> None:
    plan = state.view().plan

    def choose(kind: str) -> None:
        own = task.validation.column if kind == task.validation.kind else None
        columns = [own] if own else validation_columns(task, kind)
        if kind in ("group", "time") and not columns:
            state.notify(f"This table has no column to validate by {kind} on. Set a column's kind under Columns.")
        else:
            tables.change({"plan.kind": kind, "plan_chosen": True} | ({"plan.column": columns[0]} if columns else {}))

    about = "By group: no person, site or other group is in training and test rows at once. By time: train on the past."
    widgets.menu("Validation", "plan.kind", plan.kind, SCHEMES, about, choose)
    if plan.column is not None:
        names = list(dict.fromkeys([*validation_columns(task, plan.kind), plan.column]))
        bound(
            st.selectbox,
            "Column",
            "plan.column",
            plan.column,
            lambda new: tables.change({"plan.column": new, "plan_chosen": True}),
            options=names,
            help="What the folds follow.",
        )
        with suppress(ImbcoreError):  # The page says so at the top.
            aside(describe_validation_column(task, plan))
    if task.validation.column:
        aside(describe_advice(task, plan))
    shown = {"split": ["test_share"], "time": ["folds"]}.get(plan.kind, ["folds", "repeats"])
    controls.fields("plan", PLAN_OPTIONS, *shown, "seed")


def _draw(share: float, seed: int = 0) -> None:
    """The final rows follow the plan's groups or time, but not its seed: a new seed must not redraw them."""
    plan = state.view().plan
    follows = (
        Validation(seed=seed, kind=plan.kind, column=plan.column) if share and plan.column else Validation(seed=seed)
    )
    fresh = state.cleared(f"source.final_{name}" for name in ("rows", "choices", "file"))
    tables.change(fresh | {"source.final_share": share, "source.final_plan": follows})
    if not state.view().source.final_file:
        state.get().workspace.files.pop("final", None)


def final_test(task: Task) -> None:
    source, plan = state.view().source, state.view().plan
    share, drawn = source.final_share, source.final_plan
    if task.final and not share:
        st.markdown(plain(f"Final test set: {task.final.source}"))
        st.button("Remove it", on_click=_draw, args=(0.0,))
        return
    names = {0.0: "None", **{it: f"{it:.0%} of the rows" for it in sorted({0.1, 0.2, 0.3, share} - {0})}}
    about = "Rows that no page touches until you open them on the Decide page. No other setting changes them."
    widgets.menu("Final test set", "final", share, names, about, _draw)
    if share:
        if plan.column and plan.column != (drawn if drawn.column else task.validation).column:
            aside(
                f'These rows were not drawn by "{plan.column}", so the final test may be too optimistic. Draw them '
                f"again."
            )
        st.button(
            "Draw the rows again", help="The log and the report say so.", on_click=_draw, args=(share, drawn.seed + 1)
        )
    second = st.expander("Or use a second file", key="second file", on_change="rerun")
    if second.open:
        with second:
            widgets.uploader("Final test file", "final file", "The same columns, with labels.", uploads.take_final_file)
