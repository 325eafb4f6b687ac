"""Chinese news classification. The names below are the whole Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lanmu.base import source  # noqa: F401  It notes when the code was loaded.
from lanmu.base.messages import LanmuError
from lanmu.base.version import VERSION

if TYPE_CHECKING:
    from lanmu.classifier import Classifier
    from lanmu.tagger.tagger import tag
    from lanmu.tools.explain import Explanation
    from lanmu.workspace.workspace import Workspace

__version__ = VERSION
__all__ = ["Classifier", "Explanation", "LanmuError", "Workspace", "tag"]

# These are imported on first use, because every command loads this file and scikit-learn takes a second.
_MODULES = {
    "Classifier": "classifier",
    "Explanation": "train.explain",
    "Workspace": "workspace.workspace",
    "tag": "tagger.tagger",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lanmu' has no attribute {name!r}")
    return getattr(import_module(f"lanmu.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
