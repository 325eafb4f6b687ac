"""The one error that users are meant to see."""

from lanmu.base.language import tr


class LanmuError(ValueError):
    """Bad input. The message names the file or option, the cause and the fix.

    It is translated only when it is shown. `args` holds it in English.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message.format(**values) if values else message)
        self.template, self.values = message, values

    def __str__(self) -> str:
        return tr(self.template, **self.values)
