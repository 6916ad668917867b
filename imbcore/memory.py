"""How much memory this host really has, and refusing work that would not fit in it."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable
from functools import cache
from pathlib import Path

import psutil
import pyarrow

from imbcore.errors import ImbcoreError

MB = 2**20
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


RECLAIMERS: list[Callable[[], None]] = []  # each drops what is kept only to save time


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


def free_memory() -> int:
    """Bytes that new work may take, with a tenth of the limit kept back for other visitors."""
    return max(0, int(0.9 * memory_limit()) - psutil.Process().memory_info().rss)


def reclaim() -> None:
    """Give back what is not in use. Allocators keep freed memory, which would count against new work."""
    gc.collect()
    for drop in RECLAIMERS:
        drop()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse `what` if its `needed` bytes would not fit. Small work is always let through."""
    if needed <= 16 * MB or needed <= free_memory():
        return
    reclaim()
    if needed > (free := free_memory()):
        raise ImbcoreError(
            f"{what} needs about {needed / MB:,.0f} MB of memory, and this host has {free / MB:,.0f} MB "
            f"to spare. {advice}, or run the app on a computer with more memory."
        )
