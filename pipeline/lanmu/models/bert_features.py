"""What `bert` reads in a document: svm's features, and the encoder's vector for its start."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import numpy as np

from lanmu.base.messages import LanmuError
from lanmu.base.settings import DEFAULT_ENCODER
from lanmu.base.workers import Workers
from lanmu.models.bert_scorer import Reading
from lanmu.models.encoder import Encoder, leads
from lanmu.models.encoder_files import find_encoder
from lanmu.models.gram_features import GramFeatures
from lanmu.tagger.batch import TaggedBatch
from lanmu.train.model import Model


@dataclass(frozen=True, eq=False)
class BertFeatures:
    words: GramFeatures
    encoder_name: str
    weights_hash: str
    dimensions: int
    found_encoder: Encoder | None = None

    @property
    def encoder(self) -> Encoder:
        assert self.found_encoder, "A loaded model must go through `with_encoder` before it is used."
        return self.found_encoder

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Reading:
        texts = leads(batch, rows)
        vectors = self.encoder.vectors(texts) if texts else np.zeros((0, self.dimensions), np.float16)
        return Reading(
            self.words.extract(batch, rows), vectors, lengths_with_letters(batch.lengths[rows], texts)
        )


def lengths_with_letters(lengths: np.ndarray, texts: list[str]) -> np.ndarray:
    return lengths * np.array([any(map(str.isalnum, text)) for text in texts], bool)


def has_encoder(model: Model) -> bool:
    return isinstance(model.features, BertFeatures)


def with_encoder(model: Model, workers: Workers, named: str | None, *, for_server: bool = False) -> Model:
    """A model from a file, ready to classify. Beside the default, only a `named` encoder is downloaded."""
    features = model.features
    if not isinstance(features, BertFeatures):
        return model
    name = named or features.encoder_name
    # Even looking for a folder such as \\host\share would connect to that host.
    if not named and PureWindowsPath(name).drive.startswith("\\\\"):
        raise LanmuError(
            "This model's encoder is on a network share. To use it there, give --encoder {name}.", name=name
        )
    files = find_encoder(name, workers.on_event, may_download=bool(named) or name == DEFAULT_ENCODER)
    if files.weights_hash != features.weights_hash:
        raise LanmuError(
            "{name}: these are not the weights that the model was trained with, whose SHA-256 starts "
            "with {weights_hash}. Give --encoder the folder of those weights, or train the model again.",
            name=name,
            weights_hash=features.weights_hash[:12],
        )
    encoder = Encoder(files, workers, for_server=for_server)
    return replace(model, features=replace(features, found_encoder=encoder))


def workers_for(models: Iterable[Model], workers: Workers, texts: int = 0) -> Workers:
    """An encoder runs on this machine, and not on a cluster. It is told how many `texts` are coming."""
    encoders = [model.features.encoder for model in models if isinstance(model.features, BertFeatures)]
    for encoder in encoders:
        encoder.expect(texts)
    return workers.local() if encoders else workers
