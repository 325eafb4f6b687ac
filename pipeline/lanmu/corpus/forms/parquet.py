"""Parquet tables, which need the extra `parquet`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lanmu.base.messages import LanmuError
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tables.table import Table, cell_text, read_table
from lanmu.corpus.tree import Entry, File
from lanmu.corpus.unpacking import allowed_size, expands_too_far

BATCH_ROWS = 64


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, File) and entry.suffix == ".parquet"


def read(file: File, request: Request) -> Source:
    with _opened(file) as table:
        groups = (table.metadata.row_group(number) for number in range(table.num_row_groups))
        if sum(group.total_byte_size for group in groups) > allowed_size(file):
            raise expands_too_far(file)
        header, class_names = table.schema_arrow.names, _class_names(table.schema_arrow.metadata)

    def rows() -> Iterator[list[str]]:
        with _opened(file) as table:
            for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
                columns = [
                    [class_names.get(name, {}).get(text, text) for text in map(cell_text, column.to_pylist())]
                    for name, column in zip(header, batch.columns, strict=True)
                ]
                yield from map(list, zip(*columns, strict=True))

    return read_table(Table(file, file.name, rows, header=header), request)


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise LanmuError(
            '{path}: Parquet needs the extra `parquet`. Run pip install ".[parquet]" in lanmu\'s checkout, '
            "or else pip install pyarrow",
            path=file.path,
        ) from None
    with file.open() as binary:
        try:
            yield pyarrow.parquet.ParquetFile(binary, buffer_size=1 << 20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError):
            raise LanmuError(
                "{path}: this is not a readable Parquet file. Download it again.", path=file.path
            ) from None


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[str, str]]:
    """The names that a Hugging Face data set stores for the ids in each column of labels."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: {"-1": ""} | {str(number): str(name) for number, name in enumerate(feature["names"])}
            for column, feature in features.items()
            if isinstance(feature, dict) and "names" in feature
        }
    return {}
