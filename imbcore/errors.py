"""The one kind of error that is meant for the user."""


class ImbcoreError(Exception):
    """Something the user can mend. The message is plain text that names the cause and the mend."""


def first_sentence(error: Exception) -> str:
    """The gist of a library's message, to quote inside one of ours."""
    return str(error).split(". ")[0].rstrip(".")
