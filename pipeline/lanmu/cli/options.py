"""The options that several commands share, and how their text is read."""

import codecs
import math
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from lanmu.base.settings import MODELS, PRIORS, SELECTORS, split_list, tag_patterns
from lanmu.base.workers import Cluster, Workers

Decorator = Callable[[Any], Any]
UNSET = "none"


class Value(click.ParamType):
    """An option's value, read by `parse`. `none` is passed on as UNSET."""

    def __init__(self, name: str, parse: Callable[[str], Any], expected: str = "") -> None:
        self.name, self.parse, self.expected = name, parse, expected

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        if value.lower() == UNSET:
            return UNSET
        try:
            if (parsed := self.parse(value)) not in ("", ()):
                return parsed
        except (ValueError, LookupError):
            pass
        self.fail(f"{value!r} is not {self.expected or 'a value'}.", param, ctx)


def number(name: str, kind: type, allowed: Callable[[Any], bool], expected: str) -> Value:
    def parse(text: str) -> Any:
        value = kind(text)
        if not math.isfinite(value) or not allowed(value):
            raise ValueError(text)
        return value

    return Value(name, parse, expected)


def one_of(choices: Sequence[str]) -> Value:
    return Value(
        "|".join(choices), lambda text: choices[choices.index(text.lower())], f"one of {', '.join(choices)}"
    )


def several_of(choices: Sequence[str]) -> Value:
    def parse(text: str) -> tuple[str, ...]:
        names = split_list(text.lower())
        return tuple(choices) if names == ("all",) else tuple(choices[choices.index(name)] for name in names)

    return Value("A,B|all", parse, f"`all` or a list from {', '.join(choices)}")


def _encoding(name: str) -> str:
    b"\0\0\0\0".decode(name, "replace")  # Refuses codecs that are not for text, such as base64.
    return codecs.lookup(name).name


def _separator(text: str) -> str:
    if set(text) & set('"\r\n'):
        raise ValueError(text)
    return "\t" if text.lower() in ("\\t", "tab") else text


def _path(text: str) -> str:
    return text and str(Path(text).expanduser().resolve())


PATH, TEXT = Value("PATH", _path, "a path"), Value("NAME", str)
COUNT = number("N", int, lambda n: 0 < n < 10**15, "a whole number above 0")
ENCODING = Value("NAME", _encoding, "an encoding, such as utf-8, gb18030, big5 or cp1252")
SEPARATOR = Value("TEXT", _separator, "a separator, such as tab, ; or _!_")

CORPUS = {
    "--test": (PATH, "Test on this corpus, and train on the other."),
    "--train-ids": (Value("RANGE", str), "Train on the files with these numbers, as in 1000-1999."),
    "--test-ids": (Value("RANGE", str), "Test on the files with these numbers, as in 10-140."),
    "--test-size": (
        number("SHARE", float, lambda share: 0 < share < 1, "a share between 0 and 1, such as 0.2"),
        "Test on this share of each category. [default: the corpus's own parts, or 0.2]",
    ),
    "--seed": (
        number("N", int, lambda n: n >= 0, "a whole number"),
        "For the split and the folds. [default: 42]",
    ),
    "--categories": (Value("A,B", split_list), "Use only these categories."),
    "--encoding": (ENCODING, "Read the corpus in this encoding. [default: UTF-8, GBK or UTF-16]"),
    "--user-dict": (PATH, "Words for the tagger to keep whole, in jieba's format."),
    "--text-column": (TEXT, "A table's text, by name or number; A,B joins two."),
    "--label-column": (TEXT, "A table's category, by name or number."),
    "--separator": (SEPARATOR, "What divides a table's fields."),
}
WORDS = {
    "--pos": (
        Value("TAGS", tag_patterns),
        'Keep these tags, as in "n*,vn", eng or all. [default: n*, nouns]',
    ),
    "--min-count": (COUNT, "Keep words that occur this often in the training documents. [default: 3]"),
    "--stopwords": (PATH, "A stop list; repeat it for several. [default: stopwords/stopword.txt]"),
}
SELECTION = {
    "--select": (one_of(SELECTORS), "Rank the words with this selector, and keep --max-words of them."),
    "--max-words": (COUNT, "The dictionary's size under --select."),
}
ESTIMATES = {
    "--alpha": (
        number("A", float, lambda a: 0 <= a <= 1e6, "a number from 0 to 1000000"),
        "Smoothing. [default: 1]",
    ),
    "--prior": (one_of(PRIORS), "The categories' prior. [default: their shares]"),
}
MODEL_LIST = {"--models": (several_of(MODELS), f"From {', '.join(MODELS)}. [default: nb,nb-idf]")}
REMEMBERED = CORPUS | WORDS | SELECTION | MODEL_LIST | ESTIMATES


def _all(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def remembered(shown: dict[str, Any], accepted: dict[str, Any] = REMEMBERED) -> Decorator:
    """Every stage accepts every option, but its help lists only those that bear on it."""
    return _all(
        *(
            click.option(name, type=kind, help=text, hidden=name not in shown, multiple=name == "--stopwords")
            for name, (kind, text) in accepted.items()
        )
    )


corpus_argument = click.argument("corpus", type=PATH, required=False, metavar="[CORPUS]")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Threads. [default: every core]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
running = _all(
    click.option(
        "--work", metavar="DIR", help="The work folder, which remembers the options. [default: work]"
    ),
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    json_option,
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The settings among a command's options. None unsets one."""
    names = ["corpus", *(name[2:].replace("-", "_") for name in REMEMBERED)]
    values = {name: options[name] for name in names if options.get(name) not in (None, ())}
    if "stopwords" in values:
        values["stopwords"] = tuple(path for path in values["stopwords"] if path != UNSET)
    return {name: None if value == UNSET else value for name, value in values.items()}


def if_set(value: Any) -> Any:
    return None if value == UNSET else value


def workers_for(options: dict[str, Any]) -> closing[Workers]:
    address, jobs = options["scheduler"], options["jobs"]
    return closing(Cluster(address, jobs) if address else Workers(jobs))
