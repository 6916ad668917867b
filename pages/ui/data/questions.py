"""The open questions about a table, in one step, with the answers that cannot flatter already chosen."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from imbcore import Task
from imbcore.cache import results
from imbcore.data.checks.findings import Finding
from imbcore.data.labels import match_labels
from imbcore.data.target import BLANK, is_missing_word, label_counts
from imbcore.values import Label
from imbcore.wording import counted, listed
from pages.ui import state, tables
from pages.ui.data import setup
from pages.ui.text import aside, plain
from pages.ui.widgets import bound, menu

MOST_LABELS = 12


def _ask(question: str, key: str, answer: str, answers: Mapping[str, state.Changes], why: str) -> None:
    """`answers` maps each one to the changes that it makes."""
    named: dict[str, Any] = {"options": list(answers), "horizontal": True, "format_func": plain}
    bound(st.radio, f"**{plain(question)}**", f"ask {key}", answer, lambda new: tables.change(answers[new]), **named)
    aside(why)


def _yes_or_no(
    question: str, found: Finding, is_safe: bool, safe: Mapping[str, state.Changes], other: Mapping[str, state.Changes]
) -> None:
    _ask(
        question,
        f"{found.code} {found.columns}",
        next(iter(safe if is_safe else other)),
        {**safe, **other},
        found.message,
    )


def _question(task: Task, found: Finding) -> None:
    plan, kinds, names = state.view().plan, task.choices.kinds, found.columns
    out = {"source.choices.kinds": kinds.merged(dict.fromkeys(names, "ignored"))}
    back = {"source.choices.kinds": kinds.merged(setup.own_kinds(task, names))}
    safe: dict[str, state.Changes]
    other: dict[str, state.Changes]
    follow = {"plan.kind": found.code, "plan.column": next(iter(names), None), "plan_chosen": True}
    shuffle = {"plan.kind": "folds", "plan_chosen": True}
    follows = (plan.kind, (plan.column,)) == (found.code, names)
    if found.code == "target_guess":
        answers = {name: setup.new_target(name) for name in names[:5]}
        _ask("Which column is the target?", "target", task.target, answers, "It holds the class that you want to find.")
    elif found.code == "odd_labels":
        st.markdown("**What do these labels mean?**")
        labels(task, only_odd=True)
    elif found.code == "leak":
        question = f"Is {listed(names)} known before the outcome?"
        _yes_or_no(question, found, task.kinds[names[0]] == "ignored", {"No: leave it out": out}, {"Yes: use it": back})
    elif found.code == "group":
        safe, other = {"Yes: keep them in one fold": out | follow}, {"No: it is an ordinary feature": back | shuffle}
        _yes_or_no(f"Do rows with the same {listed(names)} belong to one case?", found, follows, safe, other)
    elif found.code == "time" and task.validation.kind == "time":
        safe, other = {"Yes: validate by time": follow}, {"No: shuffle the rows": shuffle}
        _yes_or_no("Will the model be used on later rows?", found, follows, safe, other)
    elif found.code == "oversampled":
        path = "source.choices.copies_together"
        safe, other = {"Yes": {path: True}}, {"No: they are real": {path: False}}
        _yes_or_no("Leave out the rows that were made from others?", found, task.choices.copies_together, safe, other)
    else:
        aside(found.message)


def show(task: Task) -> None:
    space = state.get().workspace
    if space.answered or not (found := [it for it in task.findings if it.is_question]):
        return
    with st.container(border=True, gap="xsmall", key="questions"):
        st.subheader("Before you start", anchor=False)
        st.markdown("The table alone cannot settle these. The safe answers are chosen, and every page uses them.")
        for finding in found:
            _question(task, finding)
        st.button("These answers are right", type="primary", on_click=setattr, args=(space, "answered", True))


@results
def _label_counts(task: Task) -> dict[Label, int]:
    return label_counts(task.table.frame[task.target])


def labels(task: Task, only_odd: bool = False) -> None:
    """A menu for each label in the file: keep it, merge it into another, or leave its rows out."""
    counts, aliases = _label_counts(task), dict(task.labels.aliases)
    if task.labels.has_rest:
        aside("Turn off one class against the rest to change the labels.")
        return

    def choose(label: Label, new: str) -> None:
        changed = task.choices.relabel.merged({str(label): new or None})
        tables.change({"source.choices.relabel": changed, "source.choices.positive": None, "threshold": None})

    odd = [it for it, rows in counts.items() if it in aliases or is_missing_word(it) or rows < 5]
    with st.container(horizontal=True):
        for label in odd if only_odd else sorted(counts, key=counts.__getitem__)[:MOST_LABELS]:
            code = aliases.get(label, match_labels([label], task.classes)[0])
            own = {} if label == BLANK else {str(label): "A class of its own"}
            names = {"": "No label: leave the rows out", **{str(it): f"The class {it}" for it in task.classes}, **own}
            title = plain(f"{'Blank' if label == BLANK else label} ({counted(counts[label], 'row')}) means")
            with st.container(width=260):
                current, about = "" if code < 0 else str(task.classes[code]), "Merge it into a class, or leave it out."
                menu(title, f"label {only_odd} {label}", current, names, about, partial(choose, label))
