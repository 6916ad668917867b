"""The one kind of error that is meant for the user."""


class ImbcoreError(Exception):
    """Something that the user can fix. The message is plain text that names the cause and the fix."""


def first_sentence(error: Exception) -> str:
    """The gist of a library's message, to quote inside one of ours."""
    return str(error).split(". ")[0].rstrip(".")
