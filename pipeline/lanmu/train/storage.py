"""The model file. docs/files.md describes its format."""

import io
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.errors import LanmuError
from lanmu.base.settings import MODELS
from lanmu.base.text import word_keys
from lanmu.tagger.user_words import UserWord
from lanmu.train.calibration import Calibration
from lanmu.train.features import GramReader, Grams, Words
from lanmu.train.model import Model, Scorer

KIND, FORMAT = "lanmu model", 1


def to_bytes(model: Model) -> bytes:
    features, scorer = model.features, model.scorer
    header = {
        "kind": KIND,
        "format": FORMAT,
        "name": model.name,
        "categories": model.categories,
        "calibration": model.calibration._asdict(),
        "user_words": model.user_words,
        "about": model.about,
    }
    arrays = {"weights": scorer.weights, "bias": scorer.bias}
    if isinstance(features, Words):
        header["pos"] = features.pos
        arrays["words"] = archive.from_strings(features.words)
    else:
        assert scorer.idf is not None
        header["stop_words"] = features.reader.stop_words
        arrays |= {"keys": features.keys, "idf": scorer.idf}
    file = io.BytesIO()
    archive.pack(file, header, arrays)
    return file.getvalue()


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise LanmuError(f"{path}: no such model file. Check the path.")
    stored = archive.Archive(path)
    try:
        header = stored.header()
        if header["kind"] != KIND:
            raise KeyError("kind")
        if header["format"] <= FORMAT:
            return _model(header, stored)
    except (KeyError, TypeError, ValueError, IndexError):
        raise LanmuError(
            f"{path}: damaged, or not a lanmu model. Copy the .lanmu file again, or train a new one."
        ) from None
    raise LanmuError(
        f"{path}: a model of format {header['format']}, and this lanmu reads up to {FORMAT}. Upgrade lanmu."
    )


def _model(header: dict, stored: archive.Archive) -> Model:
    features: Words | Grams
    if header["name"] == "svm":
        features, idf = Grams(GramReader(header["stop_words"]), stored["keys"]), stored["idf"]
    else:
        words = archive.to_strings(stored["words"])
        features, idf = Words(words, word_keys(words), tuple(map(str, header["pos"]))), None
    weights, bias, keys = stored["weights"], stored["bias"], features.keys
    categories = [str(category) for category in header["categories"]]
    user_words = tuple(UserWord(str(word), int(n), str(tag)) for word, n, tag in header["user_words"])
    sound = (
        header["name"] in MODELS
        and weights.shape == (len(keys), len(categories))
        and bias.shape == (len(categories),)
        and (idf is None or idf.shape == keys.shape)
        and np.isfinite(weights.sum() + bias.max())
        and np.all(keys[:-1] < keys[1:])
        and all(entry.word and "\0" not in entry.word and entry.frequency >= 0 for entry in user_words)
    )
    if not sound:
        raise ValueError("the parts of the model do not fit together")
    calibration = Calibration(**{name: float(value) for name, value in header["calibration"].items()})
    scorer = Scorer(header["name"], weights, bias, idf)
    return Model(categories, features, scorer, calibration, user_words, dict(header["about"]))
