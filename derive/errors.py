"""The one error that users are meant to see."""


class InputError(Exception):
    """The input or the call is unusable. The message is one line that names the cause."""
