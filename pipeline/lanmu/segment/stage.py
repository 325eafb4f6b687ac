"""Stage 1: read the corpus, tag the documents that are new, split them, and index the result."""

import shutil
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lanmu.base.archive import Archive, DamagedArchive
from lanmu.base.digests import digest, stamp
from lanmu.base.files import discard
from lanmu.base.messages import OnProgress, Progress
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.corpus.document import Content, in_batches
from lanmu.corpus.readers import CorpusFiles, read_corpus, readers
from lanmu.corpus.request import Request
from lanmu.corpus.unpacking import Spool
from lanmu.segment.index import IndexHeader, SegmentedCorpus
from lanmu.segment.store import Shard, stored_shards, tag_shard
from lanmu.tagger.documents import Preparation
from lanmu.tagger.user_words import load_user_words, read_lines

INDEX_FILE = "index.zip"


@dataclass(frozen=True)
class Cache:
    """Where this stage keeps its work, and what may be used again."""

    folder: Path
    code: str  # a digest of the stage's code
    reuses: bool = True  # False for --force
    saves_index: bool = True  # False for a preview under other options
    may_tag: bool = True  # False for a command that only reads


class NeedsTagging(Exception):
    """The corpus has a text that is not in the cache, and the cache may not be added to."""


def segment_corpus(
    settings: Settings, cache: Cache, own_paths: Collection[Path], workers: Workers, on_progress: OnProgress
) -> SegmentedCorpus:
    """`own_paths` are lanmu's own files, such as the stop list, which may lie inside the corpus."""
    files = CorpusFiles.find(settings, own_paths)
    user_lines = read_lines(Path(settings.user_dict)) if settings.user_dict else []
    tagging = digest(cache.code, settings.encoding, settings.traditional, user_lines)
    shard_folder = cache.folder / f"tagged-{tagging}"
    # The files are stamped before they are read, so that an edit during the run is seen next time.
    inputs = digest(tagging, settings.of_corpus(), stamp([*files.paths(), *_existing(settings.corrections)]))
    if cache.reuses and (corpus := _current_index(cache.folder / INDEX_FILE, inputs, shard_folder)):
        return corpus
    # A run after a stop-list edit has ended above, and does not wait for these.
    from lanmu.segment.indexer import CorpusIndexer
    from lanmu.tools.corrections.reading import read_corrections

    simplifies = settings.simplifies
    preparation = Preparation(load_user_words(user_lines, simplify=simplifies), simplifies)
    if cache.may_tag:
        shard_folder.mkdir(parents=True, exist_ok=True)
    shards = stored_shards(shard_folder) if cache.reuses else []
    with closing(Spool(cache.folder)) as spool:
        request = Request(readers(), settings, spool)
        # A sheet is read as lanmu or Excel saved it, whatever the options say of the corpus.
        for_sheets = replace(request, options=Settings())
        corrections = [
            one for path in settings.corrections for one in read_corrections(Path(path), for_sheets)
        ]
        indexer = CorpusIndexer(settings, read_corpus(files, request), corrections, request.log)
        known_keys = {key for shard in shards for key in shard.facts.content_keys.tolist()}
        new_contents, tagged = indexer.new_contents(known_keys), 0
        if not cache.may_tag and next(new_contents, None):
            raise NeedsTagging
        batches = in_batches(new_contents, Content.size)
        for shard in workers.read_and_map(tag_shard, batches, shard_folder, settings.encoding, preparation):
            shards.append(shard)
            tagged += len(shard)
            on_progress(Progress("tagging", tagged, indexer.expected_new()))

    request.log.notes += request.idle_options()
    summary, arrays, original_test, shards = indexer.build(shards, shard_folder)
    log, sizes = request.log, _sizes(shard_folder, [shard.name for shard in shards])
    inputs = digest(inputs, stamp(log.other_files))
    header = IndexHeader(summary, preparation, log.text_columns, sizes, log.other_files, inputs)
    corpus = SegmentedCorpus(header, arrays, original_test, shard_folder, tagged)
    if cache.saves_index:
        corpus.save(cache.folder / INDEX_FILE)
        _remove_unused(shard_folder, shards)
    return corpus


def _existing(paths: Collection[str]) -> list[str]:
    """A sheet that is missing gets its message when it is read."""
    return [path for path in paths if Path(path).is_file()]


def _current_index(path: Path, inputs: str, shard_folder: Path) -> SegmentedCorpus | None:
    """The stored index, if it was made from these inputs and its shards are whole."""
    with suppress(FileNotFoundError, DamagedArchive):
        stored = Archive(path)
        header = stored.header(IndexHeader)
        is_current = header.inputs == digest(inputs, stamp(header.other_files))
        if is_current and header.shard_sizes == _sizes(shard_folder, list(header.shard_sizes)):
            return SegmentedCorpus.load(stored, header, shard_folder)
    return None


def _sizes(folder: Path, names: list[str]) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in names}


def _remove_unused(folder: Path, used: list[Shard]) -> None:
    for other in set(folder.parent.glob("tagged-*")) - {folder}:
        shutil.rmtree(other, ignore_errors=True)
    for path in set(folder.iterdir()) - {folder / shard.name for shard in used}:
        discard(path)
