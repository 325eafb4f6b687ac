"""The options that shape a result, which a work folder remembers."""

import os
import re
import shlex
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from lanmu.base.errors import LanmuError

FORMAT = 1
DATA = Path(__file__).parents[1] / "data"
SHIPPED_STOP_LIST = DATA / "stopword.txt"
# From the most accurate to the least, as cross-validation on news ranks them.
MODELS = ("svm", "cnb", "nb-idf", "nb", "direct", "nb-set", "nb-df", "direct-set", "sum-idf", "sum")
SELECTORS = ("df", "ig", "chi2", "mi")
PRIORS = ("shares", "uniform")
SPLIT_OPTIONS = ("test", "train_ids", "test_ids", "test_size")
CORPUS_OPTIONS = (
    *("corpus", *SPLIT_OPTIONS, "seed", "categories", "encoding", "user_dict"),
    *("text_column", "label_column", "separator"),
)
_PATH_OPTIONS = ("corpus", "test", "user_dict", "stopwords")


@dataclass(frozen=True)
class Settings:
    corpus: str | None = None  # None is the bundled sample.
    test: str | None = None
    train_ids: str | None = None
    test_ids: str | None = None
    test_size: float | None = None
    seed: int = 42
    categories: tuple[str, ...] = ()
    encoding: str | None = None
    user_dict: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    separator: str | None = None
    pos: tuple[str, ...] = ("n*",)
    min_count: int = 3
    stopwords: tuple[str, ...] = ()  # Empty is stopwords/stopword.txt.
    select: str | None = None
    max_words: int | None = None
    models: tuple[str, ...] = ("nb", "nb-idf")
    alpha: float = 1.0
    prior: str = "shares"

    @property
    def corpus_path(self) -> Path:
        return Path(self.corpus) if self.corpus else sample_corpus()

    def only(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def updated(self, given: dict[str, Any]) -> "Settings":
        """With the given options in place of the remembered ones. None unsets one."""
        defaults = asdict(Settings())
        changes = {name: defaults[name] if value is None else value for name, value in given.items()}
        # A new way to split replaces the old way.
        if changes.get("test_size"):
            changes = dict.fromkeys(("test", "train_ids", "test_ids")) | changes
        elif changes.get("test"):
            changes = dict.fromkeys(("test_size", "train_ids", "test_ids")) | changes
        elif changes.get("train_ids") or changes.get("test_ids"):
            changes = {"test_size": None} | changes
        if given.get("select", "") is None or given.get("max_words", "") is None:
            changes = dict.fromkeys(("select", "max_words")) | changes
        settings = replace(self, **changes)
        settings.check()
        return settings

    def check(self) -> None:
        if self.test_size and (self.test or self.train_ids or self.test_ids):
            raise LanmuError(
                "--test-size is another way to split than --test and the id ranges. Give only one."
            )
        if bool(self.select) != bool(self.max_words):
            raise LanmuError("--select and --max-words go together, as in --select chi2 --max-words 5000.")

    def options(self, *, in_full: bool = False) -> list[str]:
        """The arguments of `lanmu run` that give these settings. `in_full` spells out the main defaults."""
        always = ("pos", "min_count", "models") if in_full else ()
        words = [short_path(self.corpus)] if self.corpus else []
        for field in fields(self)[1:]:
            value, option = getattr(self, field.name), "--" + field.name.replace("_", "-")
            if value == field.default and field.name not in always:
                continue
            if field.name in _PATH_OPTIONS:
                paths = value if isinstance(value, tuple) else [value]
                words += [word for path in paths for word in (option, short_path(path))]
            else:
                text = ",".join(value) if isinstance(value, tuple) else str(value)
                words += [option, text.replace("\t", "\\t")]
        return words

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Settings":
        values = {field.name: stored.get(field.name, field.default) for field in fields(cls)}
        return cls().updated({name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})


def split_list(text: str) -> tuple[str, ...]:
    """split_list("a, b，a") == ("a", "b")"""
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,，]", text)))))


def tag_patterns(text: str) -> tuple[str, ...]:
    # cmd.exe hands single quotes on.
    return split_list(text.lower().strip("'").replace(" ", ","))


def sample_corpus() -> Path:
    """A wheel carries the sample inside the package; a checkout has it in corpus/."""
    packaged = DATA / "sample"
    return packaged if packaged.is_dir() else DATA.parents[2] / "corpus" / "sample"


def short_path(path: str | Path) -> str:
    """Relative to the current folder, where it lies below it."""
    path, here = Path(path), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def command_line(words: list[str]) -> str:
    """The words, quoted for this system's shell."""
    if os.name == "nt":
        return " ".join(
            word if re.fullmatch(r"[\w.:\\/-]+", word) else '"{}"'.format(word.replace('"', '""'))
            for word in words
        )
    return " ".join(word if re.fullmatch(r"[\w.,:/+-]+", word) else shlex.quote(word) for word in words)
