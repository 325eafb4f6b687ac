"""Choosing a corpus's documents as they are read, and then indexing them."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.errors import LanmuError
from lanmu.base.matrices import find_keys
from lanmu.base.messages import Note, list_names
from lanmu.base.settings import Settings
from lanmu.base.strings import running_total
from lanmu.corpus.document import Content
from lanmu.corpus.request import ReadingLog, Source
from lanmu.corpus.split import Split, hold_out
from lanmu.segment.index import CategorySize, CorpusSummary, IndexArrays
from lanmu.segment.labels import NOT_CHOSEN, Categories, Spellings
from lanmu.segment.problems import Problem, find_copies, flaw_problems, usable_documents
from lanmu.segment.reprints import Texts, find_groups, groups_for_splitting, without_templates
from lanmu.segment.store import DocumentFacts, DocumentSet, Shard, content_key
from lanmu.tagger.documents import check_mostly_words


class CorpusIndexer:
    """Go through `new_contents`, tag and store them, and then call `build`."""

    def __init__(self, settings: Settings, source: Source, log: ReadingLog) -> None:
        self.settings, self.source, self.log = settings, source, log
        self.split, self.spellings = Split(settings, source.has_test_part), Spellings(settings)
        self.seen = self.outside = self.new = 0
        self.unlabelled_ids: list[str] = []
        # For each chosen document:
        self.ids: list[str] = []
        self.content_keys, self.spelling_numbers, self.is_test = array("Q"), array("q"), array("b")

    def new_contents(self, known_keys: set[int]) -> Iterator[Content]:
        """Read the documents that the options choose, and yield those that are not stored yet."""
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
            self.is_test.append(is_test)
            if key not in known_keys:
                known_keys.add(key)
                self.new += 1
                yield content

    def expected_new(self) -> int | None:
        """How many documents may need tagging in all, if that can be known."""
        total = self.source.document_count
        return None if total is None else self.new + total - self.seen

    def build(self, shards: list[Shard], folder: Path) -> tuple[CorpusSummary, IndexArrays, list[Shard]]:
        """The summary, the index, and those of the shards in `folder` that it numbers."""
        self._check_some_chosen()
        stored = DocumentFacts.join([shard.facts for shard in shards])
        order = np.argsort(stored.content_keys)
        positions = order[find_keys(stored.content_keys[order], np.array(self.content_keys, np.uint64))]
        ids, flaws = np.array(self.ids, object), stored.flaws[positions]
        is_usable = self._usable(ids, stored[positions])
        problems = flaw_problems(ids, flaws) | {"unlabelled": Problem.of(self.unlabelled_ids)}

        ids, positions = ids[is_usable], positions[is_usable]
        facts = stored[positions]
        shard_starts = running_total([len(shard) for shard in shards])
        owners = np.searchsorted(shard_starts, positions, "right") - 1
        used, shard_numbers = np.unique(owners, return_inverse=True)
        rows, paths = positions - shard_starts[owners], [folder / shards[number].name for number in used]

        is_test = np.array(self.is_test, bool)[is_usable]
        categories = self.spellings.categories(np.array(self.spelling_numbers)[is_usable], is_test)
        labels, fingerprints = categories.labels, facts.fingerprints
        texts = Texts.of(
            DocumentSet(paths, shard_numbers, rows, labels, fingerprints, facts.lengths, fingerprints)
        )
        reprints = find_groups(texts)
        groups = without_templates(reprints, fingerprints, labels)
        if self.split.at_random:
            is_test = hold_out(groups, labels, self.split.share, self.settings.seed)
        self._check_split(categories, is_test)

        copies = find_copies(fingerprints, reprints, labels, is_test)
        problems["empty"] = Problem.of(ids[copies.is_empty])
        problems["repeated"] = Problem.of(ids[copies.is_repeat])
        problems["reprints"] = Problem.of(ids[copies.is_reprint])
        problems["labelled_two_ways"] = Problem.of(ids[copies.is_labelled_two_ways])
        problems["also_in_training"] = Problem.of(ids[copies.is_also_in_training])

        # The folds' groups come from the training documents alone, so no test document can change a model.
        groups = groups.copy()
        groups[~is_test] = groups_for_splitting(texts[~is_test], labels[~is_test])
        arrays = IndexArrays(
            content_keys=facts.content_keys,
            shard_numbers=shard_numbers,
            rows=rows,
            labels=labels,
            fingerprints=fingerprints,
            lengths=facts.lengths,
            groups=groups,
            is_test=is_test,
            is_also_in_training=copies.is_also_in_training,
            packed_ids=archive.from_strings([name.replace("\0", "") for name in ids]),
        )
        return (
            self._summary(categories, is_test, facts, problems),
            arrays,
            [shards[number] for number in used],
        )

    def _check_some_chosen(self) -> None:
        self.spellings.check_asked_exist()
        if self.outside and not self.ids:
            self.split.check(np.zeros(0, bool))
        if not self.ids:
            raise LanmuError(
                f"{self.settings.corpus_path}: it has no documents with a category. Check that this "
                "is the corpus."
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
                f"{self.settings.corpus_path}: the training documents are all of one category. "
                "Change the split."
            )
        if set(tested).isdisjoint(trained):
            trained_names, tested_names = (
                [categories.names[label] for label in side] for side in (trained, tested)
            )
            raise no_shared_category(
                self.settings.test or str(self.settings.corpus_path), trained_names, tested_names
            )

    def _summary(
        self, categories: Categories, is_test: np.ndarray, facts: DocumentFacts, problems: dict[str, Problem]
    ) -> CorpusSummary:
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
            problems=problems,
            outside=self.outside,
            pretagged=int(facts.is_pretagged.sum()),
            web_pages=int(facts.is_web_page.sum()),
            converted=int(facts.is_converted.sum()),
        )


def no_shared_category(where: str, trained: list[str], tested: list[str]) -> LanmuError:
    return LanmuError(
        f"{where}: none of the test categories ({list_names(tested)}) is among the trained ones "
        f"({list_names(trained)}). Give the categories the same names on both sides."
    )
