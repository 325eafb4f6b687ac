"""The list of models. A new model needs a file and a line here: see docs/extending.md."""

from collections.abc import Collection, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lanmu.base.messages import LanmuError
from lanmu.base.settings import Use, options_for

if TYPE_CHECKING:
    from lanmu.train.learner import Learner

# Each model's name, and where its `Learner` is. A learner's module is imported only when it is used.
# They go from the most accurate to the least, as cross-validation on news ranks them.
MODELS = {
    "bert": "lanmu.models.bert:BERT",
    "svm": "lanmu.models.svm:SVM",
    "cnb": "lanmu.train.naive_bayes:CNB",
    "nb-idf": "lanmu.train.naive_bayes:NB_IDF",
    "nb": "lanmu.train.naive_bayes:NB",
    "direct": "lanmu.train.naive_bayes:DIRECT",
    "nb-set": "lanmu.train.naive_bayes:NB_SET",
    "nb-df": "lanmu.train.naive_bayes:NB_DF",
    "direct-set": "lanmu.train.naive_bayes:DIRECT_SET",
    "sum-idf": "lanmu.train.naive_bayes:SUM_IDF",
    "sum": "lanmu.train.naive_bayes:SUM",
}
FEW_DOCUMENTS, SHORT_LENGTH = 100, 60  # in the median category, and characters in the median document
AUDIT_MODEL = "svm"  # It judges the labels, unless `audit` is given another.


def learner_for(name: str) -> "Learner":
    return resolve_name(MODELS[name])


def rank_of(name: str) -> int:
    """0 for the most accurate kind of model."""
    return list(MODELS).index(name)


def default_model(names: Iterable[str]) -> str:
    """The one of these that every command and page means, unless the user names another."""
    return min(names, key=rank_of)


def any_uses_dictionary(names: Iterable[str]) -> bool:
    return any(learner_for(name).uses_dictionary for name in names)


def idle_options(given: Iterable[str], names: Collection[str]) -> list[str]:
    """Those of the given options that shape some model, but none of these."""
    used = {option for name in names for option in learner_for(name).options}
    return [option for option in given if option in options_for(Use.MODEL) and option not in used]


def suggested_model(in_use: Collection[str], category_size: float, document_length: float) -> str | None:
    """A model that is likely to be much better on a corpus with these medians, unless it is in use."""
    is_hard = category_size < FEW_DOCUMENTS or document_length < SHORT_LENGTH
    return "bert" if is_hard and "bert" not in in_use else None


def is_model_file(choice: object) -> bool:
    """Whether --model names a file, and not a kind of model."""
    if choice is None or (isinstance(choice, str) and choice.lower() in MODELS):
        return False
    if not Path(str(choice)).exists():
        raise LanmuError(
            "--model {choice}: no such file. Give a .lanmu file, or one of {models}.",
            choice=choice,
            models=", ".join(MODELS),
        )
    return True
