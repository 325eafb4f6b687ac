"""The options that shape a result, which a work folder remembers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Flag, auto
from pathlib import Path
from typing import Any

from lanmu.base.messages import LanmuError
from lanmu.base.paths import short_path
from lanmu.base.source import PACKAGE
from lanmu.base.values import (
    ALPHA,
    COUNT,
    ENCODER,
    ENCODING,
    LIST,
    MODEL_NAMES,
    NAME,
    PATH,
    RANGE,
    RENAMES,
    SEED,
    SELECTOR,
    SEPARATOR,
    TAGS,
    TEST_SIZE,
    UNSET,
    FilePath,
    ValueType,
    one_of,
    parse_value,
)

SHIPPED_STOP_LIST = PACKAGE / "data" / "stopword.txt"
NOUNS = ("n*",)  # jieba's tags for nouns all start with n.
DEFAULT_ENCODER = "google-bert/bert-base-chinese"

Options = Mapping[str, Any]  # Values by their options' names. None puts one back to its default.


class Use(Flag):
    """What an option affects, and where else it is accepted."""

    SEGMENT = auto()  # stage 1
    READERS = auto()  # the readers, in stage 1
    DICTIONARY = auto()  # stage 2
    TRAIN = auto()  # stage 3
    MODEL = auto()  # some models, but not all
    TEST = auto()  # `lanmu test` takes it too.
    PREDICT = auto()  # `lanmu predict` takes it too.
    LABELS = SEGMENT | TEST
    READING = SEGMENT | READERS | TEST
    NEW_TEXT = READING | PREDICT
    WORDS = DICTIONARY | MODEL
    FORMULA = TRAIN | MODEL


@dataclass(frozen=True)
class Option:
    type: ValueType
    use: Use
    help: str
    is_repeated: bool  # whether the command line may give it several times


def declare(default: Any, type: ValueType, use: Use, help: str, *, is_repeated: bool = False) -> Any:
    return field(default=default, metadata={"option": Option(type, use, help, is_repeated)})


@dataclass(frozen=True)
class Settings:
    """Each field declares the option of the same name, for the commands and for Python.

    Paths are absolute. The help is translated where it is shown.
    """

    corpus: str | None = None  # None is the bundled sample.
    test: str | None = declare(None, PATH, Use.SEGMENT, "Test on the corpus at PATH, and train on CORPUS.")
    train_ids: str | None = declare(
        None, RANGE, Use.SEGMENT, "Train on the files with these numbers, as in 1000-1999."
    )
    test_ids: str | None = declare(
        None, RANGE, Use.LABELS, "Test on the files with these numbers, as in 10-140."
    )
    test_size: float | None = declare(
        None,
        TEST_SIZE,
        Use.SEGMENT,
        "Test on this share of each category. [default: the corpus's own parts, or 0.2]",
    )
    seed: int = declare(
        42, SEED, Use.SEGMENT, "Shuffle the split and the folds with this seed. [default: 42]"
    )
    categories: tuple[str, ...] = declare((), LIST, Use.LABELS, "Use only these categories.")
    rename: tuple[str, ...] = declare(
        (),
        RENAMES,
        Use.LABELS,
        "Rename categories, as in 科技=IT,股票=财经. Those that get one name are merged.",
        is_repeated=True,
    )
    corrections: tuple[str, ...] = declare(
        (),
        PATH,
        Use.SEGMENT,
        "Apply this filled-in sheet from audit or predict. Repeat the option for several sheets.",
        is_repeated=True,
    )
    encoding: str | None = declare(
        None, ENCODING, Use.NEW_TEXT, "Read the text in this encoding. [default: UTF-8, GBK or UTF-16]"
    )
    user_dict: str | None = declare(
        None, PATH, Use.SEGMENT, "Keep the words in this file whole. It is in jieba's format."
    )
    text_column: str | None = declare(
        None, NAME, Use.NEW_TEXT, "Read a table's text from this column, by name or number. A,B joins two."
    )
    label_column: str | None = declare(
        None, NAME, Use.READING, "Read a table's categories from this column, by name or number."
    )
    separator: str | None = declare(None, SEPARATOR, Use.NEW_TEXT, "Divide a table's fields at this text.")
    sheet: str | None = declare(
        None, NAME, Use.NEW_TEXT, "Read this sheet of a workbook, by name or number, or `all` visible sheets."
    )
    documents: str | None = declare(
        None,
        one_of(["files", "lines"]),
        Use.READING,
        "Say whether each text file or each line is a document.",
    )
    category_from: str | None = declare(
        None,
        one_of(["name", "column", "outer", "inner"]),
        Use.READING,
        "Take categories from the names of files or sheets, from a column, or from the outer or inner "
        "folders.",
    )
    class_ids: str | None = declare(
        None,
        one_of(["0", "1", "ignore"]),
        Use.READING,
        "Say whether the names in class.txt are numbered from 0 or from 1, or ignore that file.",
    )
    traditional: str = declare(
        "convert",
        one_of(["convert", "keep"]),
        Use.SEGMENT,
        "Convert Traditional Chinese to Simplified. [default: convert]",
    )
    pos: tuple[str, ...] = declare(
        NOUNS, TAGS, Use.WORDS, 'Keep these tags, as in "n*,vn", eng or all. [default: n*, nouns]'
    )
    min_count: int = declare(
        3, COUNT, Use.WORDS, "Keep words that occur this often in the training documents. [default: 3]"
    )
    stopwords: tuple[str, ...] = declare(
        (),
        PATH,
        Use.DICTIONARY,
        "Use this stop list. Repeat the option for several lists. [default: stopwords/stopword.txt]",
        is_repeated=True,
    )
    select: str | None = declare(
        None, SELECTOR, Use.WORDS, "Rank the words with this selector, and keep --max-words of them."
    )
    max_words: int | None = declare(
        None, COUNT, Use.WORDS, "Keep this many of the words that --select ranks highest."
    )
    models: tuple[str, ...] = declare(
        ("nb", "nb-idf"), MODEL_NAMES, Use.TRAIN, "Train these models, from {models}. [default: nb,nb-idf]"
    )
    alpha: float = declare(
        1.0, ALPHA, Use.FORMULA, "Smooth naive Bayes by adding this to every word's count. [default: 1]"
    )
    prior: str = declare(
        "shares",
        one_of(["shares", "uniform"]),
        Use.FORMULA,
        "Choose the categories' prior. [default: their shares]",
    )
    encoder: str = declare(
        DEFAULT_ENCODER,
        ENCODER,
        Use.FORMULA | Use.TEST | Use.PREDICT,
        "Give bert this pretrained encoder: a name on Hugging Face, or a folder. [default: "
        "{default_encoder}]",
    )

    @property
    def simplifies(self) -> bool:
        return self.traditional == "convert"

    @property
    def corpus_path(self) -> Path:
        return Path(self.corpus) if self.corpus else sample_corpus()

    def only(self, *names: str) -> Options:
        return {name: getattr(self, name) for name in names}

    def of_corpus(self) -> Options:
        """The corpus, and the options of stage 1."""
        return self.only("corpus", *options_for(Use.SEGMENT))

    def files(self) -> list[str]:
        """The files and folders that these settings name."""
        named = (self.corpus, self.test, self.user_dict, *self.corrections, *self.stopwords)
        return [path for path in named if path]

    def changed(self) -> Options:
        """The options that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(Settings, name)}

    def updated(self, given: Options) -> "Settings":
        """These settings with the given options in place of their own."""
        changes = dict.fromkeys(_displaced_by(given)) | dict(given)
        values = {name: getattr(Settings, name) if new is None else new for name, new in changes.items()}
        settings = replace(self, **values)
        settings.check()
        return settings

    def check(self) -> None:
        if self.test_size and (self.test or self.train_ids or self.test_ids):
            raise LanmuError(
                "--test-size cannot be combined with --test or the id ranges, because each splits "
                "the corpus. Give only one."
            )
        if bool(self.select) != bool(self.max_words):
            raise LanmuError("--select and --max-words go together, as in --select chi2 --max-words 5000.")

    def with_paths(self, change: Callable[[str], str]) -> "Settings":
        """These settings with `change` applied to each path."""
        return replace(
            self,
            corpus=self.corpus and change(self.corpus),
            test=self.test and change(self.test),
            user_dict=self.user_dict and change(self.user_dict),
            corrections=tuple(map(change, self.corrections)),
            stopwords=tuple(map(change, self.stopwords)),
            encoder=_folder_path(change(self.encoder)) if _is_folder(self.encoder) else self.encoder,
        )

    def arguments(
        self,
        *,
        since: "Settings | None" = None,
        always: tuple[str, ...] = (),
        show_path: Callable[[str], str] = short_path,
    ) -> list[str]:
        """The arguments of `lanmu run` that lead to these settings from the defaults, or from `since`."""
        start = since if since and since.corpus == self.corpus else Settings()
        shown = self.with_paths(show_path)
        words = [shown.corpus or UNSET] if self.corpus != (since or start).corpus else []
        for name in OPTIONS:
            if getattr(self, name) != getattr(start, name) or name in always:
                words += _spelled_out(name, getattr(shown, name))
        return words


OPTIONS: dict[str, Option] = {own.name: own.metadata["option"] for own in fields(Settings) if own.metadata}


def options_for(use: Use) -> tuple[str, ...]:
    return tuple(name for name, own in OPTIONS.items() if use in own.use)


def parse_options(options: Mapping[str, Any], corpus: FilePath | None = None) -> Options:
    changes = {"corpus": parse_value("corpus", corpus, PATH)} if corpus is not None else {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise LanmuError(
                "{name}: no such option. Choose from {options}.", name=name, options=", ".join(OPTIONS)
            )
        if OPTIONS[name].is_repeated and value is not None:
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


def _is_folder(encoder: str) -> bool:
    return encoder.startswith(".") or Path(encoder).is_absolute()


def _folder_path(path: str) -> str:
    """Without its ./, a relative path would pass for a name on Hugging Face."""
    return path if _is_folder(path) else f"./{path}"


def _displaced_by(given: Options) -> tuple[str, ...]:
    """The options that no longer apply. A new way to split replaces the old way."""
    displaced: tuple[str, ...] = ()
    if given.get("test_size"):
        displaced = ("test", "train_ids", "test_ids")
    elif given.get("test"):
        displaced = ("test_size", "train_ids", "test_ids")
    elif given.get("train_ids") or given.get("test_ids"):
        displaced = ("test_size",)
    if any(name in given and given[name] is None for name in ("select", "max_words")):
        displaced += ("select", "max_words")
    return displaced


def option_name(name: str) -> str:
    """option_name("min_count") == "--min-count" """
    return "--" + name.replace("_", "-")


def _spelled_out(name: str, value: object) -> list[str]:
    """_spelled_out("min_count", 5) == ["--min-count", "5"]"""
    if value is None or value == ():
        values = [UNSET]
    elif not isinstance(value, tuple):
        values = [str(value).replace("\t", "\\t")]
    else:
        values = list(value) if OPTIONS[name].is_repeated else [",".join(value)]
    return [word for one in values for word in (option_name(name), one)]


def sample_corpus() -> Path:
    """A wheel carries the sample inside the package, and a checkout has it in corpus/."""
    packaged = PACKAGE / "data" / "sample"
    return packaged if packaged.is_dir() else PACKAGE.parents[1] / "corpus" / "sample"
