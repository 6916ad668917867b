"""Waiting for work: progress, a stop button, and asking first when it would take minutes."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import streamlit as st

from imbcore import Recipe, Run, Task, Validation, evaluate
from imbcore.evaluation.cross_validation import finished_run
from imbcore.evaluation.time_estimates import ASK_FIRST_SECONDS, expected_seconds, rows_within
from imbcore.export.log import Event
from imbcore.runtime import Watch, watching
from pages.ui import server, state
from pages.ui.navigation import frame
from pages.ui.text import plain

T = TypeVar("T")

QUIET_SECONDS = 0.5  # work that ends sooner shows no progress; what has early answers shows them sooner
TICK_SECONDS = 0.15
REDRAW_SECONDS = 0.6


class Halt(Exception):
    """Ends the page here. Unlike st.stop, it lets the frame around the page finish."""


def follow(
    label: str,
    key: Hashable,
    steps: Callable[[], Iterable[T]],
    draw: Callable[[T], None] | None = None,
    can_resume: bool = True,
) -> T:
    """The last of `steps`, which run in a thread that is abandoned when the visitor moves on.

    `draw` shows the steps on the way. If the visitor presses Stop, the result is the last step reached.
    """
    reached: list[T] = []
    stopped = state.get().stopped
    if (label, key) in stopped:
        if not can_resume:
            del stopped[label, key]
            raise Halt
        with frame().messages.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{plain(label)} was stopped. What had finished is kept.", icon=":material/pause:")
            st.button("Continue", f"carry on {label}", on_click=state.discard, args=(stopped, (label, key)))
        if draw is None or not stopped[label, key]:
            raise Halt
        return stopped[label, key][-1]
    watch, finished = server.watch(), Future[None]()
    watch.is_shared = not state.get().workspace.files

    def work() -> None:
        try:
            with watching(watch):
                for step in steps():
                    reached[:] = [step]
            finished.set_result(None)
        except BaseException as error:
            finished.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        if not wait([finished], QUIET_SECONDS / (3 if draw else 1)).done:
            with server.waiting():
                _show_progress(label, (label, key), watch, finished, reached, draw)
    finally:
        watch.stopped = True
    finished.result()
    return reached[-1]


def _stop(label: str, key: Hashable, reached: list[Any]) -> None:
    now = state.get()
    now.stopped[key] = reached
    if (event := Event("stopped", label)) not in now.workspace.log.events:
        now.workspace.log.events.append(event)


def _show_progress(
    label: str, key: Hashable, watch: Watch, finished: Future[None], reached: list[T], draw: Callable[[T], None] | None
) -> None:
    slot, drawn, drawn_at = frame().progress, None, 0.0
    number = next(frame().jobs)
    with slot.container(key=f"progress-{number}", horizontal=True, vertical_alignment="bottom", border=True):
        bar = st.progress(0.0, plain(label))
        st.button("Stop", on_click=_stop, args=(label, key, reached), key=f"stop {number} {label}")
    while not finished.done():
        # Each update is also Streamlit's chance to interrupt this script for a newer click.
        bar.progress(min(watch.done, 1.0), plain(label))
        is_due = time.monotonic() - drawn_at > REDRAW_SECONDS * (1 + server.recent_runs() // 8)
        if draw and reached and reached[-1] is not drawn and is_due:
            drawn, drawn_at = reached[-1], time.monotonic()
            draw(drawn)
        wait([finished], TICK_SECONDS)
    slot.empty()


def result(label: str, function: Callable[..., T], task: Task, *args: Any) -> T:
    return follow(label, (task.token, args), lambda: [function(task, *args)])


def seconds_left(task: Task, recipes: Sequence[Recipe], plan: Validation) -> float:
    return expected_seconds(task, [recipe for recipe in recipes if finished_run(task, recipe, plan) is None], plan)


def ask_first(task: Task, recipes: Sequence[Recipe], plan: Validation) -> None:
    """End the page with a choice, if the work still to do would take minutes."""
    approved = state.get().approved
    new = [recipe for recipe in recipes if (task.token, recipe) not in approved]
    if (seconds := seconds_left(task, new, plan)) <= ASK_FIRST_SECONDS:
        return
    length = f"{seconds / 3600:.0f} hours" if seconds > 7200 else f"{max(2, round(seconds / 60))} minutes"
    st.warning(f"On {len(task.y):,} rows this may take about {length}.", icon=":material/hourglass:")
    with st.container(horizontal=True):
        if (rows := rows_within(task, new, plan, 15)) < len(task.y):
            changes = {"source.sample": rows}
            st.button(
                f"Use a stratified sample of {rows:,} rows", type="primary", on_click=state.update, args=(changes,)
            )
        st.button("Run it on all the rows", on_click=approved.update, args=([(task.token, it) for it in new],))
    raise Halt


def run_of(task: Task, recipe: Recipe, plan: Validation) -> Run:
    if run := finished_run(task, recipe, plan):
        return run
    ask_first(task, [recipe], plan)
    return result(f"Fitting {recipe.label}", evaluate, task, recipe, plan)
