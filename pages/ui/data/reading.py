"""Controls that override how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from imbcore import Table
from pages.ui import state, tables
from pages.ui.state import bound
from pages.ui.text import aside

# The keys are the names that Python's codecs give themselves.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western, 1252",
    "iso8859-1": "Western, Latin-1",
    "mac-roman": "Western, Mac",
    "cp1256": "Arabic, 1256",
    "cp1257": "Baltic, 1257",
    "cp1250": "Central European, 1250",
    "gbk": "Chinese simplified, 936",
    "gb18030": "Chinese, GB 18030",
    "cp950": "Chinese traditional, 950",
    "cp1251": "Cyrillic, 1251",
    "cp1253": "Greek, 1253",
    "cp1255": "Hebrew, 1255",
    "cp932": "Japanese, 932 (Shift JIS)",
    "cp949": "Korean, 949",
    "cp874": "Thai, 874",
    "cp1254": "Turkish, 1254",
    "cp1258": "Vietnamese, 1258",
}
READING_MENUS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
}
AUTOMATIC = "automatic"


def options(file: Table | tables.Unread) -> None:
    def read_again(name: str, value: Any) -> None:
        tables.upload(file.name, file.source, replace(file.options, **{name: None if value == AUTOMATIC else value}))

    menus = dict(READING_MENUS)
    if isinstance(file, Table) and file.sheets:
        menus = {"sheet": ("Sheet", {name: name for name in file.sheets}), **menus}

    def menu(name: str, label: str, choices: Mapping[Any, str]) -> None:
        decided = getattr(file.decided, name) if isinstance(file, Table) else None
        chosen = AUTOMATIC if getattr(file.options, name) is None else getattr(file.options, name)
        found = f" ({choices.get(decided, decided)})" if chosen == AUTOMATIC and decided is not None else ""
        names = {AUTOMATIC: f"Automatic{found}", **choices}
        about = "Change this only if the preview looks wrong."
        state.menu(label, f"read {name}", chosen, names, about, partial(read_again, name))

    with st.container(horizontal=True):
        for name, (label, choices) in menus.items():
            menu(name, label, choices)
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
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=280):
            menu("encoding", "Encoding", ENCODINGS)
        if isinstance(file, Table) and file.decoded_words:
            aside(f"Read as: {', '.join(file.decoded_words)}. If these look wrong, choose another encoding.")
