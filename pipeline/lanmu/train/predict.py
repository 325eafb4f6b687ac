"""Classifying new text, a batch at a time."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from lanmu.corpus.document import Content
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import tag_contents
from lanmu.train.model import Model

OPENING_LENGTH = 24


class Reason(StrEnum):
    """Why a document has no category. The values are the codes in `predict --json`."""

    NO_KNOWN_WORD = "no known word"
    DAMAGED = "damaged file"
    GIBBERISH = "gibberish"
    DOUBTFUL = "below --min-confidence"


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


def predict_batch(
    contents: list[Content], model: Model, encoding: str | None, top: int, min_confidence: float
) -> list[Prediction]:
    batch = tag_contents(contents, encoding, model.preparation)
    scores = model.score(batch)
    likeliest = np.argsort(-scores.values, axis=1, kind="stable")[:, :top]
    all_confidences = np.take_along_axis(model.probabilities(scores), likeliest, axis=1).round(6).tolist()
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
        elif confidences[0] < min_confidence:
            predictions.append(
                Prediction(content.id, None, confidences[0], ranked, Reason.DOUBTFUL, opening, flaw)
            )
        else:
            predictions.append(
                Prediction(content.id, categories[0], confidences[0], ranked, None, opening, flaw)
            )
    return predictions
