"""Wording that the reader's notes share."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    """A cell or a name, on one short line and in quotes."""
    line = " ".join(text[:200].split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(map(quoted, names[:5])) + more
