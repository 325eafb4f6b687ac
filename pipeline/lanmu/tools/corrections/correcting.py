"""Applying --corrections to the documents of a corpus. The corpus's own files never change."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from lanmu.base.messages import LanmuError, Note
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.corpus.categories import Renames, category_key
from lanmu.corpus.document import Content
from lanmu.corpus.sheet_format import (
    CONFIRM_WORDS,
    DROP_WORDS,
    KEEP_WORDS,
    NEW_CATEGORY,
    DocumentKey,
    check_distinct_in_sheets,
    label_hash,
    plain_word,
    sheet_spelling,
)
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.labels import Labelled
from lanmu.segment.problems import Problem
from lanmu.segment.reprints import are_among
from lanmu.segment.sketches import Texts
from lanmu.segment.stage import index_documents, with_reprints_grouped
from lanmu.segment.store import DocumentSet, TagStore

DROPPED, KEPT = "\0drop", "\0keep"  # in place of a category
_Names = dict[str, str]  # categories by their `sheet_spelling`


@dataclass(frozen=True)
class Correction:
    """A row that the user filled in. It names its document in one of three ways, or else is unreadable."""

    place: str  # the file and row, for messages
    answer: str  # a category or a word such as (drop), as it was typed
    shown: str = ""  # the category that a row from `predict` showed
    key: DocumentKey | None = None
    id: str | None = None
    text: str | None = None  # of a row from `predict`


@dataclass(frozen=True)
class Sheets:
    corrections: list[Correction]
    notes: list[Note]


@dataclass(frozen=True)
class CorrectionCounts:
    """How many documents --corrections touched in each way."""

    relabelled: int
    dropped: int
    confirmed: int  # whose labels were kept
    added: int
    test_changes: int  # test documents that were relabelled or dropped


@dataclass(frozen=True)
class Corrected:
    """What the corrections did to a corpus."""

    counts: CorrectionCounts
    problems: dict[str, Problem]
    is_checked: np.ndarray  # for each document now, whether its label comes from a correction
    original_test: DocumentSet | None = None  # the test documents as they were, if any of them changed


@dataclass
class _Outcome:
    """What the corrections come to. The last three fields hold the places of rows that are not applied."""

    decided: dict[int, str] = field(default_factory=dict)  # a category or DROPPED, by the document's position
    # The category of a new text, by the correction's position
    added: dict[int, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)


def correct_corpus(
    corpus: SegmentedCorpus, sheets: Sheets, store: TagStore, settings: Settings, workers: Workers
) -> tuple[SegmentedCorpus, Corrected]:
    """This follows stage 1, so corrections never change which documents are tested."""
    contents = (Content(one.place, one.text) for one in sheets.corrections if one.text is not None)
    texts = store.tag(contents, workers)
    labelled, corrected = correct_labels(
        corpus.labelled(), sheets.corrections, texts, Renames(settings.rename)
    )
    found = corpus.summary
    summary = replace(found, notes=sheets.notes + found.notes, problems=found.problems | corrected.problems)
    result = index_documents(with_reprints_grouped(labelled), summary, corpus.preparation, settings)
    if corrected.counts.test_changes:
        corrected = replace(corrected, original_test=_original_test(corpus, result.categories))
    return result, corrected


def correct_labels(
    before: Labelled, corrections: list[Correction], texts: DocumentSet, renames: Renames
) -> tuple[Labelled, Corrected]:
    """`texts` are those of the corrections that have their own, as the rows of a sheet from `predict` do."""
    numbers = [number for number, one in enumerate(corrections) if one.text is not None]
    outcome = _settle(
        corrections, dict(zip(numbers, texts.fingerprints.tolist(), strict=True)), before, renames
    )

    categories, is_checked = before.categories.copy(), np.zeros(len(before.ids), bool)
    for position, category in outcome.decided.items():
        categories[position], is_checked[position] = category, True
    is_changed = categories != before.categories
    is_dropped = np.array([category == DROPPED for category in categories], bool)
    if is_dropped.all():
        raise LanmuError("--corrections drops every document. Keep some of them.")

    added = Labelled(
        texts[np.searchsorted(numbers, list(outcome.added))],
        ids=np.array([corrections[number].place for number in outcome.added], object),
        categories=np.array(list(outcome.added.values()), object),
        label_hashes=np.array(list(map(label_hash, outcome.added.values())), np.uint32),
        is_test=np.zeros(len(outcome.added), bool),
    )
    is_leak = are_among(Texts.of(added.documents), Texts.of(before.documents)[before.is_test])
    counts = CorrectionCounts(
        relabelled=int((is_changed & ~is_dropped).sum()),
        dropped=int(is_dropped.sum()),
        confirmed=int((is_checked & ~is_changed).sum()),
        added=int((~is_leak).sum()),
        test_changes=int((is_changed & before.is_test).sum()),
    )
    problems = {
        "unmatched_corrections": Problem.of(outcome.unmatched),
        "unknown_corrections": Problem.of(outcome.unknown),
        "conflicting_corrections": Problem.of(outcome.conflicting),
        "corrections_like_tests": Problem.of(added.ids[is_leak]),
    }
    after = Labelled.join([replace(before, categories=categories)[~is_dropped], added[~is_leak]])
    return after, Corrected(counts, problems, np.r_[is_checked[~is_dropped], np.ones(counts.added, bool)])


def _original_test(original: SegmentedCorpus, categories: list[str]) -> DocumentSet:
    """Its labels are numbers among the new `categories`, or past the last for one that is gone."""
    labels = {category_key(name): label for label, name in enumerate(categories)}
    renumbered = np.array([labels.get(category_key(name), len(labels)) for name in original.categories])
    return replace(original.test, labels=renumbered[original.test.labels])


def _settle(
    corrections: list[Correction], fingerprints: dict[int, int], labelled: Labelled, renames: Renames
) -> _Outcome:
    """`fingerprints` are those of the corrections' own texts, by the correction's position."""
    outcome, finder = _Outcome(), _Finder(labelled)
    categories = _known_categories(corrections, labelled, renames)
    about_documents, about_texts = defaultdict(list), defaultdict(list)
    for number, correction in enumerate(corrections):
        category, fingerprint = _category_meant(correction, categories, renames), fingerprints.get(number)
        positions = finder.find(correction, fingerprint, category)
        if not positions and not fingerprint:
            outcome.unmatched.append(correction.place)
        elif category is None:
            outcome.unknown.append(f"{correction.place} {correction.answer[:20]}")
        elif positions:
            for position in positions:
                about_documents[position].append(
                    (number, labelled.categories[position] if category == KEPT else category)
                )
        else:
            about_texts[fingerprint].append((number, category))

    def is_agreed(votes: list[tuple[int, str]]) -> bool:
        if len({category for _, category in votes}) > 1:
            outcome.conflicting += [corrections[number].place for number, _ in votes]
            return False
        return True

    outcome.decided = {
        position: votes[0][1] for position, votes in about_documents.items() if is_agreed(votes)
    }
    outcome.added = dict(
        votes[0] for votes in about_texts.values() if is_agreed(votes) and votes[0][1] != DROPPED
    )
    outcome.conflicting = list(dict.fromkeys(outcome.conflicting))
    return outcome


def _known_categories(corrections: list[Correction], labelled: Labelled, renames: Renames) -> _Names:
    """A slip of the keyboard must not start a category, so a new one is typed as `new: 军事`."""
    declared = [match[1] for one in corrections if (match := NEW_CATEGORY.fullmatch(one.answer))]
    names = [*map(renames.update, declared), *dict.fromkeys(labelled.categories.tolist())]
    check_distinct_in_sheets(names)
    return {sheet_spelling(name): name for name in names}


def _category_meant(correction: Correction, categories: _Names, renames: Renames) -> str | None:
    def known(name: str) -> str | None:
        return categories.get(sheet_spelling(renames.update(name)))

    if category := known(correction.answer):
        return category
    if match := NEW_CATEGORY.fullmatch(correction.answer):
        return known(match[1])
    word = plain_word(correction.answer)
    if word in DROP_WORDS:
        return DROPPED
    if correction.text is not None:
        return known(correction.shown) if word in KEEP_WORDS | CONFIRM_WORDS else None
    return KEPT if word in KEEP_WORDS else None


class _Finder:
    def __init__(self, labelled: Labelled) -> None:
        self.labelled = labelled
        self.by_text, self.by_id = defaultdict[int, list[int]](list), defaultdict[str, list[int]](list)
        for position, (name, fingerprint) in enumerate(
            zip(labelled.ids.tolist(), labelled.documents.fingerprints.tolist(), strict=True)
        ):
            self.by_text[fingerprint].append(position)
            self.by_id[name].append(position)

    def find(self, correction: Correction, fingerprint: int | None, category: str | None) -> list[int]:
        """The positions of the documents that it is about. Copies of a text under one label go together."""
        if correction.key:
            copies, labelled = self.by_text.get(correction.key.fingerprint, []), self.labelled
            same_label = [copy for copy in copies if labelled.label_hashes[copy] == correction.key.label]
            # The user may have made the same correction in the corpus itself since.
            return same_label or [copy for copy in copies if labelled.categories[copy] == category]
        if correction.id:
            positions = self.by_id.get(correction.id, [])
            return (
                positions if len(set(self.labelled.documents.fingerprints[positions].tolist())) == 1 else []
            )
        return self.by_text.get(fingerprint, []) if fingerprint else []
