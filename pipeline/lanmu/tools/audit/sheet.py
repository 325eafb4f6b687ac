"""The sheet of `audit --output`: a row for each document that someone should look at."""

from collections.abc import Iterator

import numpy as np

from lanmu.base.messages import tr
from lanmu.corpus.categories import display_name
from lanmu.corpus.sheet_format import DocumentKey, correction_choices, label_hash
from lanmu.segment.index import SegmentedCorpus
from lanmu.tools.audit.audit import Findings
from lanmu.tools.sheets.writing import NewSheet, Row

TEXT_LENGTH = 3000
MAX_OTHER_ROWS = 2000
COLUMNS = {
    "id": 22,
    "problem": 20,
    "category": 12,
    "suggested": 12,
    "confidence": 11,
    "correction": 14,
    "words": 36,
    "text": 100,
    "key": 10,
}


def audit_sheet(findings: Findings, corpus: SegmentedCorpus) -> NewSheet:
    choices = correction_choices(corpus.categories)
    return NewSheet(
        "audit",
        [list(COLUMNS), *_rows(findings, corpus)],
        widths=dict(enumerate(COLUMNS.values())),
        choices={list(COLUMNS).index("correction"): choices},
    )


def _problems(findings: Findings, corpus: SegmentedCorpus) -> dict[int, str]:
    """By the document's position.

    A correction covers all copies of a text under one label, so one is listed.
    """
    documents = corpus.documents
    others = [
        (position, tr("reprint group {number}", number=number))
        for number, group in enumerate(findings.disputed_groups, 1)
        for position in group
    ]
    others += [
        (position, tr("very short") if documents.lengths[position] else tr("empty"))
        for position in findings.empty_or_short
    ]
    others = [(position, problem) for position, problem in others if not findings.is_checked[position]]
    doubtful = [(position, tr("doubtful label")) for position in findings.labels]
    listed: dict[tuple[int, int], tuple[int, list[str]]] = {}
    for position, problem in doubtful + others[:MAX_OTHER_ROWS]:
        text = documents.fingerprints[position], corpus.label_hashes[position]
        listed.setdefault(text, (int(position), []))[1].append(problem)
    return {position: ", ".join(dict.fromkeys(problems)) for position, problems in listed.values()}


def _rows(findings: Findings, corpus: SegmentedCorpus) -> Iterator[Row]:
    problems, documents = _problems(findings, corpus), corpus.documents
    doubts = dict(zip(findings.labels.tolist(), findings.audit.labels, strict=True))
    texts = documents[np.array(list(problems), np.intp)].texts(TEXT_LENGTH)
    for (position, problem), text in zip(problems.items(), texts, strict=True):
        category, doubt = display_name(corpus.categories[documents.labels[position]]), doubts.get(position)
        key = DocumentKey(
            int(documents.fingerprints[position]), int(corpus.label_hashes[position]), label_hash(category)
        )
        suggested, confidence, words = (
            (display_name(doubt.suggested), doubt.confidence, doubt.words) if doubt else ("", None, [])
        )
        yield [
            corpus.ids[position],
            problem,
            category,
            suggested,
            confidence,
            "",
            " ".join(words),
            " ".join(text.split()),
            str(key),
        ]
