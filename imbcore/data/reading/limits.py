"""The largest tables that are read, and the refusal of larger ones."""

from imbcore.errors import ImbcoreError
from imbcore.memory import MB

MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 1024 * MB
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000

# Room for headers, titles and footers while the rows of data cannot yet be told from them.
SPARE_ROWS = 1_000
ADVICE = "Keep a sample of the rows or fewer columns"


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ImbcoreError(f"The file is larger than the limit of {MAX_FILE_BYTES // MB:,} MB. {ADVICE}.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ImbcoreError(f"The file unpacks past the limit of {MAX_UNPACKED_BYTES // MB:,} MB. {ADVICE}.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise ImbcoreError(f"The table has more than the limit of {MAX_ROWS:,} rows. Keep a sample of them.")
    if columns > MAX_COLUMNS:
        raise ImbcoreError(f"The table has at least {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer.")


def check_room(rows: int, columns: int) -> None:
    """Refuse a grid that is over the limits, before it is built."""
    check_shape(rows - SPARE_ROWS, columns)
    if rows * columns > MAX_CELLS:
        raise ImbcoreError(f"The table has more than the limit of {MAX_CELLS:,} cells. {ADVICE}.")
