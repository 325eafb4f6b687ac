"""`lanmu test`: scoring trained models on other labelled news. It stores nothing, and changes no model."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lanmu.base.messages import LanmuError, Note, OnProgress, Progress, list_names
from lanmu.base.workers import Workers
from lanmu.corpus.categories import Renames, category_key, display_name
from lanmu.corpus.document import Content, in_batches
from lanmu.corpus.request import Request, Source, TableNote
from lanmu.corpus.split import IdRanges
from lanmu.evaluate.scores import Answers, ModelScores, score_answers
from lanmu.evaluate.stage import answer_batch
from lanmu.segment.labels import NOT_CHOSEN, Spellings
from lanmu.segment.problems import Problem, flaw_problems, usable_documents
from lanmu.segment.reprints import are_among
from lanmu.segment.sketches import Sketched, Texts
from lanmu.tagger.batch import ARTICLE_LENGTH
from lanmu.tagger.documents import check_mostly_words, tag_contents
from lanmu.train.model import Model, workers_for


@dataclass(frozen=True)
class OtherNewsReport:
    """What `lanmu test --json` prints."""

    test_documents: int  # those that were scored
    models: dict[str, ModelScores]
    unknown_categories: dict[str, int]  # the documents of each category that the models lack
    problems: dict[str, Problem]
    outside: int  # documents outside the chosen categories or ids
    notes: list[Note]
    tables: list[TableNote]


@dataclass
class _Chooser:
    """Gives each document the models' number for its category, and counts those that it cannot."""

    request: Request
    categories: list[str]
    trained_renames: Renames  # those of the corpus that the models were trained on
    ids: list[str] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    unlabelled_ids: list[str] = field(default_factory=list)
    unknown: Counter[str] = field(default_factory=Counter)
    outside: int = 0

    def contents(self, source: Source) -> Iterator[Content]:
        settings = self.request.options
        spellings = Spellings(settings)
        numbers = IdRanges.parse(settings.test_ids, "--test-ids") if settings.test_ids else None
        label_of_key, label_of_spelling = self._label_of_key(spellings.renames), dict[str, int | None]()
        for document in source.documents:
            category = document.category
            if not category:
                self.unlabelled_ids.append(document.id)
                continue
            if spellings.number_of(category) == NOT_CHOSEN or (numbers and document.number not in numbers):
                self.outside += 1
                continue
            if category not in label_of_spelling:
                label_of_spelling[category] = label_of_key.get(category_key(category))
            if (label := label_of_spelling[category]) is None:
                self.unknown[category] += 1
                continue
            self.ids.append(document.id)
            self.labels.append(label)
            yield document.content()
        spellings.check_asked_exist()
        self._check()

    def _label_of_key(self, given: Renames) -> dict[str, int]:
        known = {category_key(name): label for label, name in enumerate(self.categories)}
        for old_key, new in given.new_names.items():
            if category_key(new) not in known:
                raise LanmuError(
                    "--rename {old}={new}: the model has no such category. Choose from {names}.",
                    old=given.old_names[old_key],
                    new=new,
                    names=list_names(map(display_name, self.categories), 20),
                )
        new_keys = {
            old: category_key(new) for old, new in (self.trained_renames.new_names | given.new_names).items()
        }
        # Two folders that were swapped in the training corpus need not be swapped here.
        kept = {old: new for old, new in new_keys.items() if old in given.new_names or old not in known}
        return known | {old: known[new] for old, new in kept.items() if new in known}

    def _check(self) -> None:
        corpus = self.request.options.corpus_path
        if self.unknown and not self.ids:
            raise LanmuError(
                "{corpus}: none of its categories ({unknown}) is among the model's ({names}). Match them "
                "with --rename OLD=NEW.",
                corpus=corpus,
                unknown=list_names(self.unknown),
                names=list_names(map(display_name, self.categories)),
            )
        if self.outside and not self.ids:
            raise LanmuError(
                "{corpus}: no document is within the chosen categories and ids. Widen them.", corpus=corpus
            )
        if not self.ids:
            raise LanmuError(
                "{corpus}: it has no documents with a category. `lanmu predict` needs none.", corpus=corpus
            )


@dataclass(frozen=True)
class _Answered:
    answers: dict[str, Answers]
    flaws: np.ndarray
    sketched: Sketched


def score_other_news(
    models: list[Model],
    source: Source,
    request: Request,
    workers: Workers,
    on_progress: OnProgress,
) -> OtherNewsReport:
    """The models must share their categories and preparation."""
    chooser, parts, done = _Chooser(request, models[0].categories, Renames(models[0].about.rename)), [], 0
    batches = in_batches(chooser.contents(source), Content.size)
    for model in models:
        model.expect(source.document_count or 0)
    for part in workers_for(models, workers).map(_answer_contents, batches, models, request.options.encoding):
        parts.append(part)
        done += len(part.flaws)
        if not any(model.has_encoder for model in models):  # An encoder reports its own progress.
            on_progress(Progress("tagging", done, source.document_count))

    ids, flaws = np.array(chooser.ids, object), np.concatenate([part.flaws for part in parts])
    check_mostly_words(str(request.options.corpus_path), flaws)
    is_usable = usable_documents(str(request.options.corpus_path), ids, flaws)
    labels, sketched = np.array(chooser.labels), Sketched.join([part.sketched for part in parts])
    problems = flaw_problems(ids, flaws) | {"unlabelled": Problem.of(chooser.unlabelled_ids)}
    is_learned = is_usable & _are_learned(sketched.texts(), models)
    if models[0].is_final:
        problems["learned_by_final"], is_usable = Problem.of(ids[is_learned]), is_usable & ~is_learned
        if not is_usable.any():
            raise LanmuError(
                "{corpus}: the final model was trained on all of these documents or their reprints, so "
                "they cannot test it. Name other news, or read the report of the evaluated model.",
                corpus=request.options.corpus_path,
            )
    is_checked = all(model.knows_reprints for model in models)
    if is_checked:
        problems["also_in_training"] = Problem.of(ids[is_learned & is_usable])
    scores = {}
    for model in models:
        answers = Answers.join([part.answers[model.name] for part in parts])[is_usable]
        scores[model.name] = score_answers(
            model.categories,
            labels[is_usable],
            answers,
            sketched.lengths[is_usable],
            is_learned[is_usable] if is_checked else None,
            model.calibration,
        )
    return OtherNewsReport(
        test_documents=int(is_usable.sum()),
        models=scores,
        unknown_categories=dict(chooser.unknown),
        problems=problems,
        outside=chooser.outside,
        notes=request.log.notes + request.idle_options(),
        tables=request.log.tables,
    )


def _are_learned(texts: Texts, models: list[Model]) -> np.ndarray:
    """Which texts are copies or reprints of what any of the models learned, as far as their files tell."""
    known = [model.learned for model in models if model.learned]
    if known and all(model.knows_reprints for model in models):
        return are_among(texts.halved(), Texts.join(known))
    return np.isin(texts.fingerprints, [own.fingerprints for own in known[:1]])


def _answer_contents(contents: list[Content], models: list[Model], encoding: str | None) -> _Answered:
    batch = tag_contents(contents, encoding, models[0].preparation)
    for model in models:  # The middles are more texts to read.
        model.expect(int((batch.lengths > ARTICLE_LENGTH).sum()))
    answers = answer_batch(batch, np.arange(len(batch)), models)
    return _Answered(answers, batch.flaws, Sketched.of(batch))
