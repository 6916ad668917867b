"""The one kind of error that is meant for the user."""


class ImbcoreError(Exception):
    """Something the user can mend. The message is plain text that names the cause and the mend."""
