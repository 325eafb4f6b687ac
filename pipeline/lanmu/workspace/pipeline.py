"""The stages in a work folder. Each is done when it is first needed, and only if it is out of date."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from scipy import sparse

from lanmu.base.digests import checksum, stamp
from lanmu.base.files import discard, read_if_there, read_json, write_json
from lanmu.base.matrices import Matrix, find_keys, renumber_columns
from lanmu.base.messages import LanmuError, Note
from lanmu.base.settings import SHIPPED_STOP_LIST, Settings, Use, options_for
from lanmu.base.workers import Workers
from lanmu.corpus.readers import CorpusFiles
from lanmu.dictionary.counts import TrainingCounts, count_words
from lanmu.dictionary.stage import Dictionary, check_usable
from lanmu.dictionary.stopwords import parse_stop_words, read_stop_lists, suggested_lines
from lanmu.evaluate.stage import Cut, Extracted, extract_features
from lanmu.models.bert_features import with_encoder
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.stage import check_split, segment_corpus
from lanmu.segment.store import DocumentSet, TagStore
from lanmu.tagger.documents import Preparation
from lanmu.tagger.user_words import read_lines
from lanmu.tools.corrections.correcting import Corrected, correct_corpus
from lanmu.tools.words import WordStatus, word_statuses
from lanmu.train.dictionary_learner import WordFeatures
from lanmu.train.learner import Purpose, TrainingData
from lanmu.train.model import Features, Model
from lanmu.train.models import MODELS, any_uses_dictionary, learner_for
from lanmu.train.stage import train_model
from lanmu.train.storage import load_model, write_model
from lanmu.workspace.cache import Cache
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.results import DictionaryResult, OnEvent, SegmentResult, TrainResult

DICTIONARY_FILE, MODELS_FOLDER = "dict.txt", "models"
MAX_EXPLAINED_WORDS = 8
STAGES = ("segment", "dictionary", "train", "evaluate")
# A result depends on these modules, and on all that they import.
TAGGING_CODE = ("segment.store", "tagger.kernels")
SEGMENT_CODE = (*TAGGING_CODE, "segment.stage")
INDEX_CODE = (*SEGMENT_CODE, "corpus.forms", "tools.corrections")
ACCURACY_CODE = (*INDEX_CODE, "train", "models", "evaluate", "tools.middles")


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
    READER = auto()  # It changes nothing, except that it removes a damaged cache file.


@dataclass(frozen=True)
class Index:
    """Stage 1 and the corrections, as the cache keeps them."""

    corpus: SegmentedCorpus
    corrected: Corrected | None
    shard_sizes: dict[str, int]
    other_files: str  # a stamp of the files that a list of files named

    def is_whole(self) -> bool:
        with suppress(FileNotFoundError):
            has_shards = self.shard_sizes == _sizes(self.shard_sizes)
            return has_shards and self.other_files == stamp(self.corpus.summary.other_files)
        return False


def _sizes(files: Iterable[str]) -> dict[str, int]:
    return {file: Path(file).stat().st_size for file in files}


@dataclass
class Pipeline:
    cache: Cache
    settings: Settings
    workers: Workers
    on_event: OnEvent
    role: Role
    known_stamp: str | None = None  # With this, the corpus's files are taken to be as they were.
    newly_tagged: int | None = None  # None unless stage 1 has been done again
    is_corpus_read: bool = False
    lists_read: dict[Path, bytes | None] = field(default_factory=dict)  # so that --watch misses no save
    _models: dict[str, Model] = field(default_factory=dict)
    _idle_words: dict[tuple[str, ...], IdleWords] = field(default_factory=dict)

    @property
    def work(self) -> WorkFolder:
        return self.cache.work

    def _may_save(self, *other_options: str) -> bool:
        """A result replaces the cache's only if it was made under the work folder's own options."""
        names = ("corpus", *options_for(Use.SEGMENT), *other_options)
        is_own = self.settings.only(*names) == self.work.remembered.settings.only(*names)
        return is_own and self.role is not Role.READER

    def key(self, code: tuple[str, ...], *inputs: object) -> str:
        """That of a result which this code makes from the training documents and these other inputs."""
        return self.cache.key((*SEGMENT_CODE, *code), self.corpus.training_digest, *inputs)

    # Stage 1

    @cached_property
    def _files(self) -> CorpusFiles:
        """lanmu's own files, such as the stop list, may lie inside the corpus."""
        settings, own_list = self.settings, self.work.default_stop_list(may_switch=self.role is Role.STAGE)
        lists = filter(None, [*settings.stopwords, *settings.corrections, settings.user_dict])
        return CorpusFiles.find(settings, [own_list.parent, *map(Path, lists)])

    @cached_property
    def files_stamp(self) -> str:
        """A sheet that is missing gets its message when it is read."""
        return stamp([*self._files.paths(), *filter(os.path.isfile, self.settings.corrections)])

    @cached_property
    def index(self) -> Index:
        settings = self.settings
        user_lines = read_lines(Path(settings.user_dict)) if settings.user_dict else []
        tagging = self.cache.key(TAGGING_CODE, settings.encoding, settings.traditional, user_lines)
        folder = self.work.cache / f"tagged-{tagging}"
        # The files are stamped before they are read, so that an edit during the run is seen next time.
        key = self.cache.key(
            INDEX_CODE, str(folder), settings.of_corpus(), self.known_stamp or self.files_stamp
        )
        make = partial(self._make_index, user_lines, folder)
        index = self.cache.get(
            "segment", "index", Index, key, make, may_save=self._may_save(), is_whole=Index.is_whole
        )
        self.is_corpus_read = True
        return index

    def _make_index(self, user_lines: list[str], folder: Path) -> Index:
        from lanmu.tools.corrections.reading import read_corrections  # A run after an edit does not wait.

        settings, may_tag = self.settings, self.role is not Role.READER
        store = TagStore(Preparation.of(user_lines, settings.simplifies), settings.encoding, folder, may_tag)
        if may_tag:
            folder.mkdir(parents=True, exist_ok=True)
        if "segment" not in self.cache.forced:
            store.load()
        known, sheets = len(store.shards), read_corrections(settings.corrections, self.workers.folder)
        corpus, corrected = segment_corpus(settings, self.workers, store, self._files), None
        if settings.corrections:
            corpus, corrected = correct_corpus(corpus, sheets, store, settings, self.workers)
        check_split(corpus, settings)
        self.newly_tagged = sum(map(len, store.shards[known:]))
        if self._may_save():
            for other in set(folder.parent.glob("tagged-*")) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
            for path in set(folder.iterdir()) - set(map(Path, store.used_files)):
                discard(path)
        return Index(corpus, corrected, _sizes(store.used_files), stamp(corpus.summary.other_files))

    @property
    def corpus(self) -> SegmentedCorpus:
        return self.index.corpus

    def segment(self) -> SegmentResult:
        corpus, corrected = self.corpus, self.index.corrected
        corrections, was_redone = corrected.counts if corrected else None, self.newly_tagged is not None
        result = SegmentResult(corpus.summary, corrections, was_redone, self.newly_tagged or 0, corpus)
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

    def _count(
        self, documents: DocumentSet, keeps: Callable[[str], bool], workers: Workers
    ) -> TrainingCounts:
        """`count_words` for the training documents."""
        key = self.key(("dictionary.stage",), self.settings.pos)
        make = partial(count_words, documents, keeps, workers)
        return self.cache.get(
            "dictionary", "counts", TrainingCounts, key, make, may_save=self._may_save("pos")
        )

    @cached_property
    def training_data(self) -> TrainingData:
        data = TrainingData.of(self.corpus, self.stop_words, self.settings)
        return replace(data, workers=self.workers, suggested_words=self.suggested_words, count=self._count)

    @property
    def dictionary(self) -> Dictionary:
        return self.training_data.dictionary

    def update_dictionary(self, why: list[str]) -> DictionaryResult:
        dictionary, options = self.dictionary, self.settings.only(*options_for(Use.WORDS))
        if any_uses_dictionary(self.settings.models):
            check_usable(dictionary)
        key, idle = self.key(("dictionary.stage",), sorted(self.stop_words), options), IdleWords([], 0)
        if is_due := self.cache.is_due("dictionary", DICTIONARY_FILE, key):
            self.work.outputs.write({DICTIONARY_FILE: dictionary.text().encode()}, key)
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

    def data_for_folds(self) -> TrainingData:
        """`suggest` saw the held documents of every fold, so its words would flatter a cross-validation."""
        if self.suggested_words:
            self.on_event(Note("suggested_left_out", count=len(self.suggested_words)))
        return replace(self.training_data, stop_words=self.stop_words - self.suggested_words)

    def with_test_documents(self, data: TrainingData, purpose: Purpose) -> TrainingData:
        """Nothing that is made from this is evaluated."""
        corpus, texts = self.corpus, self.corpus.whole_texts.for_keeping()
        return replace(
            data,
            documents=corpus.whole,
            texts=texts,
            categories=corpus.categories,
            purpose=purpose,
            count=count_words,
        )

    def update_models(self, final: bool = False) -> TrainResult:
        keys = {name: self.model_key(name, final) for name in self.settings.models}
        due = [name for name, key in keys.items() if self.cache.is_due("train", model_file(name, final), key)]
        data = self.with_test_documents(self.training_data, Purpose.FINAL) if final else self.training_data
        for name in due:
            file = model_file(name, final)
            self.work.outputs.check(file)  # before the work, and not only after it
            self._models[file] = train_model(name, data)
            with self.work.outputs.writing(file, keys[name]) as output:
                write_model(self._models[file], output)
        files = {name: self.work.path / model_file(name, final) for name in keys}
        result = TrainResult(files, due, len(data.documents), final)
        self.on_event(result)
        return result

    def model_key(self, name: str, final: bool) -> str:
        learner, lists = learner_for(name), (sorted(self.stop_words), sorted(self.suggested_words))
        code = ("train.stage", "train.storage", MODELS[name].partition(":")[0])
        own = learner.inputs(self.settings, self.workers), self.settings.rename
        return self.key(code, lists, own, final and self.corpus.test_digest)

    def model(self, name: str) -> Model:
        """A model that `update_models` has brought up to date."""
        file = model_file(name)
        return self._models.get(file) or with_encoder(
            load_model(self.work.path / file), self.workers, self.settings.encoder
        )

    # Stage 4

    def extract(
        self, documents: DocumentSet, features: Features, workers: Workers, cut: Cut | None = None
    ) -> Extracted:
        """`extract_features` for the test documents. Their counts over the whole vocabulary are cached.

        Counting them again would add 5 to 7% to a run after an edit, on 14,000 articles.
        """
        if not isinstance(features, WordFeatures):
            return extract_features(documents, features, workers, cut)
        keys = self.dictionary.vocabulary.keys
        test = self.corpus.test_digest, checksum(documents.fingerprints.tobytes())
        positions, counts = self.cache.get(
            "evaluate",
            "middle-counts" if cut else "test-counts",
            tuple[np.ndarray, Matrix],
            self.key(("train.stage", "tools.middles"), features.pos, test),
            lambda: _stacked(extract_features(documents, WordFeatures([], keys, features.pos), workers, cut)),
        )
        return [(positions, renumber_columns(counts, find_keys(features.keys, keys), len(features.keys)))]


def _stacked(parts: Extracted) -> tuple[np.ndarray, Matrix]:
    positions, counts = zip(*parts, strict=True)
    return np.concatenate(positions), sparse.vstack(counts)
