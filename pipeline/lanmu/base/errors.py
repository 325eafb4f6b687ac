"""The one error that users are meant to see."""


class LanmuError(ValueError):
    """Bad input. The message names the file or option, the cause and the fix."""
