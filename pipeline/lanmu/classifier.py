"""The pipeline as a scikit-learn estimator on raw strings."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from lanmu.base.errors import LanmuError
from lanmu.base.files import write_bytes
from lanmu.base.settings import MODELS, PRIORS, SELECTORS, SHIPPED_STOP_LIST, Settings, tag_patterns
from lanmu.base.workers import Workers
from lanmu.corpus.document import MOST_CATEGORIES, check_length, in_batches
from lanmu.dictionary.counts import count_words
from lanmu.dictionary.stage import build_dictionary
from lanmu.dictionary.stopwords import parse, read_stop_lists
from lanmu.segment.store import Documents
from lanmu.tagger.tagger import UserDictionary, load_user_words, tagger
from lanmu.train.explain import Explanation, explain
from lanmu.train.model import Model, Scores
from lanmu.train.stage import BayesTrainer, train_svm
from lanmu.train.storage import load_model, to_bytes

FilePath = str | os.PathLike[str]


class Classifier(ClassifierMixin, BaseEstimator):
    """Tags Chinese texts, builds a dictionary and trains one model.

    The parameters mean what the command line's options of the same names do. `stopwords` is the path
    of a list, or the words themselves; None is the shipped list. `user_dict` is a path too, or the file's
    lines. `n_jobs` is the number of threads; None or -1 is every core.

    >>> texts = ["球队赢得比赛冠军", "教练和球员", "银行下调利率", "股票和基金"]
    >>> classifier = Classifier(min_count=1).fit(texts, ["体育", "体育", "财经", "财经"])
    >>> classifier.predict(["球员夺得冠军"]).tolist()
    ['体育']
    """

    classes_: np.ndarray
    model_: Model

    def __init__(
        self,
        model: str = "nb",
        *,
        pos: str = "n*",
        min_count: int = 3,
        stopwords: FilePath | Collection[str] | None = None,
        user_dict: UserDictionary = None,
        select: str | None = None,
        max_words: int | None = None,
        alpha: float = 1.0,
        prior: str = "shares",
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.pos = pos
        self.min_count = min_count
        self.stopwords = stopwords
        self.user_dict = user_dict
        self.select = select
        self.max_words = max_words
        self.alpha = alpha
        self.prior = prior
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Train on the texts `X` and their categories `y`."""
        settings, texts, stop_words = self._settings(), _texts(X), self._stop_words()
        classes, labels = _categories(y, len(texts))
        user_words, workers = load_user_words(self.user_dict), self._workers()
        tag = tagger(user_words).documents
        shards = list(workers.map(lambda batch: tag(batch).compact(), in_batches(texts, str)))
        documents, names = Documents.in_memory(shards, labels), [str(category) for category in classes]
        if self.model == "svm":
            model = train_svm(documents, names, user_words, stop_words, workers)
        else:
            vocabulary, sample = count_words(documents, len(names), settings.pos, workers)
            dictionary = build_dictionary(vocabulary, stop_words, settings)
            model = BayesTrainer(names, user_words, dictionary, sample).train(self.model)
        model.about["classes"] = [_plain(category) for category in classes.tolist()]
        self.classes_, self.model_ = classes, model
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """A category for every text. One with no known word gets the category that the bias favours."""
        winners = self._scores(X).values.argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Calibrated probabilities: a row per text, and a column per category of `classes_`."""
        return self._fitted().probabilities(self._scores(X))

    def predict_or_none(self, X: Iterable[str], min_confidence: float = 0.0) -> list[Any]:
        """Like `predict`, but None for a text with no known word or with less than this confidence."""
        scores = self._scores(X)
        sure = (scores.evidence > 0) & (self.model_.probabilities(scores).max(axis=1) >= min_confidence)
        winners = self.classes_[scores.values.argmax(axis=1)].tolist()
        return [winner if is_sure else None for winner, is_sure in zip(winners, sure, strict=True)]

    def explain(self, text: str) -> Explanation:
        """The winner, the runner-up and the words that pushed each way."""
        model = self._fitted()
        found = explain(model, tagger(model.user_words).documents(_texts([text])))
        classes = dict(zip(model.categories, self.classes_.tolist(), strict=True))
        return replace(found, category=classes.get(found.category), runner_up=classes.get(found.runner_up))

    def save(self, path: FilePath) -> None:
        """Write a model file, which `load` and `lanmu predict --model` read. Only a model is replaced."""
        model, path = self._fitted(), Path(path)
        if path.exists() and path.stat().st_size:
            try:
                load_model(path)
            except LanmuError:
                raise LanmuError(
                    f"{path}: not a lanmu model, so it is not overwritten. Give another path."
                ) from None
        write_bytes(path, to_bytes(model), durable=True)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model file from `save` or from a work folder. No code in it is run."""
        model = load_model(Path(path))
        user_dict = [" ".join(map(str, entry)) for entry in model.user_words] or None
        classifier = cls(model.name, user_dict=user_dict, **model.about.get("options", {}))
        classes = np.array(model.about.get("classes", model.categories))
        # scikit-learn expects sorted classes, and a work folder puts 9 before 10.
        order = np.argsort(classes)
        scorer = model.scorer
        if (order != np.arange(len(order))).any():
            scorer = replace(
                scorer, weights=np.ascontiguousarray(scorer.weights[:, order]), bias=scorer.bias[order]
            )
        classifier.model_ = replace(model, categories=[model.categories[at] for at in order], scorer=scorer)
        classifier.classes_ = classes[order]
        return classifier

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This Classifier is not trained yet. Call fit, or Classifier.load.")
        return self.model_

    def _scores(self, X: Iterable[str]) -> Scores:
        model = self._fitted()
        tag = tagger(model.user_words).documents
        batches = list(in_batches(_texts(X), str)) or [[]]
        parts = self._workers().map(lambda texts: model.score(tag(texts), np.arange(len(texts))), batches)
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def _workers(self) -> Workers:
        return Workers(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None)

    def _stop_words(self) -> frozenset[str]:
        given = SHIPPED_STOP_LIST if self.stopwords is None else self.stopwords
        if isinstance(given, str | os.PathLike):
            return read_stop_lists([Path(given)])
        if not isinstance(given, Collection) or getattr(given, "ndim", 1) != 1:
            raise LanmuError("stopwords: give the path of a file, or a list of words.")
        for word in given:
            if not isinstance(word, str) or word.lower().endswith(".txt"):
                raise LanmuError(f"stopwords: {word!r} is not a word. Give one path, or a list of words.")
        return parse(given)

    def _settings(self) -> Settings:
        def is_count(value: object) -> bool:
            return isinstance(value, Integral) and int(value) > 0

        rules = {
            "model": (self.model in MODELS, f"one of {', '.join(MODELS)}"),
            "pos": (isinstance(self.pos, str) and tag_patterns(self.pos), 'tag patterns such as "n*,vn"'),
            "min_count": (is_count(self.min_count), "a whole number above 0"),
            "select": (self.select in (None, *SELECTORS), f"None or one of {', '.join(SELECTORS)}"),
            "max_words": (is_count(self.max_words) or not self.select, "a whole number above 0 with select"),
            "alpha": (isinstance(self.alpha, Real) and 0 <= self.alpha < np.inf, "a number of 0 or more"),
            "prior": (self.prior in PRIORS, " or ".join(PRIORS)),
        }
        for name, (holds, expected) in rules.items():
            if not holds:
                raise LanmuError(f"{name}={getattr(self, name)!r}: give {expected}.")
        if self.max_words and not self.select:
            raise LanmuError(f"max_words={self.max_words!r}: give select too, such as select='chi2'.")
        return Settings(
            pos=tag_patterns(self.pos),
            min_count=int(self.min_count),
            select=self.select,
            max_words=int(self.max_words) if self.max_words else None,
            alpha=float(self.alpha),
            prior=self.prior,
        )


def _texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes):
        raise LanmuError("Give a list of texts, not one text: [text].")
    if getattr(X, "ndim", 1) == 2:  # Iterating over a DataFrame would give its column names.
        if X.shape[1] != 1:
            raise LanmuError(f"Give one column of texts, not {X.shape[1]} columns.")
        X = np.asarray(X)[:, 0]
    texts = list(X)
    for place, text in enumerate(texts):
        if not isinstance(text, str):
            raise LanmuError(
                f"Text {place} is {type(text).__name__}, not str. Decode bytes, and fill gaps with ''."
            )
        check_length(f"Text {place}", text)
    return texts


def _categories(y: Any, texts: int) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, object)  # Or else numpy would make "nan" a category.
    y = column_or_1d(y, warn=True)
    if len(y) != texts:
        raise LanmuError(f"{texts:,} texts but {len(y):,} categories. Give one category for each text.")
    try:
        classes, labels = np.unique(y, return_inverse=True)
    except TypeError:
        raise LanmuError(
            "Some categories are missing, or of another type. Give all strings or all integers."
        ) from None
    if y.dtype.kind == "f":
        check_classification_targets(y)
    if not 2 <= len(classes) <= MOST_CATEGORIES:
        raise LanmuError(f"{len(classes):,} different categories. Give from 2 to {MOST_CATEGORIES:,}.")
    return classes, labels


def _plain(category: object) -> object:
    return category if isinstance(category, str | int | float) else str(category)
