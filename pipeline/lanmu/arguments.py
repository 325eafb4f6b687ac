"""Checking what a caller gives `Classifier`: texts, categories, weights and stop words."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from lanmu.base.decoding import check_length
from lanmu.base.messages import LanmuError, tr
from lanmu.base.settings import SHIPPED_STOP_LIST
from lanmu.corpus.categories import MAX_CATEGORIES, category_key
from lanmu.dictionary.stopwords import read_stop_lists


def check_texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes):
        raise LanmuError("Give a list of texts, not one text. For a single text, write [text].")
    if getattr(X, "ndim", 1) == 2:  # Iterating over a DataFrame would give its column names.
        if X.shape[1] != 1:
            raise LanmuError("Give one column of texts, not {count} columns.", count=X.shape[1])
        X = np.asarray(X)[:, 0]
    texts = list(X)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise LanmuError(
                "Text {index} is {kind}, not str. Decode bytes, and fill gaps with ''.",
                index=index,
                kind=type(text).__name__,
            )
        check_length(tr("Text {index}", index=index), text)
    return texts


def check_categories(y: Any, text_count: int) -> np.ndarray:
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, object)  # Otherwise numpy would make "nan" a category.
    y = column_or_1d(y, warn=True)
    if len(y) != text_count:
        raise LanmuError(
            "There are {text_count:,} texts but {count:,} categories. Give one category for each text.",
            text_count=text_count,
            count=len(y),
        )
    if y.dtype.kind == "f":
        check_classification_targets(y)
    return y


def number_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different categories in order, and each text's index among them."""
    try:
        classes, labels = np.unique(y, return_inverse=True)
    except TypeError:
        raise LanmuError(
            "Some categories are missing, or of another type. Give all strings or all integers."
        ) from None
    # Spellings of one category, such as 财经 and C000008, all take the first of them.
    keys = [
        category_key(category) if isinstance(category, str) else category for category in classes.tolist()
    ]
    first_spellings = {key: label for label, key in reversed(list(enumerate(keys)))}
    kept, new_labels = np.unique([first_spellings[key] for key in keys], return_inverse=True)
    classes, labels = classes[kept.astype(int)], new_labels[labels]
    if not 2 <= len(classes) <= MAX_CATEGORIES:
        raise LanmuError(
            "There are {count:,} different categories. Give from 2 to {limit:,}.",
            count=len(classes),
            limit=MAX_CATEGORIES,
        )
    return classes, labels


def check_weights(sample_weight: Any, text_count: int) -> np.ndarray:
    weights = np.ones(text_count) if sample_weight is None else np.asarray(sample_weight, float)
    if (
        weights.shape != (text_count,)
        or not np.isfinite(weights).all()
        or (weights < 0).any()
        or not weights.any()
    ):
        raise LanmuError("sample_weight: give a number of 0 or more for each text, and not 0 for all.")
    return weights


def stop_lines(stopwords: object) -> list[str]:
    given = SHIPPED_STOP_LIST if stopwords is None else stopwords
    if isinstance(given, str | os.PathLike):
        return read_stop_lists([Path(given)])
    if not isinstance(given, Collection) or getattr(given, "ndim", 1) != 1:
        raise LanmuError("stopwords: give the path of a file, or a list of words.")
    for word in given:
        if not isinstance(word, str) or word.lower().endswith(".txt"):
            raise LanmuError(
                "stopwords: {word!r} is not a word. Give one path, or a list of words.", word=word
            )
    return list(given)
