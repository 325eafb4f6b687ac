"""Classifying new text with a trained model, and handing a table back with its answers."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from lanmu.base.files import check_is_new, creating
from lanmu.base.messages import LanmuError, Note, Progress, tr
from lanmu.base.settings import Options, Settings, Use, options_for
from lanmu.base.workers import Workers
from lanmu.corpus.document import Content, Document, in_batches
from lanmu.corpus.file_types import is_table
from lanmu.corpus.readers import read_new_text, readers
from lanmu.corpus.request import ReadingLog, Request
from lanmu.corpus.tables.excel import is_packed
from lanmu.corpus.tables.table import LaidOutTable
from lanmu.corpus.tree import disk_file
from lanmu.corpus.unpacking import TAR_SUFFIXES, Spool
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import check_mostly_words
from lanmu.tools.predict import Cutoff, Prediction, PredictionCounts, Promise, choose_cutoff, predict_batch
from lanmu.tools.sheets.answers import AnswerColumns, Answered, answered_tables, as_new_sheet, listing_sheet
from lanmu.tools.sheets.writing import check_sheet_name, write_sheets
from lanmu.train.model import Model, workers_for
from lanmu.workspace.choosing import ChosenModel
from lanmu.workspace.results import OnEvent, PredictResult

_FLAW_NOTES = {Flaw.DAMAGED: "new_damaged", Flaw.GIBBERISH: "new_gibberish", Flaw.GARBLED: "new_garbled"}


@dataclass(frozen=True)
class PredictOptions:
    reading: Options
    top: int = 1
    min_confidence: float | None = None
    precision: float | None = None
    by_line: bool = False


@dataclass
class Predictor:
    """It answers a batch at a time, so input of any size takes the same memory."""

    model: Model
    request: Request
    workers: Workers
    cutoff: Cutoff
    top: int
    refuses_gibberish: bool = True  # if the first batch is mostly that
    counts: PredictionCounts = field(default_factory=PredictionCounts)
    _flawed: dict[Flaw, list[str]] = field(default_factory=lambda: {flaw: [] for flaw in _FLAW_NOTES})

    def predict(self, batches: Iterable[list[Content]], ranks: int = 1) -> Iterator[list[Prediction]]:
        shared = self.model, self.request.options.encoding, max(self.top, ranks), self.cutoff
        for batch in self.workers.map(predict_batch, batches, *shared):
            self._count(batch)
            yield batch

    def expect(self, paths: Iterable[Path]) -> None:
        """Counting the documents first is quick beside encoding them, and gives the time that is left."""
        if self.model.has_encoder:
            request = replace(self.request, log=ReadingLog())
            self.model.expect(
                sum(
                    1
                    for path in paths
                    if path.is_file() or path.is_dir()
                    for _ in read_new_text(path, request)
                )
            )

    def _count(self, batch: list[Prediction]) -> None:
        for prediction in (prediction for prediction in batch if prediction.flaw):
            self._flawed[prediction.flaw].append(prediction.id)
        counts, gibberish = self.counts, self._flawed[Flaw.GIBBERISH]
        if gibberish and not counts.documents and self.refuses_gibberish:
            check_mostly_words(
                tr("The document {id}", id=gibberish[0]), np.array([prediction.flaw for prediction in batch])
            )
        counts.add(batch, self.cutoff)

    @property
    def promise(self) -> Promise | None:
        return self.counts.promise(self.model, self.cutoff)

    def notes(self) -> list[Note]:
        """About the documents that could not be read, and about a promise that cannot be made."""
        notes = [Note.listing(_FLAW_NOTES[flaw], ids) for flaw, ids in self._flawed.items() if ids]
        notes += [Note(self.promise)] if self.promise and self.promise is not Promise.MADE else []
        return [*self.request.log.notes, *self.request.idle_options(), *notes]

    def write_table(
        self, documents: Iterator[Document], table: LaidOutTable | None, output: Path, on_event: OnEvent
    ) -> None:
        """`table` is the first of the file whose rows the documents are. Without it, they are listed."""
        from lanmu.tools.sheets.extending import extend_workbook

        columns = AnswerColumns(
            self.model.categories, self.top, bool(self.cutoff.confidence), self.request.options.encoding
        )
        answers, suffix = self.answers(documents, on_event), output.suffix.lower()
        is_extended = (
            table is not None and table.table.file.suffix == suffix != ".csv" and is_packed(table.table.file)
        )
        if not is_extended:  # An .xlsm file can come back as one.
            check_sheet_name(output)
        with creating(output) as file:
            if table is None:
                write_sheets([listing_sheet(answers, columns)], file, output)
            elif is_extended:
                extend_workbook(table.table.file, answered_tables(answers, columns), columns, file)
            else:
                write_sheets(
                    (as_new_sheet(one, columns) for one in answered_tables(answers, columns)), file, output
                )
        if table and table.table.sheet and not is_extended:
            on_event(Note("values_only", output.name))

    def answers(self, documents: Iterator[Document], on_event: OnEvent) -> Iterator[Answered]:
        waiting = deque[tuple[Document, Content]]()

        def contents() -> Iterator[Content]:
            for document in documents:
                waiting.append((document, document.content()))
                yield waiting[-1][1]

        for number, batch in enumerate(self.predict(in_batches(contents(), Content.size), ranks=2)):
            # One batch is over in a moment, and an encoder reports its own progress.
            if number and not self.model.has_encoder:
                on_event(Progress("classifying", self.counts.documents, None))
            yield from (Answered(*waiting.popleft(), prediction) for prediction in batch)


@contextmanager
def start_predictor(chosen: ChosenModel, options: PredictOptions, workers: Workers) -> Iterator[Predictor]:
    model = chosen.model
    if others := [name for name in options.reading if name not in options_for(Use.PREDICT)]:
        raise LanmuError(
            "predict() changes no model, so it takes no {option}. Give that to run().", option=others[0]
        )
    cutoff = choose_cutoff(model, options.min_confidence, options.precision)
    settings = Settings().updated(options.reading)
    with closing(Spool(chosen.scratch)) as spool:
        request = Request(
            readers(),
            settings,
            spool,
            is_new_text=True,
            trained_columns=model.about.text_columns,
            by_line=options.by_line,
        )
        yield Predictor(
            model, request, workers_for([model], workers), cutoff, min(options.top, len(model.categories))
        )


def predict_source(
    source: Path,
    output: Path | None,
    chosen: ChosenModel,
    options: PredictOptions,
    workers: Workers,
    on_event: OnEvent,
) -> PredictResult:
    if not source.exists():
        raise LanmuError("{path}: no such file or folder. Check the path.", path=source)
    check_is_new(output)
    with start_predictor(chosen, options, workers) as predictor:
        predictor.expect([source])
        documents, predictions = read_new_text(source, predictor.request), []
        if output:
            table, documents = find_table([source], documents)
            predictor.write_table(documents, table, output, on_event)
        else:
            predictions = [answer.prediction for answer in predictor.answers(documents, on_event)]
    for note in predictor.notes():
        on_event(note)
    return PredictResult(
        chosen.path, chosen.model.is_final, predictor.cutoff, predictor.counts, predictor.promise, predictions
    )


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
    return first.table if is_one_file else None, chain([first], documents)
