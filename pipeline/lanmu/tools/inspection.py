"""`lanmu inspect`: what a model is, and the words that tell each category from the others."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from lanmu.tools.explain import word_part
from lanmu.train.counted_words import CountedWords, Ranking
from lanmu.train.dictionary_learner import WordFeatures
from lanmu.train.model import LinearScorer, Model
from lanmu.train.models import learner_for
from lanmu.train.storage import file_format


@dataclass(frozen=True)
class TellingWord:
    """A model of format 1 has no counts, so they are None."""

    category: str
    word: str
    documents: int | None  # how many of the category's training documents hold it
    count: int | None  # how often it occurs in them
    total_count: int | None  # how often it occurs in all the training documents
    weight: float  # what it adds to the category's score
    advantage: float  # how much more that is than it adds to any other category's


@dataclass(frozen=True)
class Inspection:
    """What `lanmu inspect --json` prints."""

    model: str
    path: str
    is_final: bool
    format: int
    lanmu: str  # the version that trained it
    train_documents: int
    categories: dict[str, int | None]  # their training documents, if the file says
    features: int | None
    options: dict[str, object]  # those that shaped it, by their names in Python
    stop_words: list[str]
    user_words: int
    words: list[TellingWord]


def inspect_model(model: Model, path: Path, top: int) -> Inspection:
    about, (_, scorer) = model.about, word_part(model.features, model.scorer)
    stop_words = about.options.get("stopwords")
    options = {name: about.options.get(name) for name in learner_for(model.name).options} | {
        "traditional": "convert" if model.preparation.simplifies else "keep",
        "rename": ",".join(about.rename) or None,
    }
    return Inspection(
        model=model.name,
        path=str(path),
        is_final=model.is_final,
        format=file_format(path),
        lanmu=about.lanmu,
        train_documents=about.train_documents,
        categories=dict.fromkeys(model.categories)
        | dict(zip(model.categories, about.category_sizes or [], strict=False)),
        features=len(scorer.weights) if isinstance(scorer, LinearScorer) else None,
        options={name: value for name, value in options.items() if value is not None},
        stop_words=stop_words if isinstance(stop_words, list) else [],
        user_words=len(model.preparation.user_words),
        words=telling_words(model, top),
    )


def telling_words(model: Model, top: int | None) -> list[TellingWord]:
    """The `top` most telling words of each category, or else the whole table."""
    (features, scorer), counted = word_part(model.features, model.scorer), model.counted_words
    if not isinstance(scorer, LinearScorer):
        return []
    if counted is None:
        if not isinstance(features, WordFeatures):
            return []
        # Without counts, the words go by their advantage alone.
        ones = sparse.csr_array(np.ones(scorer.weights.shape))
        counted = CountedWords(features.words, np.arange(len(features.words)), ones, ones)
    ranking, words = Ranking.of(counted, scorer.weights, top), []
    counts = np.column_stack(
        [
            counted.documents.data[ranking.entries],
            counted.occurrences.data[ranking.entries],
            counted.occurrences.sum(axis=1)[ranking.words],
        ]
    )
    all_counts = counts.round().astype(int).tolist() if model.counted_words else [[None] * 3] * len(counts)
    columns = ranking.labels, ranking.words, ranking.weights, ranking.advantages
    for (documents, count, total), label, word, weight, advantage in zip(
        all_counts, *(column.tolist() for column in columns), strict=True
    ):
        weight, advantage = float(f"{weight:.6g}"), float(f"{advantage:.6g}")
        words.append(
            TellingWord(
                model.categories[label], counted.words[word], documents, count, total, weight, advantage
            )
        )
    return words
