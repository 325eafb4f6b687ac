"""Stage 1: read the corpus, tag its documents, and split them into training and test documents."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lanmu.base import archive
from lanmu.base.messages import LanmuError, Note
from lanmu.base.settings import Settings
from lanmu.base.workers import THREADS, Workers
from lanmu.corpus.document import Content
from lanmu.corpus.readers import CorpusFiles, open_request, read_corpus
from lanmu.corpus.split import Split, hold_out
from lanmu.segment.index import CategorySize, CorpusSummary, SegmentedCorpus
from lanmu.segment.labels import Chooser, Labelled, number_categories
from lanmu.segment.problems import Problem, copy_problems, flaw_problems, no_shared_category, usable_documents
from lanmu.segment.reprints import find_groups, groups_for_splitting, without_templates
from lanmu.segment.sketches import Texts
from lanmu.segment.store import TagStore
from lanmu.tagger.documents import Preparation, check_mostly_words


def segment_corpus(
    settings: Settings,
    workers: Workers = THREADS,
    store: TagStore | None = None,
    files: CorpusFiles | None = None,
) -> SegmentedCorpus:
    """The corpus that `settings` name, tagged and split. Call `check_split` before training on it.

    Without a `store`, the tags stay in memory.
    """
    store = store or TagStore(Preparation.of(settings.user_dict, settings.simplifies), settings.encoding)

    # Read the documents that the options choose, and give each word its part of speech.
    with open_request(settings, workers.folder) as request:
        source = read_corpus(files or CorpusFiles.find(settings), request)
        split, chooser = Split(settings, source.has_test_part), Chooser(source, settings)
        labelled = chooser.labelled(store.tag(_chosen_contents(chooser, split), workers, chooser.unread))

    summary = CorpusSummary(
        forms=source.forms,
        split=split.kind,
        notes=request.notes(),
        tables=request.log.tables,
        text_columns=request.log.text_columns,
        other_files=request.log.other_files,
        problems=flaw_problems(labelled.ids, labelled.documents.flaws)
        | {"unlabelled": Problem.of(chooser.unlabelled_ids)},
        outside=chooser.outside,
    )
    labelled = with_reprints_grouped(_readable(labelled, settings))

    # Unless the corpus or the options divide it, hold out a share of each category, with their reprints.
    if split.at_random:
        _, labels = number_categories(labelled, settings)
        groups = without_templates(labelled.documents.groups, labelled.documents.fingerprints, labels)
        labelled = replace(labelled, is_test=hold_out(groups, labels, split.share, settings.seed))
    return index_documents(labelled, summary, store.preparation, settings)


def _chosen_contents(chooser: Chooser, split: Split) -> Iterator[Content]:
    yield from (document.content() for document in chooser.choose(split.is_test))
    if chooser.outside and not chooser.ids:
        split.check(np.zeros(0, bool))
    if not chooser.ids:
        raise LanmuError(
            "{corpus}: it has no documents with a category. Check that this is the corpus.",
            corpus=chooser.corpus,
        )


def _readable(labelled: Labelled, settings: Settings) -> Labelled:
    """It is an error if most of the corpus, or of its test part, could not be read."""
    corpus, flaws = str(settings.corpus_path), labelled.documents.flaws
    check_mostly_words(corpus, flaws[~labelled.is_test])
    check_mostly_words(settings.test or corpus, flaws[labelled.is_test])
    return labelled[usable_documents(corpus, labelled.ids, flaws)]


def with_reprints_grouped(labelled: Labelled) -> Labelled:
    groups = find_groups(Texts.of(labelled.documents))
    return replace(labelled, documents=replace(labelled.documents, groups=groups))


def index_documents(
    labelled: Labelled, summary: CorpusSummary, preparation: Preparation, settings: Settings
) -> SegmentedCorpus:
    """Number the categories, and count what there is. The reprints must be grouped."""
    spellings, labels = number_categories(labelled, settings)
    documents, is_test = replace(labelled.documents, labels=labels), labelled.is_test
    sizes = (np.bincount(labels[side], minlength=len(spellings)).tolist() for side in (~is_test, is_test))
    categories = {own[0]: size for own, size in zip(spellings, map(CategorySize, *sizes), strict=True)}
    copies = copy_problems(documents, is_test)
    summary = replace(
        summary,
        categories=categories,
        notes=summary.notes + [Note.listing("one_category", own) for own in spellings if len(own) > 1],
        problems=summary.problems
        | {kind: Problem.of(labelled.ids[has_it]) for kind, has_it in copies.items()},
        pretagged=int(documents.is_pretagged.sum()),
        web_pages=int(documents.is_web_page.sum()),
        converted=int(documents.is_converted.sum()),
    )
    # The folds' groups come from the training documents alone, so no test document can change a model.
    groups, training = documents.groups.copy(), Texts.of(documents[~is_test])
    groups[~is_test] = groups_for_splitting(training, labels[~is_test])
    return SegmentedCorpus(
        summary,
        preparation,
        replace(documents, groups=groups),
        packed_ids=archive.from_strings([name.replace("\0", "") for name in labelled.ids]),
        label_hashes=labelled.label_hashes,
        is_test=is_test,
        is_also_in_training=copies["also_in_training"],
        training_sketches=training.for_keeping().sketches,
    )


def check_split(corpus: SegmentedCorpus, settings: Settings) -> None:
    """Raise an error if there is too little to train on, or to test on."""
    categories, has_parts = corpus.summary.categories, corpus.summary.split in ("own_parts", "test_corpus")
    Split(settings, has_parts).check(corpus.is_test)
    trained = [name for name, size in categories.items() if size.train]
    tested = [name for name, size in categories.items() if size.test]
    if len(trained) < 2:
        raise LanmuError(
            "{corpus}: the training documents are all of one category. Change the split.",
            corpus=settings.corpus_path,
        )
    if set(tested).isdisjoint(trained):
        raise no_shared_category(settings.test or str(settings.corpus_path), trained, tested)
