"""Whether the server has the memory for an upload."""

from collections.abc import Callable
from typing import Any

from cachetools import TTLCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from imbcore import ImbcoreError
from imbcore.data.reading.limits import MAX_FILE_BYTES
from imbcore.memory import MB, memory_limit
from pages.ui.server import workers

# Of a small server's memory, the libraries take 450 MB, and reading a file takes several times its size.
MOST_UPLOAD_MB = max(5, min(MAX_FILE_BYTES // MB, (memory_limit() // MB - 450) // 8))
READING_COPIES = 5
ALWAYS_TAKEN_BYTES = 2 * MB
LIBRARY_BYTES = 150 * MB  # that the first worker brings


def no_room(what: str) -> ImbcoreError:
    return ImbcoreError(
        f"This server has {memory_limit() // MB:,} MB of memory, and too little of it is free for {what}. Try again "
        "in a few minutes, keep a sample of the rows, or run the app on your own computer."
    )


def has_room_for(size: int, copies: int) -> bool:
    return size <= ALWAYS_TAKEN_BYTES or workers.has_room(copies * size + LIBRARY_BYTES * (not workers.helpers))


def admitting(add_file: Callable[[str, Any], None]) -> Callable[[str, Any], None]:
    """Streamlit keeps every upload that arrives. One for which there is no room is kept as its name alone."""
    just_taken: TTLCache[str, int] = TTLCache(1000, ttl=5)

    def add(session_id: str, file: Any) -> None:
        size, unread = len(file.data), sum(just_taken.values())
        is_taken = size <= ALWAYS_TAKEN_BYTES or (
            size <= MOST_UPLOAD_MB * MB and has_room_for(size + unread, READING_COPIES)
        )
        if is_taken:
            just_taken[file.file_id] = size
        add_file(session_id, file if is_taken else file._replace(data=b"", type="refused"))

    return add


def forget_upload(file_id: str) -> None:
    """Streamlit would keep its own copy for as long as the session."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]
