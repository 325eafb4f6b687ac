"""Classifying files and tables of new text, and handing a table back with its answers."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from lanmu.base.files import creating
from lanmu.base.messages import LanmuError, Note, Progress, tr
from lanmu.base.workers import Workers
from lanmu.corpus.document import Content, Document, in_batches
from lanmu.corpus.file_types import is_table
from lanmu.corpus.readers import read_new_text
from lanmu.corpus.request import ReadingLog, Request
from lanmu.corpus.tables.excel import is_packed
from lanmu.corpus.tables.table import LaidOutTable, TableRow
from lanmu.corpus.tree import disk_file
from lanmu.corpus.unpacking import TAR_SUFFIXES
from lanmu.models.bert_features import has_encoder, workers_for
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import check_mostly_words
from lanmu.tools.predict import Cutoff, Prediction, PredictionCounts, Promise, predict_batch
from lanmu.tools.sheets.answers import AnswerColumns, Answered, answered_tables, as_new_sheet, listing_sheet
from lanmu.tools.sheets.writing import save_sheets
from lanmu.train.model import Model

_FLAW_NOTES = {Flaw.DAMAGED: "new_damaged", Flaw.GIBBERISH: "new_gibberish", Flaw.GARBLED: "new_garbled"}


@dataclass
class Predictor:
    """It answers a batch at a time, so input of any size takes the same memory."""

    model: Model
    request: Request
    workers: Workers
    cutoff: Cutoff
    top: int
    counts: PredictionCounts = field(default_factory=PredictionCounts)
    _flawed: dict[Flaw, list[str]] = field(default_factory=lambda: {flaw: [] for flaw in _FLAW_NOTES})

    def predict(
        self, batches: Iterable[list[Content]], *, ranks: int = 1, is_typed: bool = False
    ) -> Iterator[list[Prediction]]:
        """Someone who types waits for each answer, and may well type a line of gibberish."""
        shared = self.model, self.request.options.encoding, max(self.top, ranks), self.cutoff
        workers = Workers(1) if is_typed else workers_for([self.model], self.workers)
        for batch in workers.map(predict_batch, batches, *shared):
            for prediction in (one for one in batch if one.flaw):
                self._flawed[prediction.flaw].append(prediction.id)
            if (gibberish := self._flawed[Flaw.GIBBERISH]) and not self.counts.documents and not is_typed:
                flaws = np.array([one.flaw for one in batch])
                check_mostly_words(tr("The document {id}", id=gibberish[0]), flaws)
            self.counts.add(batch, self.cutoff)
            yield batch

    def expect(self, paths: Iterable[Path]) -> None:
        """Counting the documents first is quick beside encoding them, and gives the time that is left."""
        if has_encoder(self.model):
            request = replace(self.request, log=ReadingLog())
            sources = (read_new_text(path, request) for path in paths if path.is_file() or path.is_dir())
            workers_for([self.model], self.workers, sum(1 for _ in chain.from_iterable(sources)))

    @property
    def promise(self) -> Promise | None:
        return self.counts.promise(self.model, self.cutoff)

    def notes(self) -> list[Note]:
        """About the documents that could not be read, and about a promise that cannot be made."""
        notes = [Note.listing(_FLAW_NOTES[flaw], ids) for flaw, ids in self._flawed.items() if ids]
        notes += [Note(self.promise)] if self.promise and self.promise is not Promise.MADE else []
        return [*self.request.notes(), *notes]

    def write_table(self, documents: Iterator[Document], table: LaidOutTable | None, output: Path) -> None:
        """`table` is the first of the file whose rows the documents are. Without it, they are listed."""
        from lanmu.tools.sheets.extending import extend_workbook

        columns = AnswerColumns(
            self.model.categories, self.top, bool(self.cutoff.confidence), self.request.options.encoding
        )
        answers = self.answers(documents)
        if table is None:
            save_sheets([listing_sheet(answers, columns)], output)
        elif table.table.file.suffix == output.suffix.lower() != ".csv" and is_packed(table.table.file):
            with creating(output) as file:
                extend_workbook(table.table.file, answered_tables(answers, columns), columns, file)
        else:
            save_sheets((as_new_sheet(one, columns) for one in answered_tables(answers, columns)), output)
            if table.table.sheet:
                self.workers.on_event(Note("values_only", output.name))

    def answers(self, documents: Iterator[Document]) -> Iterator[Answered]:
        waiting = deque[tuple[Document, Content]]()

        def contents() -> Iterator[Content]:
            for document in documents:
                waiting.append((document, document.content()))
                yield waiting[-1][1]

        for number, batch in enumerate(self.predict(in_batches(contents(), Content.size), ranks=2)):
            # One batch is over in a moment, and an encoder reports its own progress.
            if number and not has_encoder(self.model):
                self.workers.on_event(Progress("classifying", self.counts.documents, None))
            yield from (Answered(*waiting.popleft(), prediction) for prediction in batch)


def find_table(
    paths: Sequence[Path], documents: Iterator[Document]
) -> tuple[LaidOutTable | None, Iterator[Document]]:
    """The first table, if the input is one file of tables, and the documents again."""
    first = next(documents, None)
    if first is None:
        if len(paths) == 1 and is_table(disk_file(paths[0])):
            raise LanmuError(
                "{path}: the table has no rows to classify, so nothing was written.", path=paths[0]
            )
        return None, documents
    is_one_file = (
        len(paths) == 1 and paths[0].is_file() and not paths[0].name.lower().endswith((".zip", *TAR_SUFFIXES))
    )
    return first.table if is_one_file and isinstance(first, TableRow) else None, chain([first], documents)
