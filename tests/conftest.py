import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_file():
    """Look up a real data file by name, skipping the test where it is absent."""

    def find(name):
        folder = os.environ.get("IMBCORE_DATA_DIR")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"{name} is not in IMBCORE_DATA_DIR")
        return Path(folder) / name

    return find


@pytest.fixture(scope="session")
def importable():
    """An environment in which another Python process finds this checkout's imbcore."""
    return {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent)}


ALONE = """
import runpy, sys
sys.modules.update(dict.fromkeys(["imbcore", "pages", "streamlit", "plotly", "jinja2", "pooch", "platformdirs"]))
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture
def run_alone(tmp_path):
    """Run a script in a process that cannot import this project or what only the dashboard needs."""

    def run(*arguments, fails=False):
        done = subprocess.run(
            [sys.executable, "-I", "-c", ALONE, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stderr
        return done.stderr if fails else done.stdout

    return run
