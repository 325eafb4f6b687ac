"""What the live page shows for a word, a document, a cell of mistakes and a pasted text."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from lanmu.base.matrices import find_keys
from lanmu.base.messages import LanmuError, tr
from lanmu.base.strings import word_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.stopwords import can_be_listed, parse_stop_words
from lanmu.report import explanation
from lanmu.report.confusion_map import quote
from lanmu.report.layout import safe
from lanmu.report.page import PageInputs, Values, heat_map
from lanmu.report.wording import category_name, status_text
from lanmu.tagger.batch import TaggedBatch
from lanmu.tools.explain import token_pushes, word_part
from lanmu.tools.words import count_uses, sentences, word_statuses
from lanmu.train.model import LinearScorer, Model
from lanmu.web.live import Figures
from lanmu.workspace.choosing import ChosenModel

SENTENCES, MISTAKES_AT_ONCE, MARKED_WORDS, EXPLAINED_WORDS = 12, 30, 20, 10


def category_names(inputs: PageInputs) -> list[str]:
    return [safe(category_name(category)) for category in inputs.corpus.categories]


def word(figures: Figures, typed: str, workers: Workers) -> Values:
    inputs = figures.inputs
    corpus, settings, names = inputs.corpus, inputs.settings, category_names(inputs)
    words = parse_stop_words([typed], simplify=corpus.preparation.simplifies)
    if len(words) != 1:
        raise LanmuError("Type one word.")
    (plain,), labels = words, corpus.train.labels
    counts, weights = count_uses(corpus.train, plain, workers), _weights(inputs.models, plain)
    totals, documents = np.bincount(labels, counts).astype(int), np.bincount(labels, counts > 0).astype(int)
    rows = [
        [
            names[label],
            f"{totals[label]:,}",
            f"{documents[label]:,}",
            *(f"{own[label]:.4g}" for own in weights.values()),
        ]
        for label in np.argsort(-totals, kind="stable")
    ]
    users, in_corpus = np.flatnonzero(counts), np.flatnonzero(~corpus.is_test)
    users = users[np.sort(np.unique(corpus.train.groups[users], return_index=True)[1])]  # one of each story
    examples = sentences(corpus.documents, plain, in_corpus[users[:: -(-len(users) // SENTENCES) or 1]])
    return {
        "word": plain,
        "can_tick": bool(can_be_listed([plain])),
        "status": status_text(word_statuses([plain], inputs.dictionary, corpus, workers)[0], settings),
        "rows": [
            [
                tr("Category"),
                tr("Count"),
                tr("Documents"),
                *(tr("Weight in {model}", model=name) for name in weights),
            ],
            *rows,
        ]
        if counts.any()
        else [],
        "sentences": [
            (corpus.ids[one.position], names[corpus.documents.labels[one.position]], one) for one in examples
        ],
    }


def _weights(models: dict[str, Model], plain: str) -> dict[str, np.ndarray]:
    """For each model that has the word as a feature, its weight in each category."""
    weights = {}
    for name, model in models.items():
        features, scorer = word_part(model.features, model.scorer)
        (column,) = find_keys(getattr(features, "keys", np.zeros(0)), word_keys([plain]))
        if column >= 0 and isinstance(scorer, LinearScorer):
            weights[name] = scorer.weights[column]
    return weights


@dataclass(frozen=True)
class Piece:
    text: str
    side: int  # 1 if it counted for the answer, -1 if for the rival, and 0 if it is not marked


def _marked(model: Model, batch: TaggedBatch, row: int, answer: int, rival: int) -> list[Piece]:
    """A whole document, with the words that pushed hardest each way."""
    rows = np.array([row])
    tokens, _ = batch.tokens_of(rows)
    sides = np.zeros(len(tokens), int)
    if answer >= 0:
        pushes = token_pushes(model.features, model.scorer, batch, rows, np.array([[answer, rival]]))
        _, word_of_token = np.unique(batch.keys[tokens], return_inverse=True)
        totals = np.bincount(word_of_token, pushes)
        strongest = np.argsort(-np.abs(totals), kind="stable")[:MARKED_WORDS]
        sides = np.sign(totals).astype(int)[word_of_token] * (
            np.isin(word_of_token, strongest) & (pushes != 0)
        )
    pieces = []
    for side, run in groupby(
        zip(batch.as_written(row, np.arange(len(tokens))), sides.tolist(), strict=True), lambda pair: pair[1]
    ):
        words = [text for text, _ in run]
        pieces += [Piece(text, side) for text in (words if side else ["".join(words)])]
    return pieces


def document(inputs: PageInputs, name: str, position: int) -> Values:
    """The rival of a wrong answer is the true category, and that of a right one is the runner-up."""
    corpus, model, names = inputs.corpus, inputs.models[name], category_names(inputs)
    (part,) = corpus.documents[np.array([position])].slices()
    batch, label = part.open(), int(part.labels[0])
    scores = model.score(batch, part.rows)
    (answer,), second = scores.answers().tolist(), int(np.argsort(-scores.values[0], kind="stable")[1])
    rival = label if label != answer and label < len(model.categories) else second
    return {
        "id": corpus.ids[position],
        "category": names[label],
        "is_test": bool(corpus.is_test[position]),
        "model": name,
        "answer": names[answer] if answer >= 0 else None,
        "rival": names[rival],
        "confidence": float(model.probabilities(scores).max()),
        "pieces": _marked(model, batch, int(part.rows[0]), answer, rival),
    }


def mistakes(inputs: PageInputs, name: str, true: int, taken: int, start: int, workers: Workers) -> Values:
    heat = heat_map(inputs, name)
    positions = heat.mistakes_in(true, taken)
    shown = positions[start : start + MISTAKES_AT_ONCE]
    examples = quote(inputs.corpus, [(inputs.models[name], heat, shown)], workers)
    return {
        "model": name,
        "title": heat.title(true, taken),
        "examples": list(examples.values()),
        "next": start + len(shown),
        "left": max(len(positions) - start - len(shown), 0),
    }


def answer(chosen: ChosenModel, text: str) -> Values:
    model, (why, batch) = chosen.model, chosen.explain(tr("The text"), text)
    values: Values = {
        "model": model.name,
        "is_final": model.is_final,
        "verdict": explanation.verdict_text(why),
        "pieces": [],
    }
    if why.confidence is None:
        return values
    return values | {
        "answer": safe(category_name(why.category)),
        "rival": safe(category_name(why.runner_up)),
        "pieces": _marked(
            model, batch, 0, model.categories.index(why.category), model.categories.index(why.runner_up)
        ),
        "rows": list(filter(None, explanation.score_rows(why, EXPLAINED_WORDS))),
        "notes": explanation.encoder_notes(why),
        "neighbours": explanation.neighbour_rows(why),
    }
