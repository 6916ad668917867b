"""Showing sentences that may hold a user's words. Streamlit reads every label and message as Markdown."""

import re
from collections.abc import Iterable

import streamlit as st

JOINER = "\N{WORD JOINER}"
# Escapes do not stop links, emoji codes or arrows, which are found in the finished text; an invisible character does.
SPOTTED_LATER = re.compile(r"(?i):(?=\S)|@|www(?=\.)|[-<>~](?=[-=>])")
MARKUP = re.compile(r"[\\`*\[\]<>$~|&#]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )")


def plain(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    broken = SPOTTED_LATER.sub(rf"\g<0>{JOINER}", " ".join(str(text).split()))
    starts_as_list = re.match(r"\d+[.)] ", broken)
    return MARKUP.sub(lambda found: found[0] if found[0] in ".)" and not starts_as_list else f"\\{found[0]}", broken)


def say(sentence: str) -> None:
    st.markdown(plain(sentence))


def aside(sentence: str) -> None:
    st.caption(plain(sentence))


def notes(sentences: Iterable[str]) -> None:
    if sentences := list(sentences):
        st.info(plain(" ".join(sentences)), icon=":material/info:")
