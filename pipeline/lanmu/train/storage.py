"""The model file. docs/files.md describes its format."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lanmu.base import archive
from lanmu.base.messages import LanmuError
from lanmu.segment.sketches import Texts
from lanmu.tagger.documents import Preparation
from lanmu.tagger.user_words import UserWord
from lanmu.train.calibration import Calibration
from lanmu.train.counted_words import CountedWords
from lanmu.train.dictionary_learner import WordFeatures
from lanmu.train.model import About, LinearScorer, Model
from lanmu.train.models import MODELS, learner_for

KIND, FORMAT = "lanmu model", 3


@dataclass(frozen=True)
class _Identity:
    """The fields that every format has, including those to come."""

    kind: str
    format: int
    name: str


@dataclass(frozen=True)
class _Header(_Identity):
    categories: list[str]
    calibration: Calibration
    user_words: tuple[UserWord, ...]
    about: About
    # Format 1 lacks these, and its models did neither.
    simplifies: bool = False
    reads_html: bool = False
    is_final: bool = False
    has_counts: bool = False
    has_sketches: bool = False  # from format 3


def write_model(model: Model, file: BinaryIO) -> None:
    preparation, parts = model.preparation, learner_for(model.name).save(model.features, model.scorer)
    header = _Header(
        kind=KIND,
        format=FORMAT,
        name=model.name,
        categories=model.categories,
        calibration=model.calibration,
        user_words=preparation.user_words,
        about=model.about,
        simplifies=preparation.simplifies,
        reads_html=preparation.reads_html,
        is_final=model.is_final,
        has_counts=model.counted_words is not None,
        has_sketches=model.knows_reprints,
    )
    arrays = parts.arrays | (model.learned.arrays() if model.learned else {})
    if model.counted_words:
        arrays |= model.counted_words.arrays(with_words=not isinstance(model.features, WordFeatures))
    pack = archive.pack_compressed if parts.compresses else archive.pack
    pack(file, vars(header) | vars(parts.header), arrays)


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise LanmuError("{path}: no such model file. Check the path.", path=path)
    stored = archive.Archive(path)
    try:
        identity = stored.header(_Identity)
        if identity.kind != KIND:
            raise ValueError("it is another kind of archive")
        if identity.format <= FORMAT and identity.name in MODELS:
            return _without_untrained_categories(_read_model(stored))
    except archive.OversizedArchive:
        raise
    except (TypeError, ValueError, IndexError):
        raise LanmuError(
            "{path}: this is damaged, or not a lanmu model. Copy the .lanmu file again, or train a new one.",
            path=path,
        ) from None
    if identity.format > FORMAT:
        raise LanmuError(
            "{path}: this is a model of format {format}, and this lanmu reads formats up to "
            "{newest}. Upgrade lanmu.",
            path=path,
            format=identity.format,
            newest=FORMAT,
        )
    raise LanmuError(
        "{path}: this lanmu has no model called {name}. Use the lanmu that trained it.",
        path=path,
        name=identity.name[:40],
    )


def file_format(path: Path) -> int:
    """Of a file that `load_model` has read."""
    return archive.Archive(path).header(_Identity).format


def _read_model(stored: archive.Archive) -> Model:
    header = stored.header(_Header)
    if not all(entry.word and "\0" not in entry.word and entry.frequency >= 0 for entry in header.user_words):
        raise ValueError("the user dictionary is damaged")
    features, scorer = learner_for(header.name).load(stored, len(header.categories))
    preparation = Preparation(header.user_words, header.simplifies, header.reads_html)
    words = features.words if isinstance(features, WordFeatures) else None
    counted = CountedWords.load(stored, words, len(header.categories)) if header.has_counts else None
    return Model(
        header.name,
        header.categories,
        preparation,
        features,
        scorer,
        header.calibration,
        header.about,
        counted,
        _read_learned(stored, header),
        header.is_final,
    )


def _read_learned(stored: archive.Archive, header: _Header) -> Texts | None:
    if not header.has_sketches and not header.is_final:
        return None
    fingerprints = stored["fingerprints"].ravel().astype(np.uint64)
    if not header.has_sketches:
        return Texts(fingerprints, np.zeros((len(fingerprints), 0), np.uint16))
    return Texts.from_arrays(fingerprints, stored["sketch_bins"], stored["sketch_values"])


def _without_untrained_categories(model: Model) -> Model:
    """Format 1 kept categories that only test documents had, with a bias of minus infinity."""
    scorer = model.scorer
    if not isinstance(scorer, LinearScorer) or np.isfinite(scorer.bias).all():
        return model
    trained = np.flatnonzero(np.isfinite(scorer.bias))
    scorer = replace(
        scorer, weights=np.ascontiguousarray(scorer.weights[:, trained]), bias=scorer.bias[trained]
    )
    return replace(model, categories=[model.categories[label] for label in trained], scorer=scorer)
