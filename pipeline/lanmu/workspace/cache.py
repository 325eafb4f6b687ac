"""The one cache. A result is made again when its key differs: a digest of its code and its inputs."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from scipy import sparse

from lanmu.base import archive
from lanmu.base.digests import digest
from lanmu.base.source import code_digest
from lanmu.workspace.folder import WorkFolder

T = TypeVar("T")
Memory = dict[str, tuple[str, Any]]  # each result with its key, by its name
_ARRAY, _MATRIX = "\0array", "\0matrix"


@dataclass
class Cache:
    """`forced` names the stages that are done again in any case.

    A workspace that stays loaded hands its `memory` from one run to the next.
    """

    work: WorkFolder
    forced: Collection[str] = ()
    memory: Memory = field(default_factory=dict)
    _code: dict[tuple[str, ...], str] = field(default_factory=dict)

    def key(self, code: tuple[str, ...], *inputs: object) -> str:
        """`code` names the modules that make the result."""
        if code not in self._code:
            self._code[code] = code_digest(*code)
        return digest(self._code[code], inputs)

    def is_due(self, stage: str, output: str, key: str) -> bool:
        """Whether one of the user's files, such as dict.txt, must be written. The ledger holds its key."""
        return stage in self.forced or not self.work.outputs.is_current(output, key)

    def get(
        self,
        stage: str,
        name: str,
        kind: type[T],
        key: str,
        make: Callable[[], T],
        *,
        may_save: bool = True,
        is_whole: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """The result from memory, or else from its file, or else from `make`."""
        path, (known_key, result) = self.work.cache / f"{name}.zip", self.memory.get(name, ("", None))
        if known_key != key:
            result = None if stage in self.forced else _load(path, key, kind)
        if result is None or not is_whole(result):
            result = make()
            if may_save:
                _save(path, key, result)
        self.memory[name] = key, result
        return result


def _save(path: Path, key: str, result: object) -> None:
    """Dataclasses are stored as JSON, in which a number stands for each array."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> object:
        if sparse.issparse(value):
            return {_MATRIX: [*map(set_aside, (value.data, value.indices, value.indptr)), value.shape]}
        arrays[name := str(len(arrays))] = value
        return {_ARRAY: name}

    text = json.dumps(msgspec.to_builtins(result, enc_hook=set_aside))
    archive.save(path, key, arrays | {"result": archive.from_strings([text])})


def _load(path: Path, key: str, kind: type[T]) -> T | None:
    stored = archive.Archive(path)

    def put_back(value: dict[str, Any]) -> object:
        if _MATRIX in value:
            *parts, shape = value[_MATRIX]
            return sparse.csr_array(tuple(parts), tuple(shape))
        return stored[value[_ARRAY]] if _ARRAY in value else value

    with suppress(FileNotFoundError, archive.DamagedArchive, msgspec.ValidationError):
        if stored.header(str) == key:
            (text,) = archive.to_strings(stored["result"])
            return msgspec.convert(json.loads(text, object_hook=put_back), kind)
    return None
