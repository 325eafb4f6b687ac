"""Chinese news classification. The names below are the whole Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lanmu.base.errors import LanmuError

if TYPE_CHECKING:
    from lanmu.classifier import Classifier
    from lanmu.tagger.tagger import tag
    from lanmu.train.explain import Explanation

__version__ = "0.1.0"
__all__ = ["Classifier", "Explanation", "LanmuError", "tag"]

# Imported on first use: every command loads this file, and scikit-learn takes a second.
_MODULES = {"Classifier": "classifier", "Explanation": "train.explain", "tag": "tagger.tagger"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lanmu' has no attribute {name!r}")
    return getattr(import_module(f"lanmu.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
