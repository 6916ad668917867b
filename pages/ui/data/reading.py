"""Controls that override how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from imbcore import Table
from imbcore.data.table import ReadOptions
from imbcore.export.project import File, is_project
from pages.ui import uploads, widgets
from pages.ui.state import Refused
from pages.ui.text import aside
from pages.ui.widgets import bound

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


def another_try(refused: Refused) -> None:
    """What can be changed about a file that was not taken."""
    if is_project(refused.file.contents):
        return
    if (table := refused.table) is not None:
        st.dataframe(table.frame.head(5), hide_index=True)
        take = partial(uploads.take_table, refused.file, refused.options)
        named: dict[str, Any] = {"index": None, "width": 320, "help": "The column that holds each row's class."}
        bound(
            st.selectbox, "Choose its target yourself", "refused target", None, take, options=list(table.frame), **named
        )
    options(refused.file, refused.options, table)


def options(file: File, given: ReadOptions, table: Table | None) -> None:
    def read_again(name: str, value: Any) -> None:
        uploads.take_table(file, replace(given, **{name: None if value == AUTOMATIC else value}))

    menus = dict(READING_MENUS)
    if table and table.sheets:
        menus = {"sheet": ("Sheet", {name: name for name in table.sheets}), **menus}

    def menu(name: str, label: str, choices: Mapping[Any, str]) -> None:
        decided = getattr(table.decided, name) if table else None
        chosen = AUTOMATIC if getattr(given, name) is None else getattr(given, name)
        found = f" ({choices.get(decided, decided)})" if chosen == AUTOMATIC and decided is not None else ""
        names = {AUTOMATIC: f"Automatic{found}", **choices}
        about = "Change this only if the preview looks wrong."
        widgets.menu(label, f"read {name}", chosen, names, about, partial(read_again, name))

    with st.container(horizontal=True):
        for name, (label, choices) in menus.items():
            menu(name, label, choices)
        about = "The line that holds the column names, from 1. Use 0 if there is none."
        bound(
            st.number_input,
            "Header row",
            "read header",
            given.header_row,
            partial(read_again, "header_row"),
            min_value=0,
            step=1,
            placeholder="Automatic",
            help=about,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=280):
            menu("encoding", "Encoding", ENCODINGS)
        if table and table.decoded_words:
            aside(f"Read as: {', '.join(table.decoded_words)}. If these look wrong, choose another encoding.")
