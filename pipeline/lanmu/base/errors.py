"""The one error that users are meant to see."""

from lanmu.base.language import tr


class LanmuError(ValueError):
    """Bad input. The message names the file or option, the cause and the fix.

    It is translated, and its {placeholders} are filled in, only when it is shown.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message)
        self.values = values

    def __str__(self) -> str:
        return tr(self.args[0], **self.values)
