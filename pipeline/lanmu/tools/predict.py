"""Classifying new text, a batch at a time."""

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Self

import numpy as np

from lanmu.base.messages import LanmuError
from lanmu.base.values import PRECISION, SHARE, parse_value
from lanmu.corpus.categories import display_name
from lanmu.corpus.document import Content
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import tag_contents
from lanmu.train.model import Model
from lanmu.train.precision import PLACES

OPENING_LENGTH = 24
CHECK_BELOW = 0.8  # Where nothing is withheld, a table marks the answers below this confidence.
_name_of = lru_cache(maxsize=1024)(display_name)


class Reason(StrEnum):
    """Why a document has no category. The values are the codes in `predict --json`."""

    NO_KNOWN_WORD = "no known word"
    DAMAGED = "damaged file"
    GIBBERISH = "gibberish"
    DOUBTFUL = "below --min-confidence"
    IMPRECISE = "below --precision"


_REASON_FOR_FLAW = {Flaw.DAMAGED: Reason.DAMAGED, Flaw.GIBBERISH: Reason.GIBBERISH}


@dataclass(slots=True)
class Prediction:
    id: str
    category: str | None
    confidence: float | None  # of the likeliest category, even if it is withheld
    top: list[tuple[str, float]]  # the likeliest categories, each with its confidence
    reason: Reason | None
    opening: str  # the start of the text, unless the document is a file
    flaw: Flaw = Flaw.NONE
    is_unusual: bool = False  # among texts like the training documents


@dataclass(frozen=True)
class Cutoff:
    """The confidence below which an answer is withheld."""

    confidence: float = 0.0  # Under a precision, a short text may need more.
    precision: float | None = None  # if the confidence was chosen to reach this
    expected_share: float | None = None  # of the texts that will then be answered

    @property
    def reason(self) -> Reason:
        return Reason.DOUBTFUL if self.precision is None else Reason.IMPRECISE

    def withholds(self, model: Model, confidences: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        if self.precision is None:
            return confidences < self.confidence
        return model.calibration.withholds(self.precision, confidences, evidence)


class Promise(StrEnum):
    """What can be said of the answers that --precision lets through. The values are kinds of note."""

    MADE = "promise_made"
    UNLIKE = "promise_unlike"  # The texts are clearly unlike the training documents.
    UNCHECKED = "promise_unchecked"  # The model's file is too old to tell.


@dataclass
class PredictionCounts:
    documents: int = 0
    unsure: int = 0  # answers that were given, but that a table marks for checking
    unusual: int = 0
    answers: Counter[str] = field(default_factory=Counter)  # by their category
    withheld: Counter[str] = field(default_factory=Counter)  # by the likeliest category

    @property
    def answered(self) -> int:
        return self.answers.total()

    def add(self, predictions: list[Prediction], cutoff: Cutoff) -> Self:
        given = [one for one in predictions if one.category is not None]
        self.documents += len(predictions)
        self.unsure += 0 if cutoff.confidence else sum(one.top[0][1] < CHECK_BELOW for one in given)
        self.unusual += sum(one.is_unusual for one in predictions)
        self.answers.update(one.top[0][0] for one in given)
        self.withheld.update(one.top[0][0] for one in predictions if one.top and one.category is None)
        return self

    def promise(self, model: Model, cutoff: Cutoff) -> Promise | None:
        """None if no precision was asked for."""
        if cutoff.precision is None:
            return None
        if (bands := model.calibration.bands) is None:
            return Promise.UNCHECKED
        is_unlike = bands.is_clearly_unlike(self.unusual, self.answered + self.withheld.total())
        return Promise.UNLIKE if is_unlike else Promise.MADE


def choose_cutoff(model: Model, given_confidence: object, given_precision: object) -> Cutoff:
    """From the values of --min-confidence and --precision, as text or as numbers."""
    min_confidence = parse_value("min_confidence", given_confidence, SHARE)
    precision = parse_value("precision", given_precision, PRECISION)
    if precision is None:
        return Cutoff(min_confidence or 0.0)
    if min_confidence:
        raise LanmuError(
            "--precision chooses the confidence itself. Give it or --min-confidence, but not both."
        )
    curve = model.calibration.curve
    if curve is None:
        raise LanmuError(
            "--precision: this model has no record of held-back documents. Train it again with this lanmu, "
            "or use --min-confidence."
        )
    threshold = curve.threshold_for(precision)
    if threshold is None:
        best = math.floor(1000 * curve.best_precision()) / 1000
        raise LanmuError(
            "--precision {precision:g} cannot be reached. On {documents:,} held-back training documents, "
            "the most that {name} can promise is {best:g}. Ask for less, add labelled documents, or "
            "correct the labels with `lanmu audit`.",
            precision=precision,
            documents=curve.documents,
            name=model.name,
            best=best,
        )
    return Cutoff(threshold.confidence, precision, threshold.answered)


def predict_batch(
    contents: list[Content], model: Model, encoding: str | None, top: int, cutoff: Cutoff
) -> list[Prediction]:
    batch = tag_contents(contents, encoding, model.preparation)
    scores = model.score(batch)
    likeliest = np.argsort(-scores.values, axis=1, kind="stable")[:, :top]
    confidences = np.take_along_axis(model.probabilities(scores), likeliest, axis=1).round(PLACES)
    are_withheld = cutoff.withholds(model, confidences[:, 0], scores.evidence)
    are_unusual = np.zeros(len(contents), bool)
    if cutoff.precision and model.calibration.bands:
        are_unusual = model.calibration.bands.are_unusual(confidences[:, 0], scores.evidence)
    all_categories = np.array(model.categories, object)[likeliest].tolist()
    all_confidences = confidences.tolist()
    flaws = np.array(list(Flaw), object)[batch.flaws]

    predictions = []
    for row, (content, flaw) in enumerate(zip(contents, flaws, strict=True)):
        opening = content.body[:OPENING_LENGTH] if isinstance(content.body, str) else ""
        if not scores.evidence[row]:
            reason = _REASON_FOR_FLAW.get(flaw, Reason.NO_KNOWN_WORD)
            predictions.append(Prediction(content.id, None, None, [], reason, opening, flaw))
            continue
        ranked = list(zip(all_categories[row], all_confidences[row], strict=True))
        category, why = (None, cutoff.reason) if are_withheld[row] else (ranked[0][0], None)
        predictions.append(
            Prediction(content.id, category, ranked[0][1], ranked, why, opening, flaw, bool(are_unusual[row]))
        )
    return predictions


def prediction_record(one: Prediction, top: int) -> dict[str, object]:
    record: dict[str, object] = {"id": one.id, "category": one.category, "confidence": one.confidence}
    record |= {"name": _name_of(one.category)} if one.category is not None else {"reason": one.reason}
    if top > 1:
        record["top"] = [{"category": category, "confidence": chance} for category, chance in one.top]
    return record
