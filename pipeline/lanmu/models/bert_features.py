"""What `bert` reads in a document: svm's features, and the encoder's vector for its start."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import numpy as np

from lanmu.base.messages import LanmuError
from lanmu.base.settings import DEFAULT_ENCODER
from lanmu.models.bert_scorer import Reading
from lanmu.models.encoder import Encoder, Workbench, leads
from lanmu.models.encoder_files import find_encoder
from lanmu.models.gram_features import GramFeatures
from lanmu.tagger.batch import TaggedBatch


@dataclass(frozen=True, eq=False)
class BertFeatures:
    words: GramFeatures
    encoder_name: str
    weights_hash: str
    dimensions: int
    found_encoder: Encoder | None = None

    @property
    def encoder(self) -> Encoder:
        assert self.found_encoder, "A loaded model must be attached before it is used."
        return self.found_encoder

    def attached(self, workbench: Workbench) -> "BertFeatures":
        name = workbench.named_encoder or self.encoder_name
        # Even looking for a folder such as \\host\share would connect to that host.
        if not workbench.named_encoder and PureWindowsPath(name).drive.startswith("\\\\"):
            raise LanmuError(
                "This model's encoder is on a network share. To use it there, give --encoder {name}.",
                name=name,
            )
        may_download = bool(workbench.named_encoder) or name == DEFAULT_ENCODER
        files = find_encoder(name, workbench.on_event, may_download=may_download)
        if files.weights_hash != self.weights_hash:
            raise LanmuError(
                "{name}: these are not the weights that the model was trained with, whose SHA-256 starts "
                "with {weights_hash}. Give --encoder the folder of those weights, or train the model "
                "again.",
                name=name,
                weights_hash=self.weights_hash[:12],
            )
        return replace(self, found_encoder=Encoder(files, workbench))

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Reading:
        texts = leads(batch, rows)
        vectors = self.encoder.vectors(texts) if texts else np.zeros((0, self.dimensions), np.float16)
        return Reading(
            self.words.extract(batch, rows), vectors, lengths_with_letters(batch.lengths[rows], texts)
        )


def lengths_with_letters(lengths: np.ndarray, texts: list[str]) -> np.ndarray:
    return lengths * np.array([any(map(str.isalnum, text)) for text in texts], bool)
