"""`lanmu audit`: what is wrong with a corpus. `doubts.py` judges its labels."""

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np

from lanmu.corpus.categories import category_key
from lanmu.evaluate.scores import confusion_matrix, mistake_matrix
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.reprints import find_groups
from lanmu.tools.audit.doubts import DoubtfulLabel, cross_examine, doubtful_labels
from lanmu.tools.passages import Passage, recurring_passages
from lanmu.train.learner import TrainingData

THIN = 20  # A category with fewer different texts is thin.
SHORT_LENGTH, SHORT_SHARE = 5, 0.02  # A text is very short below this length, or this share of the median.
MIN_CONFUSED_SHARE, MIN_CONFUSED = 0.25, 4
MIN_LIKENESS = 0.8
MAX_PAIRS = 50


@dataclass(frozen=True)
class ConfusedPair:
    category: str
    taken_for: str
    documents: int
    share: float  # of the first category's documents


@dataclass(frozen=True)
class Audit:
    """What `lanmu audit --json` prints."""

    documents: int
    model: str
    accuracy: float  # how often that model agrees with the labels, under cross-validation
    probably_wrong: int  # how many labels are, whether or not all of them are listed
    labels: list[DoubtfulLabel]  # the most doubtful first
    reprints: list[list[str]]  # groups of ids; those under different labels first, and then the largest
    disputed_reprints: int  # how many of those groups are under different labels
    boilerplate: list[Passage]
    similar_names: list[tuple[str, str]]  # the smaller category first
    confused: list[ConfusedPair]
    thin_categories: dict[str, int]  # their numbers of different texts
    empty: list[str]
    short: list[str]


@dataclass(frozen=True)
class Findings:
    """An audit, and the positions among the corpus's documents of those that someone should look at."""

    audit: Audit
    labels: np.ndarray
    disputed_groups: list[np.ndarray]
    empty_or_short: np.ndarray
    is_checked: np.ndarray  # for each document


def audit_corpus(
    corpus: SegmentedCorpus, is_checked: np.ndarray, data: TrainingData, model: str, top: int | None
) -> Findings:
    """`data` has all the corpus's documents. `is_checked` marks those whose labels the user has corrected."""
    documents, categories, ids = data.documents, corpus.categories, np.array(corpus.ids, object)
    verdicts = cross_examine(model, data)
    doubts = doubtful_labels(verdicts, corpus, is_checked, top, data.workers.local())
    groups = _reprint_groups(find_groups(corpus.whole_texts), documents.fingerprints, documents.labels)
    disputed = [group for group in groups if np.ptp(documents.labels[group])]
    _, first_members = np.unique(
        np.column_stack([documents.groups, documents.labels.astype(np.uint64)]), axis=0, return_index=True
    )
    sizes = np.bincount(documents.labels[first_members], minlength=len(categories)).tolist()
    is_short = documents.lengths < max(SHORT_LENGTH, SHORT_SHARE * float(np.median(documents.lengths)))
    audit = Audit(
        documents=len(documents),
        model=model,
        accuracy=float((verdicts.answers == documents.labels).mean()),
        probably_wrong=doubts.probably_wrong,
        labels=doubts.labels,
        reprints=[ids[group].tolist() for group in groups],
        disputed_reprints=len(disputed),
        boilerplate=recurring_passages(documents, categories, data.workers),
        similar_names=similar_names(dict(zip(categories, sizes, strict=True))),
        confused=confused_pairs(categories, documents.labels, verdicts.answers),
        thin_categories={name: size for name, size in zip(categories, sizes, strict=True) if size < THIN},
        empty=ids[documents.lengths == 0].tolist(),
        short=ids[is_short & (documents.lengths > 0)].tolist(),
    )
    return Findings(audit, doubts.positions, disputed, np.flatnonzero(is_short), is_checked)


def _reprint_groups(keys: np.ndarray, fingerprints: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    _, group_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    members = defaultdict(list)
    for position in np.flatnonzero((sizes[group_of] > 1) & (fingerprints != 0)).tolist():
        members[group_of[position]].append(position)
    return sorted(map(np.array, members.values()), key=lambda group: (not np.ptp(labels[group]), -len(group)))


def confused_pairs(categories: list[str], labels: np.ndarray, answers: np.ndarray) -> list[ConfusedPair]:
    """Each pair comes once, in its worse direction. The worst comes first."""
    matrix = confusion_matrix(labels, answers, len(categories))
    mistakes = mistake_matrix(matrix)
    shares = mistakes / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    cells = np.argwhere((shares >= MIN_CONFUSED_SHARE) & (mistakes >= MIN_CONFUSED)).tolist()
    pairs: dict[frozenset[int], ConfusedPair] = {}
    for true, taken in sorted(cells, key=lambda cell: -shares[cell[0], cell[1]]):
        pair = ConfusedPair(
            categories[true], categories[taken], int(mistakes[true, taken]), float(shares[true, taken])
        )
        pairs.setdefault(frozenset((true, taken)), pair)
    return list(pairs.values())[:MAX_PAIRS]


def similar_names(sizes: dict[str, int]) -> list[tuple[str, str]]:
    """Such as 体育新闻 and 体育, or sport and sports. The smaller category of each pair comes first."""
    names = sorted(sizes, key=lambda name: (sizes[name], -len(name)))
    stems = dict(zip(names, _without_common_ends([category_key(name) for name in names]), strict=True))
    return [
        (first, second)
        for first, second in combinations(names, 2)
        if _nearly_match(stems[first], stems[second])
    ][:MAX_PAIRS]


def _without_common_ends(keys: list[str]) -> list[str]:
    """If all names start or end alike, as news_car and news_edu do, that makes no two of them similar."""
    if len(keys) < 3:
        return keys
    start, end = _common_length(keys), _common_length([key[::-1] for key in keys])
    return [key[start : len(key) - end] for key in keys]


def _common_length(keys: list[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*keys, strict=False))))


def _nearly_match(first: str, second: str) -> bool:
    if len(set(first) & set(second)) < 2 or re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False  # Numbered categories are meant to differ.
    shorter, longer = sorted((first, second), key=len)
    # "it" is part of "politics" only by chance.
    is_part = shorter in re.split("[^a-z0-9]+", longer) if shorter.isascii() else shorter in longer
    return is_part or difflib.SequenceMatcher(None, first, second).ratio() >= MIN_LIKENESS
