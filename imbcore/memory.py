"""How much memory this host really has, and giving back what is free."""

import ctypes
import os
import platform
from functools import cache
from pathlib import Path

import psutil
import pyarrow

MB = 2**20
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


@cache
def limit_files(root: Path = CGROUPS, own: Path = OWN_CGROUPS) -> list[Path]:
    """Where a limit is set on this process's control group, or on one above it, in either version of cgroups."""
    lines = own.read_text().splitlines() if own.exists() else []
    groups = {".", *(line.split(":", 2)[-1].lstrip("/") for line in lines)}
    folders = {folder for group in groups for folder in (Path(group), *Path(group).parents)}
    files = [it for at in folders for it in (root / at / "memory.max", root / "memory" / at / "memory.limit_in_bytes")]
    return [path for path in files if path.exists()]


def memory_limit() -> int:
    """Bytes this process may use: the least of the machine's, its control groups' and IMBCORE_MEMORY_MB."""
    limits = [psutil.virtual_memory().total]
    for path in limit_files():
        if (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    if (text := os.environ.get("IMBCORE_MEMORY_MB", "")).isdigit():
        limits.append(int(text) * MB)
    return min(limits)


def usable_memory() -> int:
    """The limit, less a margin for what is allocated between two measurements."""
    return int(0.94 * memory_limit())


def give_back() -> None:
    """Allocators keep freed memory, which would count against new work."""
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
