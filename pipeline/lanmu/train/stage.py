"""Stage 3: fit a model on all the training documents, and calibrate it on some that are held back."""

from dataclasses import replace

import numpy as np

from lanmu.base.version import VERSION
from lanmu.train.learner import Purpose, TrainingData
from lanmu.train.model import About, Model, TrainingOptions
from lanmu.train.models import learner_for


def train_model(name: str, data: TrainingData) -> Model:
    learner, settings = learner_for(name), data.settings
    fitted = learner.fit(data)
    options = TrainingOptions(sorted(data.stop_words))
    if learner.uses_dictionary:
        options = TrainingOptions(
            stopwords=options.stopwords,
            pos=",".join(settings.pos),
            min_count=settings.min_count,
            select=settings.select,
            max_words=settings.max_words,
            alpha=settings.alpha,
            prior=settings.prior,
        )
    if hasattr(fitted.features, "encoder"):
        options = replace(options, encoder=settings.encoder)
    about = About(
        VERSION,
        len(data.documents),
        options,
        data.text_columns,
        settings.rename,
        np.bincount(data.documents.labels, minlength=len(data.categories)).tolist(),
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
