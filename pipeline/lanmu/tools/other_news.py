"""`lanmu test`: scoring trained models on other labelled news. It stores nothing, and changes no model."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lanmu.base.messages import LanmuError, Note, Progress, list_names
from lanmu.base.settings import Settings
from lanmu.base.workers import THREADS, Workers
from lanmu.corpus.categories import Renames, category_key, display_name
from lanmu.corpus.document import Content, in_batches
from lanmu.corpus.readers import CorpusFiles, open_request, read_corpus
from lanmu.corpus.request import TableNote
from lanmu.corpus.split import IdRanges
from lanmu.evaluate.scores import Answers, ModelScores, score_answers
from lanmu.evaluate.stage import classify
from lanmu.models.bert_features import has_encoder, workers_for
from lanmu.segment.labels import Chooser
from lanmu.segment.problems import Problem, flaw_problems, usable_documents
from lanmu.segment.reprints import are_among
from lanmu.segment.sketches import Sketched, Texts
from lanmu.segment.store import DocumentSet
from lanmu.tagger.documents import check_mostly_words, tag_contents
from lanmu.tools.middles import answers_on_middles, with_middles
from lanmu.train.model import Model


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


@dataclass(frozen=True)
class _Answered:
    flaws: np.ndarray
    sketched: Sketched
    answers: dict[str, Answers]
    on_middles: dict[str, np.ndarray]


def score_other_news(
    models: list[Model], settings: Settings, workers: Workers, own_paths: Collection[Path] = ()
) -> OtherNewsReport:
    """The models must share their categories and preparation. `own_paths` are no part of the corpus."""
    corpus, ids, labels, unknown = str(settings.corpus_path), list[str](), list[int](), Counter[str]()
    id_ranges = IdRanges.parse(settings.test_ids, "--test-ids") if settings.test_ids else None
    label_of_key, key_of = _label_of_key(models[0], Renames(settings.rename)), cache(category_key)

    def known_contents() -> Iterator[Content]:
        for document in chooser.choose(
            lambda one: True if not id_ranges or one.number in id_ranges else None
        ):
            if (label := label_of_key.get(key_of(document.category))) is None:
                unknown[document.category] += 1
            else:
                ids.append(document.id)
                labels.append(label)
                yield document.content()

    with open_request(settings, workers.folder) as request:
        chooser = Chooser(read_corpus(CorpusFiles.find(settings, own_paths), request), settings)
        parts = list(
            _answer(known_contents(), models, settings.encoding, workers, chooser.source.document_count)
        )
    if not parts:
        raise _nothing_to_score(chooser, unknown, models[0].categories)

    all_ids, flaws = np.array(ids, object), np.concatenate([part.flaws for part in parts])
    check_mostly_words(corpus, flaws)
    is_usable = usable_documents(corpus, all_ids, flaws)
    sketched = Sketched.join([part.sketched for part in parts])
    problems = flaw_problems(all_ids, flaws) | {"unlabelled": Problem.of(chooser.unlabelled_ids)}
    is_learned = is_usable & _are_learned(sketched.texts(), models)
    if models[0].is_final:
        problems["learned_by_final"], is_usable = Problem.of(all_ids[is_learned]), is_usable & ~is_learned
        if not is_usable.any():
            raise LanmuError(
                "{corpus}: the final model was trained on all of these documents or their reprints, so "
                "they cannot test it. Name other news, or read the report of the evaluated model.",
                corpus=corpus,
            )
    is_overlap = is_learned[is_usable] if all(model.knows_reprints for model in models) else None
    if is_overlap is not None:
        problems["also_in_training"] = Problem.of(all_ids[is_usable][is_overlap])

    scores, truth = {}, np.array(labels)[is_usable]
    for model in models:
        answers = Answers.join([part.answers[model.name] for part in parts])[is_usable]
        on_middles = np.concatenate([part.on_middles[model.name] for part in parts])[is_usable]
        whole = score_answers(model.categories, truth, answers, is_overlap, model.calibration)
        scores[model.name] = with_middles(whole, on_middles == truth, sketched.lengths[is_usable])
    return OtherNewsReport(
        len(truth), scores, dict(unknown), problems, chooser.outside, request.notes(), request.log.tables
    )


def _label_of_key(model: Model, given: Renames) -> dict[str, int]:
    """The model's number for each category, under the renames that it was trained with and those given."""
    known = {category_key(name): label for label, name in enumerate(model.categories)}
    for old_key, new in given.new_names.items():
        if category_key(new) not in known:
            raise LanmuError(
                "--rename {old}={new}: the model has no such category. Choose from {names}.",
                old=given.old_names[old_key],
                new=new,
                names=list_names(map(display_name, model.categories), 20),
            )
    new_names = Renames(model.about.rename).new_names | given.new_names
    # Two folders that were swapped in the training corpus need not be swapped here.
    kept = {
        old: category_key(new) for old, new in new_names.items() if old in given.new_names or old not in known
    }
    return known | {old: known[new] for old, new in kept.items() if new in known}


def _nothing_to_score(chooser: Chooser, unknown: Collection[str], categories: list[str]) -> LanmuError:
    if unknown:
        return LanmuError(
            "{corpus}: none of its categories ({unknown}) is among the model's ({names}). Match them "
            "with --rename OLD=NEW.",
            corpus=chooser.corpus,
            unknown=list_names(unknown),
            names=list_names(map(display_name, categories)),
        )
    if chooser.outside:
        return LanmuError(
            "{corpus}: no document is within the chosen categories and ids. Widen them.",
            corpus=chooser.corpus,
        )
    return LanmuError(
        "{corpus}: it has no documents with a category. `lanmu predict` needs none.", corpus=chooser.corpus
    )


def _are_learned(texts: Texts, models: list[Model]) -> np.ndarray:
    """Which texts are copies or reprints of what any of the models learned, as far as their files tell."""
    known = [model.learned for model in models if model.learned]
    if known and all(model.knows_reprints for model in models):
        return are_among(texts.halved(), Texts.join(known))
    return np.isin(texts.fingerprints, [own.fingerprints for own in known[:1]])


def _answer(
    contents: Iterator[Content],
    models: list[Model],
    encoding: str | None,
    workers: Workers,
    total: int | None,
) -> Iterator[_Answered]:
    done, batches = 0, in_batches(contents, Content.size)
    for part in workers_for(models, workers, total or 0).map(_answer_batch, batches, models, encoding):
        done += len(part.flaws)
        if not any(map(has_encoder, models)):  # An encoder reports its own progress.
            workers.on_event(Progress("tagging", done, total))
        yield part


def _answer_batch(contents: list[Content], models: list[Model], encoding: str | None) -> _Answered:
    batch = tag_contents(contents, encoding, models[0].preparation)
    answers = classify(documents := DocumentSet.of(batch), models)
    return _Answered(
        batch.flaws, Sketched.of(batch), answers, answers_on_middles(documents, answers, models, THREADS)
    )
