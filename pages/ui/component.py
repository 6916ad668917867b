"""The app's own browser components. Each is NAME.js in or under this folder, joined with any NAME_*.js and NAME.css."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _source(*patterns: str) -> str | None:
    paths = (path for pattern in patterns for path in sorted(Path(__file__).parent.rglob(pattern)))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths) or None


def with_json(data: dict[str, Any], written: bytes) -> bytes:
    """Two lines of JSON, the second written earlier. Given as a dict, Streamlit would write it all thrice a run."""
    return json.dumps(data).encode() + b"\n" + written


def mounted(name: str, data: dict[str, Any] | bytes, isolated: bool = True, **named: Any) -> None:
    # Registering is cheap, and must be repeated for each Streamlit runtime that a process starts.
    js, css = _source(f"{name}_*.js", f"{name}.js"), _source(f"{name}.css")
    st.components.v2.component(name, js=js, css=css, isolate_styles=isolated)(data=data, **named)
