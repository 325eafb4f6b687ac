"""The kinds of value that options take, and how each is read from text. Commands and Python share these."""

import codecs
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lanmu.base.messages import LanmuError, later, tr

FilePath = str | os.PathLike[str]
UNSET = "none"
HUB_NAME = r"(\w[\w.-]*/)?\w[\w.-]*"  # of an encoder on Hugging Face
Names = str | Iterable[str]


@dataclass(frozen=True)
class ValueType:
    metavar: str  # If it is empty, the help shows the choices.
    convert: Callable[[str], Any]  # raises ValueError or LookupError for bad text
    expected: str = later("a value")
    choices: Collection[str] = ()

    def describe(self) -> str:
        return tr(self.expected, choices=", ".join(self.choices))

    def parse(self, text: str) -> Any:
        """The value, or None for `none`."""
        if text.lower() == UNSET:
            return None
        try:
            if (value := self.convert(text)) not in ("", ()):
                return value
        except (ValueError, LookupError):
            pass
        raise LanmuError("{text!r} is not {expected}.", text=text, expected=self.describe())


@dataclass(frozen=True)
class Listed(Collection[str]):
    """The names in a list to which users may add, such as that of the models. It is read when it is used."""

    place: str

    def __iter__(self) -> Iterator[str]:
        return iter(resolve_name(self.place))

    def __len__(self) -> int:
        return len(resolve_name(self.place))

    def __contains__(self, name: object) -> bool:
        return name in resolve_name(self.place)


def split_list(text: str) -> tuple[str, ...]:
    """split_list("a, b，a") == ("a", "b")"""
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,，]", text)))))


def number(metavar: str, kind: type, is_allowed: Callable[[Any], bool], expected: str) -> ValueType:
    def convert(text: str) -> Any:
        value = kind(text)
        if not math.isfinite(value) or not is_allowed(value):
            raise ValueError(text)
        return value

    return ValueType(metavar, convert, expected)


def _checked(name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise ValueError(name)
    return name


def one_of(choices: Collection[str]) -> ValueType:
    return ValueType("", lambda text: _checked(text.lower(), choices), later("one of {choices}"), choices)


def several_of(choices: Collection[str], not_in_all: Collection[str] = ()) -> ValueType:
    def convert(text: str) -> tuple[str, ...]:
        every = ",".join(name for name in choices if name not in not_in_all)
        names = ",".join(every if name == "all" else name for name in split_list(text.lower()))
        return tuple(_checked(name, choices) for name in split_list(names))

    return ValueType("A,B|all", convert, later("`all` or a list from {choices}"), choices)


def _encoding(name: str) -> str:
    b"\0\0\0\0".decode(name, "replace")  # This refuses codecs that are not for text, such as base64.
    name = codecs.lookup(name).name
    return "cp950" if name == "big5" else name  # Windows saves Big5 with a few more characters.


def _separator(text: str) -> str:
    if set(text) & set('"\r\n'):
        raise ValueError(text)
    return "\t" if text.lower() in ("\\t", "tab") else text


def _tag_patterns(text: str) -> tuple[str, ...]:
    return split_list(text.lower().strip("'").replace(" ", ","))  # cmd.exe hands single quotes on.


def _renames(text: str) -> tuple[str, ...]:
    """_renames("a = b，c=b") == ("a=b", "c=b"). In a single pair, a comma is part of the old name."""
    text = text.replace("＝", "=")
    pairs = [
        [name.strip() for name in pair.split("=")]
        for pair in ([text] if re.fullmatch("[^=]+=[^=,，]+", text) else split_list(text))
    ]
    if not all(len(names) == 2 and all(names) for names in pairs):
        raise ValueError(text)
    return tuple(map("=".join, pairs))


def _encoder(text: str) -> str:
    """A folder's full path, or else a name on Hugging Face."""
    path = Path(text).expanduser()
    is_folder = text and (path.is_dir() or not re.fullmatch(HUB_NAME, text, re.ASCII))
    return str(path.resolve()) if is_folder else text


def parse_value(name: str, value: object, value_type: ValueType) -> Any:
    """Read a Python value as the command line would read its text."""
    if value is None:
        return None
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike)
    text = ",".join(map(str, value)) if is_list and isinstance(value, Iterable) else str(value)
    try:
        return value_type.parse(text)
    except LanmuError:
        raise LanmuError(
            "{name}={value!r}: give {expected}.", name=name, value=value, expected=value_type.describe()
        ) from None


PATH = ValueType("PATH", lambda text: text and str(Path(text).expanduser().resolve()), later("a path"))
NAME, RANGE = ValueType("NAME", str), ValueType("RANGE", str)
COUNT = number("N", int, lambda n: 0 < n < 10**15, later("a whole number above 0"))
SIZES = ValueType(
    "N,N",
    lambda text: tuple(map(COUNT.convert, split_list(text))),
    later("a list of sizes, such as 1000,5000"),
)
SHARE = number("P", float, lambda share: 0 <= share <= 1, later("a share from 0 to 1, such as 0.8"))
PRECISION = number(
    "P", float, lambda share: 0 < share <= 1, later("a share above 0 and up to 1, such as 0.95")
)
TEST_SIZE = number("SHARE", float, lambda share: 0 < share < 1, later("a share between 0 and 1, such as 0.2"))
SEED = number("N", int, lambda n: n >= 0, later("a whole number"))
ALPHA = number("A", float, lambda a: 0 <= a <= 1e6, later("a number from 0 to 1000000"))
LIST = ValueType("A,B", split_list)
RENAMES = ValueType("OLD=NEW", _renames, later("one new name for each category, as in 科技=IT,股票=财经"))
ENCODING = ValueType("NAME", _encoding, later("an encoding, such as utf-8, gb18030, big5 or cp1252"))
SEPARATOR = ValueType("TEXT", _separator, later("a separator, such as tab, ; or _!_"))
TAGS = ValueType("TAGS", _tag_patterns, later('tag patterns such as "n*,vn"'))
ENCODER = ValueType("NAME|DIR", _encoder, later("a name on Hugging Face, or a folder"))
SELECTOR = one_of(Listed("lanmu.dictionary.selection:SELECTORS"))
MODEL = one_of(Listed("lanmu.train.models:MODELS"))
MODEL_NAMES = several_of(MODEL.choices, not_in_all=["bert"])  # It needs an extra.
