"""The stages under one set of options.

Each is done when it is first needed, and only if it is out of date.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from lanmu.base.digests import checksum, digest
from lanmu.base.files import read_if_there, read_json, write_json
from lanmu.base.messages import LanmuError, Note
from lanmu.base.settings import SHIPPED_STOP_LIST, Settings, Use, options_for
from lanmu.base.source import source_digest
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import TrainingCounts, count_words, load_counts, save_counts
from lanmu.dictionary.stage import Dictionary, build_dictionary, check_usable
from lanmu.dictionary.stopwords import parse_stop_words, read_stop_lists, suggested_lines
from lanmu.evaluate.counted_test import CountedTest
from lanmu.models.encoder import Workbench
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.stage import Cache, segment_corpus
from lanmu.tools.words import WordStatus, word_statuses
from lanmu.train.learner import Purpose, TrainingData
from lanmu.train.model import Model
from lanmu.train.models import any_uses_dictionary, learner_for
from lanmu.train.stage import train_model
from lanmu.train.storage import load_model, write_model
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.results import DictionaryResult, OnEvent, SegmentResult, TrainResult

T = TypeVar("T")
DICTIONARY_FILE, MODELS_FOLDER = "dict.txt", "models"
MAX_EXPLAINED_WORDS = 8
# The folders that hold each stage's code. An edit there redoes that stage and those after it.
STAGE_CODE = {
    "segment": ("base", "corpus", "tagger", "segment"),
    "dictionary": ("dictionary",),
    "train": ("models", "train"),
    "evaluate": ("evaluate", "tools"),
}


def model_file(name: str, final: bool = False) -> str:
    return f"{MODELS_FOLDER}/{name}-final.lanmu" if final else f"{MODELS_FOLDER}/{name}.lanmu"


@dataclass(frozen=True)
class IdleWords:
    statuses: list[WordStatus]  # of the first
    count: int


class Role(Enum):
    """What a command may change."""

    STAGE = auto()  # It may train, and replace the models and reports.
    PREVIEW = auto()  # It may add to the caches.
    READER = auto()  # It changes nothing.


@dataclass
class Pipeline:
    work: WorkFolder
    settings: Settings
    workers: Workers
    on_event: OnEvent
    role: Role
    forced: Collection[str] = ()  # the stages to redo even if they are up to date
    # What a workspace that stays loaded hands from one run to the next, each with a digest of its inputs
    memory: dict[str, tuple[str, Any]] = field(default_factory=dict)
    _models: dict[str, Model] = field(default_factory=dict)
    _idle_words: dict[tuple[str, ...], IdleWords] = field(default_factory=dict)
    is_corpus_read: bool = False
    lists_read: dict[Path, bytes | None] = field(default_factory=dict)  # so that --watch misses no save

    @cached_property
    def code(self) -> dict[str, str]:
        """For each stage, a digest of its code and that of the stages before it."""
        digests, so_far = {}, ""
        for stage, folders in STAGE_CODE.items():
            digests[stage] = so_far = digest(so_far, source_digest(*folders))
        return digests

    def _is_remembered(self, *names: str) -> bool:
        """Whether these options are the work folder's own. Only then may a result replace its cache."""
        return self.settings.only(*names) == self.work.remembered.settings.only(*names)

    # Stage 1

    @cached_property
    def corpus(self) -> SegmentedCorpus:
        settings, work = self.settings, self.work
        cache = Cache(
            work.cache,
            self.code["segment"],
            reuses="segment" not in self.forced,
            saves_index=self.role is not Role.READER
            and self._is_remembered("corpus", *options_for(Use.SEGMENT)),
            may_tag=self.role is not Role.READER,
        )
        lists = [
            *settings.stopwords,
            *settings.corrections,
            *([settings.user_dict] if settings.user_dict else []),
        ]
        own_paths = [work.default_stop_list(may_switch=self.role is Role.STAGE).parent, *map(Path, lists)]
        corpus = segment_corpus(settings, cache, own_paths, self.workers, self.on_event)
        self.is_corpus_read = True
        return corpus

    def segment(self) -> SegmentResult:
        corpus = self.corpus
        result = SegmentResult(
            corpus.summary, corpus.newly_tagged is not None, corpus.newly_tagged or 0, corpus
        )
        self.on_event(result)
        return result

    # Stage 2

    @cached_property
    def stop_lists(self) -> list[Path]:
        if self.settings.stopwords:
            return [Path(path) for path in self.settings.stopwords]
        if self.role is Role.STAGE:
            return [self.work.adopt_stop_list()]
        path = self.work.default_stop_list(may_switch=False)
        if not path.exists() and self.work.remembered.stop_list:
            raise LanmuError(
                "{path}: the stop list is gone. Put it back, or `lanmu run` makes a new one.", path=path
            )
        return [path if path.exists() else SHIPPED_STOP_LIST]

    @cached_property
    def stop_lines(self) -> list[str]:
        user_dict = [Path(self.settings.user_dict)] if self.settings.user_dict else []
        self.lists_read = {path: read_if_there(path) for path in self.stop_lists + user_dict}
        return read_stop_lists(self.stop_lists)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return self.normal_words(self.stop_lines)

    @cached_property
    def suggested_words(self) -> frozenset[str]:
        """The stop words that are on the list only because `suggest` chose them."""
        own_lines = []
        for path in self.stop_lists:
            lines = read_stop_lists([path])
            suggested = set(suggested_lines(lines))
            own_lines += [line for number, line in enumerate(lines) if number not in suggested]
        return self.stop_words - self.normal_words(own_lines)

    def normal_words(self, lines: list[str]) -> frozenset[str]:
        """The words on these lines, as the dictionary would spell them."""
        return parse_stop_words(lines, simplify=self.settings.simplifies)

    def _kept(self, name: str, inputs: str, make: Callable[[], T]) -> T:
        if name not in self.memory or self.memory[name][0] != inputs:
            self.memory[name] = inputs, make()
        return self.memory[name][1]

    @cached_property
    def _count_inputs(self) -> str:
        return digest(self.code["dictionary"], self.corpus.training_digest, self.settings.pos)

    @cached_property
    def counts(self) -> TrainingCounts:
        return self._kept("counts", self._count_inputs, self._load_or_count)

    def _load_or_count(self) -> TrainingCounts:
        corpus, path = self.corpus, self.work.cache / "counts.zip"
        counts = None if "dictionary" in self.forced else load_counts(path, self._count_inputs)
        if counts is None:
            counts = count_words(
                corpus.train, len(corpus.trained_categories), self.settings.pos, self.workers
            )
            if self._is_remembered("pos", "corpus", *options_for(Use.SEGMENT)):
                save_counts(path, self._count_inputs, counts)
        return counts

    @cached_property
    def dictionary(self) -> Dictionary:
        return build_dictionary(self.counts, self.stop_words, self.settings)

    def inputs(self, stage: str, *options: str) -> str:
        """A digest of what a result of this stage is made from."""
        return digest(
            self.code[stage],
            self.corpus.training_digest,
            sorted(self.stop_words),
            self.settings.only(*options),
        )

    def update_dictionary(self, why: list[str]) -> DictionaryResult:
        dictionary, inputs = self.dictionary, self.inputs("dictionary", *options_for(Use.WORDS))
        if any_uses_dictionary(self.settings.models):
            check_usable(dictionary)
        is_due = "dictionary" in self.forced or not self.work.outputs.is_current(DICTIONARY_FILE, inputs)
        idle = IdleWords([], 0)
        if is_due:
            words, frequencies = dictionary.by_frequency()
            text = "".join([f"{word} {count}\n" for word, count in zip(words, frequencies, strict=True)])
            self.work.outputs.write({DICTIONARY_FILE: text.encode()}, inputs)
            idle = self.idle_words(self._take_new_stop_words())
        asked = [word for line in why for word in sorted(self.normal_words([line]))]
        result = DictionaryResult(
            size=len(dictionary),
            removed=dictionary.removed(),
            path=self.work.path / DICTIONARY_FILE,
            was_redone=is_due,
            idle_stop_words=idle.statuses,
            idle_count=idle.count,
            why=word_statuses(asked, dictionary, self.corpus, self.workers),
            _dictionary=dictionary,
        )
        self.on_event(result)
        return result

    def idle_words(self, stop_words: list[str]) -> IdleWords:
        """Those of these stop words that the other filters would remove anyway."""
        if (key := tuple(stop_words)) not in self._idle_words:
            # Chinese words are explained first.
            idle = sorted(
                self.dictionary.removed_anyway(stop_words),
                key=lambda word: (not word.isalpha(), word.isascii()),
            )
            self._idle_words[key] = IdleWords(
                word_statuses(idle[:MAX_EXPLAINED_WORDS], self.dictionary, self.corpus, self.workers),
                len(idle),
            )
        return self._idle_words[key]

    def _take_new_stop_words(self) -> list[str]:
        """The stop words that are new since dict.txt was last written."""
        seen_file = self.work.cache / "stop-words.json"
        seen = read_json(seen_file, list[str])
        write_json(seen_file, sorted(self.stop_words))
        before = self.normal_words(read_stop_lists([SHIPPED_STOP_LIST])) if seen is None else seen
        return sorted(self.stop_words.difference(before))

    # Stage 3

    @cached_property
    def workbench(self) -> Workbench:
        return Workbench(self.on_event, self.workers.jobs, self.work.cache / "vectors", self.settings.encoder)

    @cached_property
    def training_data(self) -> TrainingData:
        corpus = self.corpus
        return TrainingData(
            documents=corpus.train,
            texts=corpus.training_texts,
            categories=corpus.trained_categories,
            stop_words=self.stop_words,
            settings=self.settings,
            preparation=corpus.header.preparation,
            workers=self.workers,
            workbench=self.workbench,
            make_dictionary=lambda: self.dictionary,
            text_columns=corpus.header.text_columns,
            suggested_words=self.suggested_words,
        )

    def _stop_words_for_folds(self) -> frozenset[str]:
        """`suggest` saw the held documents of every fold, so its words would flatter a cross-validation."""
        if self.suggested_words:
            self.on_event(Note("suggested_left_out", count=len(self.suggested_words)))
        return self.stop_words - self.suggested_words

    def data_for_comparing(self) -> TrainingData:
        stop_words = self._stop_words_for_folds()
        dictionary = cache(lambda: build_dictionary(self.counts, stop_words, self.settings))
        return replace(self.training_data, stop_words=stop_words, make_dictionary=dictionary, shared={})

    def whole_corpus_data(self, purpose: Purpose) -> TrainingData:
        """The test documents as well as the training ones. Nothing that is made from this is evaluated."""
        documents, categories = self.corpus.whole, self.corpus.categories
        stop_words = self._stop_words_for_folds() if purpose is Purpose.AUDIT else self.stop_words

        @cache
        def make_dictionary() -> Dictionary:
            counts = count_words(documents, len(categories), self.settings.pos, self.workers)
            return build_dictionary(counts, stop_words, self.settings)

        return replace(
            self.training_data,
            documents=documents,
            texts=self.corpus.whole_texts.for_keeping(),
            categories=categories,
            stop_words=stop_words,
            make_dictionary=make_dictionary,
            purpose=purpose,
            shared={},
        )

    def update_models(self, names: Collection[str], final: bool = False) -> TrainResult:
        due = [name for name in names if "train" in self.forced or not self.is_model_current(name, final)]
        data = self.whole_corpus_data(Purpose.FINAL) if final else self.training_data
        for name in due:
            file, inputs = model_file(name, final), self.model_inputs(name, final)
            self.work.outputs.check(file)  # before the work, and not only after it
            self._models[file] = train_model(name, data)
            with self.work.outputs.writing(file, inputs) as output:
                write_model(self._models[file], output)
        files = {name: self.work.path / model_file(name, final) for name in names}
        result = TrainResult(files, due, len(data.documents), final)
        self.on_event(result)
        return result

    def model_inputs(self, name: str, final: bool) -> str:
        own = learner_for(name).inputs(self.settings, self.workbench)
        suggested = sorted(self.suggested_words)
        return digest(self.inputs("train", "rename"), own, suggested, final and self.corpus.test_digest)

    def is_model_current(self, name: str, final: bool = False) -> bool:
        return self.work.outputs.is_current(model_file(name, final), self.model_inputs(name, final))

    def model(self, name: str) -> Model:
        """A model that `update_models` has brought up to date."""
        return self._models.get(model_file(name)) or load_model(self.work.path / model_file(name)).attached(
            self.workbench
        )

    # Stage 4

    def counted_test(self) -> CountedTest:
        corpus, keys, path = self.corpus, self.counts.vocabulary.keys, self.work.cache / "test-counts.zip"
        inputs = digest(
            self.code["evaluate"],
            self._count_inputs,
            corpus.test_digest,
            checksum(corpus.test.fingerprints.tobytes()),
        )

        def load_or_count() -> CountedTest:
            counted = None if "evaluate" in self.forced else CountedTest.load(path, inputs, keys)
            if counted is None:
                counted = CountedTest.of(corpus.test, keys, self.settings.pos, self.workers)
                counted.save(path, inputs)
            return counted

        return self._kept("test", inputs, load_or_count)
