"""The options that shape a result, which a work folder remembers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path

from lanmu.base.messages import LanmuError
from lanmu.base.paths import short_path
from lanmu.base.source import PACKAGE

SHIPPED_STOP_LIST = PACKAGE / "data" / "stopword.txt"
NOUNS = ("n*",)  # jieba's tags for nouns all start with n.
PRIORS = ("shares", "uniform")
UNSET = "none"
HUB_NAME = r"(\w[\w.-]*/)?\w[\w.-]*"  # of an encoder on Hugging Face
DEFAULT_ENCODER = "google-bert/bert-base-chinese"

READING_OPTIONS = (
    *("encoding", "separator", "text_column", "label_column", "sheet"),
    *("documents", "category_from", "class_ids"),
)
SPLIT_OPTIONS = ("test", "train_ids", "test_ids", "test_size", "seed")
LABEL_OPTIONS = ("categories", "rename", "corrections")
SEGMENT_OPTIONS = ("corpus", "user_dict", "traditional", *LABEL_OPTIONS, *READING_OPTIONS, *SPLIT_OPTIONS)
TEST_OPTIONS = ("categories", "rename", "test_ids", "encoder", *READING_OPTIONS)  # of `lanmu test`
PREDICT_OPTIONS = ("encoding", "text_column", "separator", "sheet", "encoder")
DICTIONARY_OPTIONS = ("pos", "min_count", "select", "max_words")
MODEL_OPTIONS = (*DICTIONARY_OPTIONS, "alpha", "prior", "encoder")
PATH_OPTIONS = ("corpus", "test", "user_dict", "corrections", "stopwords")
REPEATED_OPTIONS = ("rename", "corrections", "stopwords")

# Options by name, each with its new value. None puts one back to its default.
Changes = Mapping[str, object]


@dataclass(frozen=True)
class Settings:
    """Each field is the command-line option of the same name. Paths are absolute."""

    corpus: str | None = None  # None is the bundled sample.
    test: str | None = None
    train_ids: str | None = None
    test_ids: str | None = None
    test_size: float | None = None
    seed: int = 42
    categories: tuple[str, ...] = ()
    rename: tuple[str, ...] = ()  # pairs such as 科技=IT
    corrections: tuple[str, ...] = ()
    encoding: str | None = None
    user_dict: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    separator: str | None = None
    sheet: str | None = None
    documents: str | None = None
    category_from: str | None = None
    class_ids: str | None = None
    traditional: str = "convert"
    pos: tuple[str, ...] = NOUNS
    min_count: int = 3
    stopwords: tuple[str, ...] = ()  # Empty means the work folder's default list.
    select: str | None = None
    max_words: int | None = None
    models: tuple[str, ...] = ("nb", "nb-idf")
    alpha: float = 1.0
    prior: str = "shares"
    encoder: str = DEFAULT_ENCODER  # a name on Hugging Face, or a folder

    @property
    def corpus_path(self) -> Path:
        return Path(self.corpus) if self.corpus else sample_corpus()

    def only(self, *names: str) -> Changes:
        return {name: getattr(self, name) for name in names}

    def changed(self) -> Changes:
        """The options that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(Settings, name)}

    def updated(self, given: Changes) -> "Settings":
        """These settings with the given options in place of their own."""
        changes = dict.fromkeys(_displaced_by(given)) | dict(given)
        values = {name: getattr(Settings, name) if new is None else new for name, new in changes.items()}
        settings = replace(self, **values)  # type: ignore[arg-type]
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
        for field in fields(self)[1:]:
            if getattr(self, field.name) != getattr(start, field.name) or field.name in always:
                words += _spelled_out(field.name, getattr(shown, field.name))
        return words


def _is_folder(encoder: str) -> bool:
    return encoder.startswith(".") or Path(encoder).is_absolute()


def _folder_path(path: str) -> str:
    """Without its ./, a relative path would pass for a name on Hugging Face."""
    return path if _is_folder(path) else f"./{path}"


def _displaced_by(given: Changes) -> tuple[str, ...]:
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
    option = option_name(name)
    if value is None or value == ():
        return [option, UNSET]
    if not isinstance(value, tuple):
        return [option, str(value).replace("\t", "\\t")]
    if name in REPEATED_OPTIONS:
        return [word for one in value for word in (option, one)]
    return [option, ",".join(value)]


def sample_corpus() -> Path:
    """A wheel carries the sample inside the package, and a checkout has it in corpus/."""
    packaged = PACKAGE / "data" / "sample"
    return packaged if packaged.is_dir() else PACKAGE.parents[1] / "corpus" / "sample"
