"""`lanmu audit`: what is wrong with a corpus. `doubts.py` judges its labels."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import OnProgress
from lanmu.base.workers import Workers
from lanmu.evaluate.results import Passage
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.reprints import find_groups
from lanmu.tools.audit.category_pairs import ConfusedPair, confused_pairs, similar_names
from lanmu.tools.audit.doubts import DoubtfulLabel, cross_examine, doubtful_labels
from lanmu.tools.passages import recurring_passages
from lanmu.train.learner import TrainingData

THIN = 20  # A category with fewer different texts is thin.
SHORT_LENGTH, SHORT_SHARE = 5, 0.02  # A text is very short below this length, or this share of the median.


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


def audit_corpus(
    corpus: SegmentedCorpus, data: TrainingData, model: str, top: int | None, on_progress: OnProgress
) -> Findings:
    """`data` has all the corpus's documents."""
    documents, categories, ids = data.documents, corpus.categories, np.array(corpus.ids, object)
    verdicts = cross_examine(model, data, on_progress)
    doubts = doubtful_labels(verdicts, corpus, top, Workers(data.workers.jobs))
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
    return Findings(audit, doubts.positions, disputed, np.flatnonzero(is_short))


def _reprint_groups(keys: np.ndarray, fingerprints: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    _, group_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    members = defaultdict(list)
    for position in np.flatnonzero((sizes[group_of] > 1) & (fingerprints != 0)).tolist():
        members[group_of[position]].append(position)
    return sorted(map(np.array, members.values()), key=lambda group: (not np.ptp(labels[group]), -len(group)))
