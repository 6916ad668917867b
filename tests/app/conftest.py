import sys

import pytest


@pytest.fixture(autouse=True)
def _keep_main(monkeypatch):
    """Streamlit leaves the app as __main__, which a process that a later test spawns would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
