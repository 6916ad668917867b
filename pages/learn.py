"""Teach me, or my class."""

from pages.ui import navigation

navigation.require_menu()

from dataclasses import replace

import streamlit as st

from imbcore.data.examples import examples
from pages.ui import jobs, shell, state, tables, widgets
from pages.ui.glossary import GLOSSARY
from pages.ui.lesson import facts, lessons
from pages.ui.navigation import frame
from pages.ui.text import aside

SKIP = "Just show me"
# What lies under the question would often give its answer away.
VEIL = "<style>.st-key-explore:not(:focus-within) { filter: blur(9px); }</style>"

view, known = state.view(), lessons()
titles = {it.id: f"Case study: {it.title}" if it.is_case_study else f"{it.number}. {it.title}" for it in known.values()}
titles["glossary"] = "Glossary"
chosen = view.lesson if view.lesson in titles else next(iter(titles))
if view.lesson not in (None, chosen):
    frame().messages.warning("The link names a lesson that does not exist, so here is the first.")


def go_to(lesson: str, step: int = 1) -> None:
    state.update({"lesson": lesson, "step": step})


with frame().sidebar:
    widgets.bound(
        st.radio,
        "Lessons",
        "lesson",
        chosen,
        go_to,
        options=list(titles),
        format_func=titles.get,
        help="Each takes 5 to 10 minutes, and has its own link.",
    )
frame().title.title(titles[chosen], anchor=False)
if chosen == "glossary":
    for heading, terms in GLOSSARY.items():
        st.subheader(heading, anchor=False)
        st.markdown("\n".join(f"- **{term}.** {meaning}" for term, meaning in terms.items()))
    raise jobs.Halt

lesson = known[chosen]
source, number = lesson.view.source, min(max(view.step, 1), len(lesson.steps))
example, step = examples()[source.example], lesson.steps[number - 1]
shell.require_file(source.example)
aside(example.about if lesson.is_case_study else f"Table: {step.table or example.label}")
if len(lesson.steps) > 1:
    numbers = range(1, len(lesson.steps) + 1)
    names = {at: f"{at}. {it.title}" for at, it in zip(numbers, lesson.steps, strict=True)}
    widgets.bound(
        st.pills,
        "Step",
        f"step {chosen}",
        number,
        lambda new: go_to(chosen, new),
        options=numbers,
        format_func=names.get,
        required=True,
        label_visibility="collapsed",
    )

task = tables.task_of(source)
measured = jobs.result("Preparing the lesson", facts, task, step)
answers, key, on_screen = state.get().learning.answers, (chosen, number), state.get().learning.on_screen
on_screen.clear()
with st.container(border=True, gap="xsmall"):
    st.markdown(f"**Predict.** {step.question.format(**measured)}")
    answer = widgets.bound(
        st.pills,  # Arrow keys would choose a radio button, and the first choice is final.
        "Your prediction",
        f"answer {chosen} {number}",
        answers.get(key),
        lambda new: answers.update({key: new}),
        options=[*sorted(step.answers), SKIP],
        wrap=True,
        disabled=key in answers,
        label_visibility="collapsed",
    )
if answer is None:
    st.html(VEIL)
st.markdown(
    "**Try it.** " + (step.try_this.format(**measured) if answer else "Make your prediction, and this appears.")
)
with st.container(key="explore"), shell.explaining():
    step.explore(task)

with st.expander("**Explain**", key=f"explain {chosen} {number}"):
    if answer not in (None, SKIP):
        st.markdown(":green-badge[You were right]" if answer == step.answers[0] else ":orange-badge[Not quite]")
    explanation = f"**{step.answers[0]}.** {step.explanation.format(**measured)}"
    st.markdown(explanation if answer else f'Make your prediction first, or choose "{SKIP}".')

with st.container(horizontal=True, key="onwards"):
    following = (
        (chosen, number + 1) if number < len(lesson.steps) else (list(titles)[list(titles).index(chosen) + 1], 1)
    )
    st.button("Next step" if following[0] == chosen else "Next lesson", type="primary", on_click=go_to, args=following)
    if st.button("Open this in the full app", help="Takes this lesson's table, recipe and threshold with you."):
        state.show(replace(lesson.view, large=view.large, lesson=chosen, step=number, **on_screen))
        shell.go_to(lesson.ends_on)
