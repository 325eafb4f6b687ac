"""Choosing a corpus's documents as they are read, and then indexing them."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.matrices import Columns
from lanmu.base.messages import LanmuError, Note, list_names
from lanmu.base.settings import Settings
from lanmu.corpus.document import Content
from lanmu.corpus.request import ReadingLog, Source
from lanmu.corpus.sheet_format import label_hash
from lanmu.corpus.split import Split, hold_out
from lanmu.segment.index import CategorySize, CorpusSummary, CorrectionCounts, IndexArrays, OriginalTest
from lanmu.segment.labels import NOT_CHOSEN, Categories, Spellings
from lanmu.segment.problems import Problem, copy_problems, find_copies, flaw_problems, usable_documents
from lanmu.segment.reprints import are_among, find_groups, groups_for_splitting, without_templates
from lanmu.segment.sketches import Texts
from lanmu.segment.store import DocumentFacts, Shard, Store, content_key
from lanmu.tagger.documents import check_mostly_words
from lanmu.tools.corrections.correcting import DROPPED, Candidates, Outcome, settle
from lanmu.tools.corrections.reading import Correction

_DROPPED_NUMBER = -1


@dataclass(frozen=True)
class _Entries(Columns):
    """The documents on their way into the index."""

    ids: np.ndarray
    positions: np.ndarray  # in the `Store`
    spellings: np.ndarray  # their labels' numbers in `Spellings`
    label_hashes: np.ndarray
    is_test: np.ndarray
    is_checked: np.ndarray


class CorpusIndexer:
    """Go through `new_contents`, tag and store them, and then call `build`."""

    def __init__(
        self, settings: Settings, source: Source, corrections: list[Correction], log: ReadingLog
    ) -> None:
        self.settings, self.source, self.corrections, self.log = settings, source, corrections, log
        self.split, self.spellings = Split(settings, source.has_test_part), Spellings(settings)
        self.seen = self.outside = self.new = 0
        self.unlabelled_ids: list[str] = []
        self.problems: dict[str, Problem] = {}
        self.correction_counts: CorrectionCounts | None = None
        # For each chosen document:
        self.ids: list[str] = []
        self.content_keys, self.spelling_numbers, self.is_test = array("Q"), array("q"), array("b")
        self.label_hashes = array("I")
        # The keys of the corrections' own texts, by the correction's position
        self.correction_keys: dict[int, int] = {}

    def new_contents(self, known_keys: set[int]) -> Iterator[Content]:
        """Read the documents that the options choose, and yield those that are not stored yet."""
        for key, content in self._contents():
            if key not in known_keys:
                known_keys.add(key)
                self.new += 1
                yield content

    def _contents(self) -> Iterator[tuple[int, Content]]:
        for number, correction in enumerate(self.corrections):
            if correction.text is not None:
                key = self.correction_keys[number] = content_key(correction.text)
                yield key, Content(correction.place, correction.text)
        for document in self.source.documents:
            self.seen += 1
            if not document.category:
                self.unlabelled_ids.append(document.id)
                continue
            spelling, is_test = self.spellings.number_of(document.category), self.split.is_test(document)
            if spelling == NOT_CHOSEN or is_test is None:
                self.outside += 1
                continue
            content = document.content()
            key = content_key(content.body)
            self.ids.append(document.id)
            self.content_keys.append(key)
            self.spelling_numbers.append(spelling)
            self.label_hashes.append(label_hash(document.category))
            self.is_test.append(is_test)
            yield key, content

    def expected_new(self) -> int | None:
        """How many documents may need tagging in all, if that can be known."""
        total = self.source.document_count
        return None if total is None else self.new + total - self.seen

    def build(
        self, shards: list[Shard], folder: Path
    ) -> tuple[CorpusSummary, IndexArrays, OriginalTest, list[Shard]]:
        """The summary, the index, and those of the shards in `folder` that it numbers."""
        self._check_some_chosen()
        store = Store.of(shards, folder, [*self.content_keys, *self.correction_keys.values()])
        entries = self._readable_entries(store)
        texts = Texts.of(store.documents(entries.positions))
        reprints = find_groups(texts)
        # The split comes before the corrections, so that they never change which documents are tested.
        entries = self._divided(entries, reprints, texts.fingerprints)
        changed_test, corrected_spellings = entries[:0], entries.spellings[:0]
        if self.settings.corrections:
            entries, changed_test, corrected_spellings = self._corrected(entries, store, texts)
            texts = Texts.of(store.documents(entries.positions))
            reprints = find_groups(texts)

        categories = self.spellings.categories(entries.spellings, entries.is_test)
        self._check_split(categories, entries.is_test)
        arrays = self._arrays(entries, store, texts, reprints, categories.labels)
        before = store.documents(changed_test.positions)
        original_test = OriginalTest(
            before.shard_numbers,
            before.rows,
            before.lengths,
            self.spellings.labels_among(categories, changed_test.spellings),
            self.spellings.labels_among(categories, corrected_spellings),
        )
        summary = self._summary(categories, entries.is_test, store.facts[entries.positions])
        return summary, arrays, original_test, store.shards

    def _readable_entries(self, store: Store) -> _Entries:
        entries = _Entries(
            ids=np.array(self.ids, object),
            positions=store.find(self.content_keys),
            spellings=np.array(self.spelling_numbers),
            label_hashes=np.array(self.label_hashes, np.uint32),
            is_test=np.array(self.is_test, bool),
            is_checked=np.zeros(len(self.ids), bool),
        )
        facts = store.facts[entries.positions]
        self.problems |= flaw_problems(entries.ids, facts.flaws) | {
            "unlabelled": Problem.of(self.unlabelled_ids)
        }
        return entries[self._usable(entries.ids, facts)]

    def _divided(self, entries: _Entries, reprints: np.ndarray, fingerprints: np.ndarray) -> _Entries:
        if not self.split.at_random:
            return entries
        labels = self.spellings.categories(entries.spellings, entries.is_test).labels
        groups = without_templates(reprints, fingerprints, labels)
        return replace(entries, is_test=hold_out(groups, labels, self.split.share, self.settings.seed))

    def _corrected(
        self, entries: _Entries, store: Store, texts: Texts
    ) -> tuple[_Entries, _Entries, np.ndarray]:
        """The corrected entries, the test entries that changed as they were, and their new spellings."""
        categories = self.spellings.categories(entries.spellings, entries.is_test)
        names = np.array(categories.names, object)[categories.labels]
        positions = dict(
            zip(self.correction_keys, store.find(list(self.correction_keys.values())).tolist(), strict=True)
        )
        outcome = settle(
            self.corrections,
            {number: int(store.facts.fingerprints[position]) for number, position in positions.items()},
            Candidates(entries.ids, texts.fingerprints, entries.label_hashes, names),
            self.spellings.renames,
        )
        spellings, is_checked = entries.spellings.copy(), entries.is_checked.copy()
        for position, name in outcome.decided.items():
            is_checked[position] = True
            if name != names[position]:
                spellings[position] = (
                    _DROPPED_NUMBER if name == DROPPED else self.spellings.number_of_name(name)
                )
        is_changed, is_dropped = spellings != entries.spellings, spellings == _DROPPED_NUMBER

        added = self._added_entries(outcome, positions)
        is_leak = are_among(Texts.of(store.documents(added.positions)), texts[entries.is_test])
        self.problems |= {
            "unmatched_corrections": Problem.of(outcome.unmatched),
            "unknown_corrections": Problem.of(outcome.unknown),
            "conflicting_corrections": Problem.of(outcome.conflicting),
            "corrections_like_tests": Problem.of(added.ids[is_leak]),
        }
        is_changed_test = is_changed & entries.is_test
        self.correction_counts = CorrectionCounts(
            relabelled=int((is_changed & ~is_dropped).sum()),
            dropped=int(is_dropped.sum()),
            confirmed=int((is_checked & ~is_changed).sum()),
            added=int((~is_leak).sum()),
            test_changes=int(is_changed_test.sum()),
        )
        kept = replace(entries, spellings=spellings, is_checked=is_checked)[~is_dropped]
        if not len(kept.ids):
            raise LanmuError("--corrections drops every document. Keep some of them.")
        return _Entries.join([kept, added[~is_leak]]), entries[is_changed_test], spellings[is_changed_test]

    def _added_entries(self, outcome: Outcome, positions: dict[int, int]) -> _Entries:
        """The confirmed rows of sheets from `predict`, as training documents."""
        names = outcome.added.values()
        return _Entries(
            ids=np.array([self.corrections[number].place for number in outcome.added], object),
            positions=np.array([positions[number] for number in outcome.added], np.int64),
            spellings=np.array([self.spellings.number_of_name(name) for name in names], np.int64),
            label_hashes=np.array([label_hash(name) for name in names], np.uint32),
            is_test=np.zeros(len(names), bool),
            is_checked=np.ones(len(names), bool),
        )

    def _arrays(
        self, entries: _Entries, store: Store, texts: Texts, reprints: np.ndarray, labels: np.ndarray
    ) -> IndexArrays:
        documents, is_test = store.documents(entries.positions), entries.is_test
        copies = find_copies(texts.fingerprints, reprints, labels, is_test)
        self.problems |= copy_problems(entries.ids, copies)
        # The folds' groups come from the training documents alone, so no test document can change a model.
        groups, training = reprints.copy(), Texts.of(documents[~is_test])
        groups[~is_test] = groups_for_splitting(training, labels[~is_test])
        return IndexArrays(
            content_keys=store.facts.content_keys[entries.positions],
            shard_numbers=documents.shard_numbers,
            rows=documents.rows,
            labels=labels,
            fingerprints=documents.fingerprints,
            lengths=documents.lengths,
            groups=groups,
            is_test=is_test,
            is_also_in_training=copies.is_also_in_training,
            label_hashes=entries.label_hashes,
            is_checked=entries.is_checked,
            training_sketches=training.for_keeping().sketches,
            packed_ids=archive.from_strings([name.replace("\0", "") for name in entries.ids]),
        )

    def _check_some_chosen(self) -> None:
        self.spellings.check_asked_exist()
        if self.outside and not self.ids:
            self.split.check(np.zeros(0, bool))
        if not self.ids:
            raise LanmuError(
                "{corpus}: it has no documents with a category. Check that this is the corpus.",
                corpus=self.settings.corpus_path,
            )

    def _usable(self, ids: np.ndarray, facts: DocumentFacts) -> np.ndarray:
        """Which documents could be read.

        It is an error if most of the corpus or of its test part could not.
        """
        is_test = np.array(self.is_test, bool)
        check_mostly_words(str(self.settings.corpus_path), facts.flaws[~is_test])
        check_mostly_words(self.settings.test or str(self.settings.corpus_path), facts.flaws[is_test])
        return usable_documents(str(self.settings.corpus_path), ids, facts.flaws)

    def _check_split(self, categories: Categories, is_test: np.ndarray) -> None:
        self.split.check(is_test)
        trained, tested = (np.unique(categories.labels[side]).tolist() for side in (~is_test, is_test))
        if len(trained) < 2:
            raise LanmuError(
                "{corpus}: the training documents are all of one category. Change the split.",
                corpus=self.settings.corpus_path,
            )
        if set(tested).isdisjoint(trained):
            trained_names, tested_names = (
                [categories.names[label] for label in side] for side in (trained, tested)
            )
            raise no_shared_category(
                self.settings.test or str(self.settings.corpus_path), trained_names, tested_names
            )

    def _summary(self, categories: Categories, is_test: np.ndarray, facts: DocumentFacts) -> CorpusSummary:
        train_sizes, test_sizes = (
            np.bincount(categories.labels[side], minlength=len(categories.names)).tolist()
            for side in (~is_test, is_test)
        )
        return CorpusSummary(
            forms=self.source.forms,
            split=self.split.kind,
            categories=dict(zip(categories.names, map(CategorySize, train_sizes, test_sizes), strict=True)),
            notes=self.log.notes
            + [Note.listing("one_category", spellings) for spellings in categories.merged],
            tables=self.log.tables,
            problems=self.problems,
            outside=self.outside,
            pretagged=int(facts.is_pretagged.sum()),
            web_pages=int(facts.is_web_page.sum()),
            converted=int(facts.is_converted.sum()),
            corrections=self.correction_counts,
        )


def no_shared_category(where: str, trained: list[str], tested: list[str]) -> LanmuError:
    return LanmuError(
        "{where}: none of the test categories ({tested}) is among the trained ones ({trained}). Give the "
        "categories the same names on both sides.",
        where=where,
        tested=list_names(tested),
        trained=list_names(trained),
    )
