"""What lanmu has to say: errors, notes and progress, in English or Simplified Chinese.

The translations go through gettext. See docs/development.md.
"""

import gettext
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

LANGUAGES = ("zh", "en")
VARIABLE = "LANMU_LANG"
DOMAIN, CATALOGUES = "lanmu", Path(__file__).parents[1] / "locale"
_WINDOWS_CHINESE = 0x04
MAX_NAMED = 100


def language() -> str:
    """`zh` or `en`. LANMU_LANG decides, and --lang sets that. Otherwise the system's language does."""
    return "zh" if (os.environ.get(VARIABLE) or _system_language()).lower().startswith("zh") else "en"


def _system_language() -> str:
    if sys.platform == "win32":
        import ctypes

        primary_language = ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF
        return "zh" if primary_language == _WINDOWS_CHINESE else "en"
    return next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "en")


@cache
def _catalogue(name: str) -> gettext.NullTranslations:
    return gettext.NullTranslations() if name == "en" else gettext.translation(DOMAIN, CATALOGUES, [name])


def tr(message: str, /, **values: object) -> str:
    """The message in the user's language, with its {placeholders} filled in."""
    translated = _catalogue(language()).gettext(message)
    return translated.format(**values) if values else translated


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """trn("{count:,} word", "{count:,} words", 1200) == "1,200 words" """
    return _catalogue(language()).ngettext(singular, plural, count).format(count=count, **values)


def later(message: str) -> str:
    """Marks a message for the catalogue where it is defined. `tr` translates it where it is used."""
    return message


class LanmuError(ValueError):
    """Bad input. The message names the file or option, the cause and the fix.

    It is translated only when it is shown. `args` holds it in English.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message.format(**values) if values else message)
        self.template, self.values = message, values

    def __str__(self) -> str:
        return tr(self.template, **self.values)


@dataclass(frozen=True)
class Note:
    """Something that the user should be told. `report/wording.py` has a sentence for each `kind`.

    The sentence takes its details from the other fields. `names` may be only the first of `count` things.
    """

    kind: str
    subject: str = ""
    names: list[str] = field(default_factory=list)
    count: int = 0
    command: str = ""  # that the user may run next

    @classmethod
    def listing(cls, kind: str, names: Iterable[str], subject: str = "") -> "Note":
        every_name = list(names)
        return cls(kind, subject, every_name[:MAX_NAMED], len(every_name))


@dataclass(frozen=True)
class Progress:
    """How far a long task has come. `total` is None while it is unknown."""

    task: str
    done: int
    total: int | None


def list_names(items: Iterable[object], limit: int = 5, total: int | None = None) -> str:
    """list_names("abcd", 2) == "a, b and 2 more". `total` counts items that are not among those given."""
    names = [str(item) for item in items]
    shown = ", ".join(names[:limit])
    hidden = (total or len(names)) - len(names[:limit])
    return tr("{names} and {count:,} more", names=shown, count=hidden) if hidden else shown
