"""Classifying new text, a batch at a time."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.corpus.document import Content
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import tag_contents
from lanmu.train.model import Model
from lanmu.train.precision import PLACES

OPENING_LENGTH = 24
CHECK_BELOW = 0.8  # Where nothing is withheld, a table marks the answers below this confidence.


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


@dataclass(frozen=True)
class Cutoff:
    """The confidence below which an answer is withheld."""

    confidence: float = 0.0
    precision: float | None = None  # if the confidence was chosen to reach this
    expected_share: float | None = None  # of the texts that will then be answered

    @property
    def reason(self) -> Reason:
        return Reason.DOUBTFUL if self.precision is None else Reason.IMPRECISE


def choose_cutoff(model: Model, min_confidence: float | None, precision: float | None) -> Cutoff:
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
    all_confidences = (
        np.take_along_axis(model.probabilities(scores), likeliest, axis=1).round(PLACES).tolist()
    )
    all_categories = np.array(model.categories, object)[likeliest].tolist()
    flaws = np.array(list(Flaw), object)[batch.flaws]

    predictions = []
    for content, categories, confidences, evidence, flaw in zip(
        contents, all_categories, all_confidences, scores.evidence.tolist(), flaws, strict=True
    ):
        opening = content.body[:OPENING_LENGTH] if isinstance(content.body, str) else ""
        ranked = list(zip(categories, confidences, strict=True))
        if not evidence:
            reason = _REASON_FOR_FLAW.get(flaw, Reason.NO_KNOWN_WORD)
            predictions.append(Prediction(content.id, None, None, [], reason, opening, flaw))
        elif confidences[0] < cutoff.confidence:
            predictions.append(
                Prediction(content.id, None, confidences[0], ranked, cutoff.reason, opening, flaw)
            )
        else:
            predictions.append(
                Prediction(content.id, categories[0], confidences[0], ranked, None, opening, flaw)
            )
    return predictions
