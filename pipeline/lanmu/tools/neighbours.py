"""The training documents that an encoder finds most like a text."""

import numpy as np

from lanmu.models.bert_features import BertFeatures
from lanmu.models.bert_scorer import MixedScorer, normalised
from lanmu.models.encoder import leads
from lanmu.tagger.batch import TaggedBatch
from lanmu.tools.explain import Library, Neighbour
from lanmu.train.model import Model

NEIGHBOURS, OPENING_LENGTH = 3, 40


def nearest(model: Model, batch: TaggedBatch, library: Library) -> list[Neighbour]:
    """For the batch's one document, by the cosine of the standardised vectors."""
    features, scorer, documents = model.features, model.scorer, library.documents
    if not isinstance(features, BertFeatures) or not isinstance(scorer, MixedScorer):
        return []

    def directions(own: TaggedBatch, rows: np.ndarray) -> np.ndarray:
        return normalised(features.encoder.vectors(leads(own, rows)), scorer.head.mean, scorer.head.spread)

    target, similarities = directions(batch, np.zeros(1, np.intp))[0], np.zeros(len(documents))
    features.encoder.expect(len(documents))
    for part in documents.slices():
        similarities[part.positions] = directions(part.open(), part.rows) @ target
    order = np.argsort(-similarities, kind="stable")
    # One of each story
    best = order[np.sort(np.unique(documents.groups[order], return_index=True)[1])[:NEIGHBOURS]]
    return [
        Neighbour(
            library.ids[position],
            library.categories[documents.labels[position]],
            round(float(similarities[position]), 3),
            " ".join(text.split()),
        )
        for position, text in zip(best, documents[best].texts(OPENING_LENGTH), strict=True)
    ]
