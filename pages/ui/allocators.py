"""Keeps a server's memory in few heaps. By default each visitor's thread has its own, full of freed memory."""

import ctypes
import os
import platform
from functools import cache

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8


@cache
def share_heaps() -> None:
    """Call it before the libraries load and the threads multiply."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _set(M_ARENA_MAX, 2)


@cache
def keep_arrays_apart() -> None:
    """An array is then returned to the system as soon as it is freed, which is a little slower."""
    _set(M_MMAP_THRESHOLD, 256 * 1024)


def _set(option: int, value: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(option, value)
