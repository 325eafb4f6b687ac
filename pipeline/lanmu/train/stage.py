"""Stage 3: calibrate a model on training documents that are held back, and fit it on all of them."""

import numpy as np

from lanmu.base.version import VERSION
from lanmu.train.dictionary_learner import DictionaryCounts, DictionaryLearner
from lanmu.train.learner import Fitted, Purpose, TrainingData
from lanmu.train.model import About, LinearScorer, Model
from lanmu.train.models import learner_for


def train_model(name: str, data: TrainingData) -> Model:
    learner, settings = learner_for(name), data.settings
    if not isinstance(learner, DictionaryLearner):
        return _described(name, learner.fit(data), data)
    counts = DictionaryCounts.of(data, learner.reads_documents)  # of the words in `data.dictionary`
    calibration = learner.calibrate(counts.folds, settings)
    weights, bias = learner.fit_weights(counts.whole, settings)  # For naive Bayes, log P(t|c) and log P(c)
    scorer = LinearScorer(learner.vectors, weights, bias)
    return _described(name, Fitted(counts.features, scorer, calibration, counts.counted_words), data)


def _described(name: str, fitted: Fitted, data: TrainingData) -> Model:
    """The model, with all that its file says of how it was made."""
    values = data.settings.only(*learner_for(name).options)
    options = {option: ",".join(own) if isinstance(own, tuple) else own for option, own in values.items()}
    about = About(
        lanmu=VERSION,
        train_documents=len(data.documents),
        options={"stopwords": sorted(data.stop_words), **options},
        text_columns=data.text_columns,
        rename=data.settings.rename,
        category_sizes=np.bincount(data.documents.labels).tolist(),
    )
    return Model(
        name,
        data.categories,
        data.preparation,
        fitted.features,
        fitted.scorer,
        fitted.calibration,
        about,
        fitted.counted_words,
        data.texts,
        is_final=data.purpose is Purpose.FINAL,
    )
