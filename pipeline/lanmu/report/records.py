"""Predictions as the objects of `predict --json`, which the server sends too."""

from functools import lru_cache

from lanmu.corpus.categories import display_name
from lanmu.tools.predict import Prediction

_name_of = lru_cache(maxsize=1024)(display_name)


def prediction_record(one: Prediction, top: int) -> dict[str, object]:
    record: dict[str, object] = {"id": one.id, "category": one.category, "confidence": one.confidence}
    record |= {"name": _name_of(one.category)} if one.category is not None else {"reason": one.reason}
    if top > 1:
        record["top"] = [{"category": category, "confidence": chance} for category, chance in one.top]
    return record
