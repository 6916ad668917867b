import os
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
