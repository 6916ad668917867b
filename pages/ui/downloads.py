"""Download buttons. A click runs the page first, so the file holds what was just typed, and is built as a job."""

from collections.abc import Callable

import streamlit as st

from imbcore import ImbcoreError
from imbcore.export.project import File
from pages.ui import jobs, state
from pages.ui.component import mounted
from pages.ui.navigation import frame
from pages.ui.text import plain

Build = Callable[[], bytes | str]


def button(label: str, name: str, about: str, build: Build) -> None:
    """`build` runs outside the script, so it must not read the state."""
    now = state.get()
    st.button(label, f"get {name}", about, on_click=setattr, args=(now, "wanted", name), icon=":material/download:")
    if now.wanted != name:
        return
    try:
        contents = jobs.follow(f"Making {name}", name, lambda: [build()], can_resume=False)
        now.delivery = File(name, contents.encode() if isinstance(contents, str) else contents)
    except ImbcoreError as error:
        frame().messages.error(plain(error), icon=":material/error:")
    except jobs.Halt:
        pass
    now.wanted = None


def deliver() -> None:
    """Hand the finished file to the browser, by a hidden button that a script presses."""
    now = state.get()
    now.wanted = None
    if file := now.delivery:
        with frame().unseen.container(key="delivery"):
            st.download_button("Save file", file.contents, file.name, on_click=setattr, args=(now, "delivery", None))
            mounted("deliver", {"file": id(file), "digest": file.digest}, key="deliver")
