"""Controls that override how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from imbcore import Table
from pages.ui import state, tables
from pages.ui.state import bound

ENCODINGS = "utf_8 utf_16 cp1252 latin_1 cp1250 cp1251 mac_roman shift_jis gb18030 big5 euc_kr"
READING_MENUS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
    "encoding": ("Encoding", {name: name.replace("_", "-") for name in ENCODINGS.split()}),
}
AUTOMATIC = "automatic"


def options(file: Table | tables.Unread) -> None:
    def read_again(name: str, value: Any) -> None:
        tables.upload(file.name, file.source, replace(file.options, **{name: None if value == AUTOMATIC else value}))

    menus = dict(READING_MENUS)
    if isinstance(file, Table) and file.sheets:
        menus = {"sheet": ("Sheet", {name: name for name in file.sheets}), **menus}
    with st.container(horizontal=True):
        for name, (label, choices) in menus.items():
            decided = getattr(file.decided, name) if isinstance(file, Table) else None
            chosen = AUTOMATIC if getattr(file.options, name) is None else getattr(file.options, name)
            found = f" ({choices.get(decided, decided)})" if chosen == AUTOMATIC and decided is not None else ""
            names = {AUTOMATIC: f"Automatic{found}", **choices}
            about = "Change this only if the preview looks wrong."
            state.menu(label, f"read {name}", chosen, names, about, partial(read_again, name))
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
