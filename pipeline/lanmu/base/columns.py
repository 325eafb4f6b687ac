"""Dataclasses whose fields are arrays with an entry for each document."""

from collections.abc import Sequence
from typing import Self

import numpy as np


class Columns:
    """A base for such a dataclass. It can be joined and indexed like one array."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(**{name: array[chosen] for name, array in vars(self).items()})
