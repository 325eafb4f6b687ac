"""Messages in English or Simplified Chinese, through gettext. See docs/development.md."""

import gettext
import os
import sys
from functools import cache
from pathlib import Path

LANGUAGES = ("zh", "en")
VARIABLE = "LANMU_LANG"
DOMAIN, CATALOGUES = "lanmu", Path(__file__).parents[1] / "locale"
_WINDOWS_CHINESE = 0x04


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
