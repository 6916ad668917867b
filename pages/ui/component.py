"""The app's own browser components. Each is NAME.js and NAME.css beside this file."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _sources(name: str) -> dict[str, str]:
    return {kind: Path(__file__).with_name(f"{name}.{kind}").read_text(encoding="utf-8") for kind in ("js", "css")}


def mounted(name: str, data: dict[str, Any], **named: Any) -> None:
    # Registering is cheap, and must be repeated for each Streamlit runtime that a process starts.
    sources = _sources(name)
    st.components.v2.component(name, js=sources["js"], css=sources["css"])(data=data, **named)
