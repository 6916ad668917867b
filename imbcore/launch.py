"""The `imbcore` command: opens the dashboard. Arguments are passed on to `streamlit run`."""

import os
import subprocess
import sys
from pathlib import Path


def command(arguments: list[str]) -> list[str]:
    """Listens on loopback only, unless an address is given."""
    package = Path(__file__).parent
    app = package / "dashboard" / "app.py" if (package / "dashboard").is_dir() else package.parent / "app.py"
    told = "STREAMLIT_SERVER_ADDRESS" in os.environ or any(it.startswith("--server.address") for it in arguments)
    address = [] if told else ["--server.address", "127.0.0.1"]
    # -P keeps the current folder, which may hold anything, off the import path.
    return [sys.executable, "-P", "-m", "streamlit", "run", str(app), *address, *arguments]


def main() -> None:
    line = command(sys.argv[1:])
    if os.name == "posix":
        os.execv(line[0], line)
    sys.exit(subprocess.call(line))
