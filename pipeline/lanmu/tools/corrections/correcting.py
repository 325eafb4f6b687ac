"""Applying --corrections to the documents of a corpus. The corpus's own files never change."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from lanmu.corpus.categories import Renames
from lanmu.corpus.sheet_format import (
    CONFIRM_WORDS,
    DROP_WORDS,
    KEEP_WORDS,
    NEW_CATEGORY,
    check_distinct_in_sheets,
    plain_word,
    sheet_spelling,
)
from lanmu.tools.corrections.reading import Correction

DROPPED, KEPT = "\0drop", "\0keep"  # in place of a category
_Names = dict[str, str]  # categories by their `sheet_spelling`


@dataclass(frozen=True)
class Candidates:
    """What a correction can name a document by. Each has an entry for every document."""

    ids: np.ndarray
    fingerprints: np.ndarray
    label_hashes: np.ndarray  # of the labels as the corpus has them
    categories: np.ndarray  # their names, after --rename


@dataclass
class Outcome:
    """What the corrections come to. The last three fields hold the places of rows that are not applied."""

    decided: dict[int, str] = field(default_factory=dict)  # a category or DROPPED, by the document's position
    # The category of a new text, by the correction's position
    added: dict[int, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)


def settle(
    corrections: list[Correction], fingerprints: dict[int, int], documents: Candidates, renames: Renames
) -> Outcome:
    """`fingerprints` are those of the corrections' own texts, by the correction's position."""
    outcome, finder = Outcome(), _Finder(documents)
    categories = _known_categories(corrections, documents, renames)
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
                    (number, documents.categories[position] if category == KEPT else category)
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


def _known_categories(corrections: list[Correction], documents: Candidates, renames: Renames) -> _Names:
    """A slip of the keyboard must not start a category, so a new one is typed as `new: 军事`."""
    declared = [match[1] for one in corrections if (match := NEW_CATEGORY.fullmatch(one.answer))]
    names = [*map(renames.update, declared), *dict.fromkeys(documents.categories.tolist())]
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
    def __init__(self, documents: Candidates) -> None:
        self.documents = documents
        self.by_text, self.by_id = defaultdict[int, list[int]](list), defaultdict[str, list[int]](list)
        for position, (name, fingerprint) in enumerate(
            zip(documents.ids.tolist(), documents.fingerprints.tolist(), strict=True)
        ):
            self.by_text[fingerprint].append(position)
            self.by_id[name].append(position)

    def find(self, correction: Correction, fingerprint: int | None, category: str | None) -> list[int]:
        """The positions of the documents that it is about. Copies of a text under one label go together."""
        if correction.key:
            copies, documents = self.by_text.get(correction.key.fingerprint, []), self.documents
            same_label = [copy for copy in copies if documents.label_hashes[copy] == correction.key.label]
            # The user may have made the same correction in the corpus itself since.
            return same_label or [copy for copy in copies if documents.categories[copy] == category]
        if correction.id:
            positions = self.by_id.get(correction.id, [])
            return positions if len(set(self.documents.fingerprints[positions].tolist())) == 1 else []
        return self.by_text.get(fingerprint, []) if fingerprint else []
