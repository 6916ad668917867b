"""The app's own browser components. Each is NAME.js in or under this folder, with NAME.css if it has a look."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _sources(name: str) -> dict[str, str]:
    paths = {kind: path for kind in ("js", "css") for path in Path(__file__).parent.rglob(f"{name}.{kind}")}
    return {kind: path.read_text(encoding="utf-8") for kind, path in paths.items()}


def mounted(name: str, data: dict[str, Any], **named: Any) -> None:
    # Registering is cheap, and must be repeated for each Streamlit runtime that a process starts.
    sources = _sources(name)
    st.components.v2.component(name, js=sources["js"], css=sources.get("css"))(data=data, **named)
