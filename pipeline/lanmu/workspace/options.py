"""The remembered options: their help, and how their values are read. Commands and Python share these."""

import codecs
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from lanmu.base.messages import LanmuError, later, tr
from lanmu.base.settings import HUB_NAME, PRIORS, REPEATED_OPTIONS, UNSET, Changes
from lanmu.dictionary.selection import SELECTORS
from lanmu.train.models import MODELS, NEEDING_EXTRAS

FilePath = str | os.PathLike[str]
Names = str | Iterable[str]


class Options(TypedDict, total=False):
    """The command line's options as keyword arguments. None puts one back to its default."""

    test: FilePath | None
    train_ids: str | None
    test_ids: str | None
    test_size: float | None
    seed: int | None
    categories: Names | None
    rename: Mapping[str, str] | Names | None
    corrections: FilePath | Iterable[FilePath] | None
    encoding: str | None
    user_dict: FilePath | None
    traditional: str | None
    text_column: str | int | None
    label_column: str | int | None
    separator: str | None
    sheet: str | int | None
    documents: str | None
    category_from: str | None
    class_ids: str | int | None
    pos: Names | None
    min_count: int | None
    stopwords: FilePath | Iterable[FilePath] | None
    select: str | None
    max_words: int | None
    models: Names | None
    alpha: float | None
    prior: str | None
    encoder: FilePath | None


@dataclass(frozen=True)
class ValueType:
    metavar: str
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
    return ValueType(
        "|".join(choices),
        lambda text: _checked(text.lower(), choices),
        later("one of {choices}"),
        choices,
    )


def several_of(choices: Collection[str], not_in_all: Collection[str] = ()) -> ValueType:
    def convert(text: str) -> tuple[str, ...]:
        names = split_list(text.lower())
        every = [name for name in choices if name not in not_in_all]
        return tuple(
            dict.fromkeys(
                own for name in names for own in (every if name == "all" else [_checked(name, choices)])
            )
        )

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
    return str(path.resolve()) if path.is_dir() or not re.fullmatch(HUB_NAME, text, re.ASCII) else text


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


@dataclass(frozen=True)
class Option:
    type: ValueType
    help: str


OPTIONS = {
    "test": Option(PATH, later("Test on the corpus at PATH, and train on CORPUS.")),
    "train_ids": Option(RANGE, later("Train on the files with these numbers, as in 1000-1999.")),
    "test_ids": Option(RANGE, later("Test on the files with these numbers, as in 10-140.")),
    "test_size": Option(
        number("SHARE", float, lambda share: 0 < share < 1, later("a share between 0 and 1, such as 0.2")),
        later("Test on this share of each category. [default: the corpus's own parts, or 0.2]"),
    ),
    "seed": Option(
        number("N", int, lambda n: n >= 0, later("a whole number")),
        later("Shuffle the split and the folds with this seed. [default: 42]"),
    ),
    "categories": Option(ValueType("A,B", split_list), later("Use only these categories.")),
    "rename": Option(
        ValueType("OLD=NEW", _renames, later("one new name for each category, as in 科技=IT,股票=财经")),
        later("Rename categories, as in 科技=IT,股票=财经. Those that get one name are merged."),
    ),
    "corrections": Option(
        PATH, later("Apply this filled-in sheet from audit or predict. Repeat the option for several sheets.")
    ),
    "encoding": Option(
        ValueType("NAME", _encoding, later("an encoding, such as utf-8, gb18030, big5 or cp1252")),
        later("Read the text in this encoding. [default: UTF-8, GBK or UTF-16]"),
    ),
    "user_dict": Option(PATH, later("Keep the words in this file whole. It is in jieba's format.")),
    "traditional": Option(
        one_of(["convert", "keep"]), later("Convert Traditional Chinese to Simplified. [default: convert]")
    ),
    "text_column": Option(
        NAME, later("Read a table's text from this column, by name or number. A,B joins two.")
    ),
    "label_column": Option(NAME, later("Read a table's categories from this column, by name or number.")),
    "separator": Option(
        ValueType("TEXT", _separator, later("a separator, such as tab, ; or _!_")),
        later("Divide a table's fields at this text."),
    ),
    "sheet": Option(
        NAME, later("Read this sheet of a workbook, by name or number, or `all` visible sheets.")
    ),
    "documents": Option(
        one_of(["files", "lines"]), later("Say whether each text file or each line is a document.")
    ),
    "category_from": Option(
        one_of(["name", "column", "outer", "inner"]),
        later(
            "Take categories from the names of files or sheets, from a column, or from the outer or inner "
            "folders."
        ),
    ),
    "class_ids": Option(
        one_of(["0", "1", "ignore"]),
        later("Say whether the names in class.txt are numbered from 0 or from 1, or ignore that file."),
    ),
    "pos": Option(
        ValueType("TAGS", _tag_patterns, later('tag patterns such as "n*,vn"')),
        later('Keep these tags, as in "n*,vn", eng or all. [default: n*, nouns]'),
    ),
    "min_count": Option(
        COUNT, later("Keep words that occur this often in the training documents. [default: 3]")
    ),
    "stopwords": Option(
        PATH,
        later("Use this stop list. Repeat the option for several lists. [default: stopwords/stopword.txt]"),
    ),
    "select": Option(
        one_of(SELECTORS), later("Rank the words with this selector, and keep --max-words of them.")
    ),
    "max_words": Option(COUNT, later("Keep this many of the words that --select ranks highest.")),
    "models": Option(
        several_of(MODELS, NEEDING_EXTRAS),
        later("Train these models, from {models}. [default: nb,nb-idf]"),
    ),
    "alpha": Option(
        number("A", float, lambda a: 0 <= a <= 1e6, later("a number from 0 to 1000000")),
        later("Smooth naive Bayes by adding this to every word's count. [default: 1]"),
    ),
    "prior": Option(one_of(PRIORS), later("Choose the categories' prior. [default: their shares]")),
    "encoder": Option(
        ValueType(
            "NAME|DIR", lambda text: text and _encoder(text), later("a name on Hugging Face, or a folder")
        ),
        later(
            "Give bert this pretrained encoder: a name on Hugging Face, or a folder. [default: "
            "{default_encoder}]"
        ),
    ),
}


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


def parse_options(options: Mapping[str, Any], corpus: FilePath | None = None) -> Changes:
    changes = {"corpus": parse_value("corpus", corpus, PATH)} if corpus is not None else {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise LanmuError(
                "{name}: no such option. Choose from {options}.", name=name, options=", ".join(OPTIONS)
            )
        if name in REPEATED_OPTIONS and value is not None:
            changes[name] = _parse_repeated(name, value)
        else:
            changes[name] = parse_value(name, value, OPTIONS[name].type)
    return changes


def _parse_repeated(name: str, value: object) -> tuple[str, ...]:
    """An option that the command line may give several times."""
    if isinstance(value, Mapping):
        value = [f"{old}={new}" for old, new in value.items()]
    given = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    values: list[str] = []
    for parsed in filter(None, (parse_value(name, one, OPTIONS[name].type) for one in given)):
        values += parsed if isinstance(parsed, tuple) else [parsed]
    return tuple(dict.fromkeys(values))
