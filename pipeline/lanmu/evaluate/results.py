"""The figures of an evaluation. `Report` is report.json, field for field: see docs/files.md."""

from dataclasses import dataclass, field

from lanmu.evaluate.stats import Verdict
from lanmu.segment.index import CorrectionCounts
from lanmu.segment.problems import Problem
from lanmu.tools.why import WordStatus


@dataclass(frozen=True)
class CategoryScores:
    name: str  # 财经 for C000008
    documents: int
    accuracy: float  # the same as recall
    precision: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    category: str
    taken_for: str
    documents: int


@dataclass(frozen=True)
class PrecisionPoint:
    """What happens to the test documents if the answers below this confidence are withheld."""

    confidence: float
    answered: float  # a share
    precision: float | None  # None if no answer is left


@dataclass(frozen=True)
class ModelScores:
    accuracy: float
    interval: tuple[float, float]  # the 95% Wilson interval
    macro_f1: float
    correct: int
    unanswered: int
    accuracy_without_overlap: float | None
    accuracy_on_original_labels: float | None  # if --corrections changed or dropped test documents
    accuracy_on_middles: float | None  # without the articles' openings and endings, if there are enough
    rests_on_edges: bool  # whether that is far lower
    calibration_error: float
    precision_targets: dict[str, PrecisionPoint | None]  # what --precision gives, or None if it is refused
    precision_curve: list[PrecisionPoint]
    categories: dict[str, CategoryScores]
    confusions: list[Confusion]
    # The last run's record from release 0.2.0 lacks these.
    commonest_share: float = 0.0  # the accuracy of always answering the commonest category
    learned_nothing: bool = False


@dataclass(frozen=True)
class Passage:
    """A passage that recurs in training articles, nearly all of one category."""

    text: str
    documents: int
    category: str


@dataclass(frozen=True)
class ModelChanges:
    accuracy_before: float
    categories_before: dict[str, float]
    fixed: int
    broken: int
    fixed_ids: list[str]
    broken_ids: list[str]
    p_value: float
    verdict: Verdict


@dataclass(frozen=True)
class Changes:
    """What the last edit did. It stays in the reports until something else changes."""

    unchanged: bool  # true only if no run on these test documents has been different
    stop_words_added: list[str]
    stop_words_removed: list[str]
    options_before: list[str] | None
    training_changed: bool
    code_changed: bool
    dictionary_size_before: int
    models: dict[str, ModelChanges]
    # The first of the added ones that did nothing
    idle_stop_words: list[WordStatus] = field(default_factory=list)
    idle_count: int = 0


@dataclass(frozen=True)
class PastRun:
    """A row of `lanmu history`."""

    number: int
    time: str
    accuracies: dict[str, float]
    dictionary_size: int
    options: list[str]
    training: str  # a digest of the training documents
    code: str  # a digest of lanmu's code
    stop_words_added: list[str] = field(default_factory=list)
    stop_words_removed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    train_documents: int
    test_documents: int
    dictionary_size: int
    models: dict[str, ModelScores]
    problems: dict[str, Problem]
    corrections: CorrectionCounts | None
    boilerplate: list[Passage]
    untrained_categories: list[str]
    untested_categories: list[str]
    suggested_model: str | None  # for a corpus that is small or made of headlines
    changes: Changes | None
    command: str
    stop_lists: list[str]
    stop_words: int
    version: str
