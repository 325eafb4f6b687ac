"""The pipeline as a scikit-learn estimator on raw strings."""

import warnings
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from lanmu.arguments import check_categories, check_texts, check_weights, number_classes, stop_lines
from lanmu.base.files import replacing
from lanmu.base.messages import LanmuError, Note, list_names, tr
from lanmu.base.settings import Options, Settings, Use, options_for, parse_options
from lanmu.base.values import ENCODER, MODEL, FilePath, parse_value
from lanmu.base.workers import Workers
from lanmu.corpus.categories import category_key
from lanmu.corpus.document import Content, in_batches, text_size
from lanmu.dictionary.stopwords import parse_stop_words
from lanmu.models.bert_features import has_encoder, with_encoder
from lanmu.report.wording import log_notes, note_text
from lanmu.segment.problems import no_shared_category
from lanmu.segment.reprints import groups_for_splitting
from lanmu.segment.sketches import Texts
from lanmu.segment.store import TagStore
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import Preparation, check_mostly_words, tag_documents
from lanmu.tagger.user_words import UserDictionary
from lanmu.tools.explain import Explanation, Library, explain
from lanmu.tools.predict import PredictionCounts, Promise, choose_cutoff, predict_batch
from lanmu.train.learner import TrainingData
from lanmu.train.model import Model, Scores
from lanmu.train.stage import train_model
from lanmu.train.storage import load_model, write_model


class Classifier(ClassifierMixin, BaseEstimator):
    """Tags Chinese texts, builds a dictionary and trains one model.

    The parameters mean what the command line's options of the same names do. `stopwords` is the path
    of a list, or the words themselves; None is the shipped list. `user_dict` is a path too, or the file's
    lines. `n_jobs` is the number of threads; None or -1 is every core. `encoder` is for `bert`.

    >>> texts = ["球队赢得比赛冠军", "教练和球员", "银行下调利率", "股票和基金"]
    >>> classifier = Classifier(min_count=1).fit(texts, ["体育", "体育", "财经", "财经"])
    >>> classifier.predict(["球员夺得冠军"]).tolist()
    ['体育']
    """

    classes_: np.ndarray
    model_: Model
    _columns: np.ndarray  # where each of `classes_` is among the model's categories
    _library: Library | None = None  # the training texts, if `explain` shows the nearest of them

    def __init__(
        self,
        model: str = "nb",
        *,
        pos: str = ",".join(Settings.pos),
        min_count: int = Settings.min_count,
        stopwords: FilePath | Collection[str] | None = None,
        user_dict: UserDictionary = None,
        select: str | None = None,
        max_words: int | None = None,
        alpha: float = Settings.alpha,
        prior: str = Settings.prior,
        traditional: str = Settings.traditional,
        encoder: FilePath | None = None,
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
        self.traditional = traditional
        self.encoder = encoder
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        """Train on the texts `X` and their categories `y`.

        To naive Bayes, a text of weight 2 is two copies.
        """
        name, settings = parse_value("model", str(self.model), MODEL) or "nb", self._settings()
        texts = check_texts(X)
        categories, weights = check_categories(y, len(texts)), check_weights(sample_weight, len(texts))
        stop_words = parse_stop_words(stop_lines(self.stopwords), simplify=settings.simplifies)
        preparation, workers = Preparation.of(self.user_dict, settings.simplifies), self._workers()
        number_classes(categories)  # A mistake here should not wait for the tagging.

        documents = TagStore(preparation).tag((Content("X", text) for text in texts), workers)
        flaws = documents.flaws
        check_mostly_words("X", flaws)
        _warn_of_gibberish(flaws)
        is_used = (weights > 0) & (flaws == Flaw.NONE)
        classes, labels = number_classes(categories[is_used])
        _warn_of_merged(categories[is_used], classes)
        # Scaling the weights and alpha together changes no formula, and lets each text count at least once.
        scale = 1 / min(weights[is_used].min(), 1)
        documents = replace(
            documents[is_used],
            labels=labels,
            weights=None if sample_weight is None else weights[is_used] * scale,
        )
        sketches = Texts.of(documents)
        documents = replace(documents, groups=groups_for_splitting(sketches, labels))
        # The threshold is in copies of a text. If the weights are mostly fractions, an average text is one.
        copy = scale * min(weights[is_used].mean(), 1)
        threshold = 1 if settings.min_count == 1 else settings.min_count * copy - 1e-9
        scaled = replace(settings, alpha=settings.alpha * scale, min_count=threshold)  # type: ignore[arg-type]

        names = [str(category) for category in classes]
        data = TrainingData(
            documents, sketches.for_keeping(), names, preparation, stop_words, scaled, workers
        )
        model = train_model(name, data)
        plain_classes = [
            value if isinstance(value, str | int | float) else str(value) for value in classes.tolist()
        ]
        options = model.about.options | dict(
            settings.only(*{"alpha", "min_count"} & model.about.options.keys())
        )
        self.model_ = replace(model, about=replace(model.about, options=options, classes=plain_classes))
        self.classes_, self._columns = classes, np.arange(len(classes))
        self._library = (
            Library(documents, [str(index) for index in np.flatnonzero(is_used)], names)
            if has_encoder(model)
            else None
        )
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """A category for every text. One with no known word gets the category that the bias favours."""
        winners = self._scores(X).values.argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Calibrated probabilities: a row for each text, and a column for each category of `classes_`."""
        return self._fitted().probabilities(self._scores(X))

    def predict_log_proba(self, X: Iterable[str]) -> np.ndarray:
        scores = self._scores(X)
        return self.model_.calibration.log_probabilities(scores.values, scores.evidence)

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """The scores before calibration. With two categories, the second's score less the first's."""
        values = self._scores(X).values
        return values[:, 1] - values[:, 0] if len(self.classes_) == 2 else values

    def predict_or_none(
        self, X: Iterable[str], min_confidence: float = 0.0, *, precision: float | None = None
    ) -> list[Any]:
        """Like `predict`, but None for a text with no known word or with less than this confidence.

        `precision` chooses the confidence, so that the answers that are given are right that often.
        """
        model = self._fitted()
        cutoff = choose_cutoff(model, min_confidence, precision)
        batches = in_batches((Content("", text) for text in check_texts(X)), Content.size)
        parts = self._workers().map(predict_batch, batches, model, None, 1, cutoff)
        predictions = [one for part in parts for one in part]
        _warn_of_gibberish(np.array([one.flaw for one in predictions]))
        promise = PredictionCounts().add(predictions, cutoff).promise(model, cutoff)
        if promise and promise is not Promise.MADE:
            warnings.warn(note_text(Note(promise)), stacklevel=2)
        classes = self._classes_by_category()
        return [classes.get(one.category) for one in predictions]

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """The accuracy. Spellings of one category, such as 财经 and C000008, count as the same."""
        answers = self._scores(X).values.argmax(axis=1)
        categories, classes = check_categories(y, len(answers)).tolist(), self.classes_.tolist()
        by_key = {category_key(str(category)): label for label, category in enumerate(classes)}
        labels = {
            category: classes.index(category)
            if category in classes
            else by_key.get(category_key(str(category)), -1)
            for category in dict.fromkeys(categories)
        }
        if max(labels.values(), default=-1) < 0:
            raise no_shared_category("y", list(map(str, classes)), list(map(str, labels)))
        is_right = answers == [labels[category] for category in categories]
        return float(np.average(is_right, weights=check_weights(sample_weight, len(answers))))

    def explain(self, text: str) -> Explanation:
        """The winner, the runner-up and the words that pushed each way."""
        model = self._fitted()
        batch = tag_documents(check_texts([text]), model.preparation)
        _warn_of_gibberish(batch.flaws)
        explanation = explain(model, batch, self._library)
        classes = self._classes_by_category()
        return replace(
            explanation,
            category=classes.get(explanation.category),
            runner_up=classes.get(explanation.runner_up),
            neighbours=[replace(one, category=classes[one.category]) for one in explanation.neighbours],
        )

    def save(self, path: FilePath) -> None:
        """Write a model file, which `load` and `lanmu predict --model` read. Only a model is replaced."""
        model, path = self._fitted(), Path(path)
        if path.exists() and path.stat().st_size:
            try:
                load_model(path)
            except LanmuError:
                raise LanmuError(
                    "{path}: this is not a lanmu model, so it is not overwritten. Give another path.",
                    path=path,
                ) from None
        with replacing(path, durable=True) as file:
            write_model(model, file)

    @classmethod
    def load(cls, path: FilePath, encoder: FilePath | None = None) -> Self:
        """Read a model file from `save` or from a work folder. No code in it is run.

        For `bert`, `encoder` says where its encoder is, or allows it to be downloaded.
        """
        model = load_model(Path(path))
        names = ("stopwords", *options_for(Use.MODEL))
        options: Options = {name: value for name, value in model.about.options.items() if name in names}
        classifier = cls(
            model.name,
            user_dict=[" ".join(map(str, entry)) for entry in model.preparation.user_words] or None,
            traditional="convert" if model.preparation.simplifies else "keep",
            **options,
        )
        named = parse_value("encoder", encoder, ENCODER)
        model = with_encoder(model, classifier._workers(), named)
        classifier.encoder = named or classifier.encoder
        classes = np.array(model.about.classes or model.categories)
        # scikit-learn expects sorted classes, and a work folder puts 9 before 10.
        classifier._columns = np.argsort(classes)
        classifier.model_, classifier.classes_ = model, classes[classifier._columns]
        return classifier

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError(tr("This Classifier is not trained yet. Call fit, or Classifier.load."))
        return self.model_

    def _classes_by_category(self) -> dict[str | None, Any]:
        categories = (self.model_.categories[column] for column in self._columns)
        return dict(zip(categories, self.classes_.tolist(), strict=True))

    def _scores(self, X: Iterable[str]) -> Scores:
        """With a column for each of `classes_`."""
        model = self._fitted()

        def score_batch(texts: list[str]) -> tuple[Scores, np.ndarray]:
            batch = tag_documents(texts, model.preparation)
            return model.score(batch), batch.flaws

        parts = list(self._workers().map(score_batch, list(in_batches(check_texts(X), text_size)) or [[]]))
        _warn_of_gibberish(np.concatenate([flaws for _, flaws in parts]))
        scores = Scores.join([own for own, _ in parts])
        return Scores(scores.values[:, self._columns], scores.evidence)

    def _workers(self) -> Workers:
        return Workers(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None, log_notes)

    def _settings(self) -> Settings:
        options = {name: getattr(self, name) for name in ("traditional", *options_for(Use.MODEL))}
        if self.select and self.max_words is None:
            raise LanmuError("max_words=None: give the number of words that select should keep.")
        # Without a selector max_words has no use, but a grid search over selectors still gives it.
        options["max_words"] = self.max_words if self.select else None
        return Settings().updated(parse_options(options))


def _warn_of_merged(categories: np.ndarray, classes: np.ndarray) -> None:
    if merged := sorted(set(categories.tolist()) - set(classes.tolist())):
        warnings.warn(
            tr("These labels are taken as other spellings of a category: {names}.", names=list_names(merged)),
            stacklevel=3,
        )


def _warn_of_gibberish(flaws: np.ndarray) -> None:
    if len(indices := np.flatnonzero(flaws == Flaw.GIBBERISH)):
        warnings.warn(
            tr(
                "These texts are hardly made of words, and are not read: {indices}. They were probably "
                "decoded with the wrong encoding.",
                indices=list_names(indices),
            ),
            stacklevel=3,
        )
