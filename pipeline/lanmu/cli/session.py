"""One command's visit to a work folder: it runs the stages and says what each did."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np

from lanmu.base.errors import plural, some
from lanmu.base.settings import command_line, short_path
from lanmu.base.workers import Workers
from lanmu.cli import console
from lanmu.cli.options import given
from lanmu.dictionary.why import fates
from lanmu.report.layout import safe, shortened
from lanmu.report.text import category_name, problem_lines
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.pipeline import DICTIONARY_FILE, Pipeline, model_file, open_pipeline

MOST_EXPLAINED = 8
SCRIPTS = {"segment": "1_segment", "dictionary": "2_dictionary", "train": "3_train", "evaluate": "4_evaluate"}


def work_folder(options: dict[str, Any]) -> WorkFolder:
    home = (click.get_current_context().obj or Path.cwd()).resolve()
    return WorkFolder(Path(options["work"] or home / "work").expanduser().resolve(), home)


@contextmanager
def visit(options: dict[str, Any], workers: Workers, asked: tuple[str, ...] = ()) -> Iterator["Session"]:
    """`asked` names the stages that the user asked for. The others speak only if they had to run."""
    with open_pipeline(
        work_folder(options), given(options), workers, console.Bar("Tagging", "documents")
    ) as pipeline:
        session = Session(pipeline, options, asked)
        words = pipeline.settings.options(in_full=True)
        console.notice(
            f"Options: {'' if pipeline.settings.corpus else '(the bundled sample) '}{command_line(words)}"
        )
        yield session


class Session:
    def __init__(self, pipeline: Pipeline, options: dict[str, Any], asked: tuple[str, ...]) -> None:
        self.pipeline, self.options, self.asked = pipeline, options, asked
        self.say: Callable[[str], None] = console.notice if options["as_json"] else console.say

    def path(self, name: str) -> str:
        return short_path(self.pipeline.work.path / name)

    def _report(self, stage: str, lines: list[str]) -> None:
        console.Bar.finish()
        text = f"{stage.capitalize()}: " + "\n  ".join(map(safe, lines))
        if stage in self.asked:
            self.say(text)
        else:
            console.notice(f"The {stage} stage was out of date, so it ran first.\n{text}")

    def next_step(self, stage: str) -> None:
        is_script = click.get_current_context().obj is not None
        script = self.pipeline.work.home / "scripts" / f"{SCRIPTS[stage]}.py"
        words = ["python", short_path(script)] if is_script else ["lanmu", stage]
        console.notice(f"Next: {self.command(words)}")

    def command(self, words: list[str]) -> str:
        return command_line(words + (["--work", self.options["work"]] if self.options["work"] else []))

    def segment(self) -> None:
        corpus = self.pipeline.corpus
        summary = (
            f"{plural(len(corpus.documents), 'document')} in {plural(len(corpus.categories), 'category')}: "
            f"{len(corpus.train):,} to train and {len(corpus.test):,} to test ({corpus.header['split']})."
        )
        if corpus.newly_tagged is None and self.asked != ("segment",):
            if "segment" in self.asked:
                self._report("segment", [f"up to date. {summary}"])
            return
        header, sizes = (
            corpus.header,
            list(zip(corpus.sizes(corpus.train), corpus.sizes(corpus.test), strict=True)),
        )
        names = [category_name(category) for category in corpus.categories]
        counts = [f"{name} {train:,}+{test:,}" for name, (train, test) in zip(names, sizes, strict=True)]
        lines = [summary, f"Form: {header['form']}. Train+test: {some(counts, 20)}.", *header["notes"][:12]]
        if header["came_tagged"]:
            lines.append(f"Already tagged, and used as they are: {header['came_tagged']:,}")
        if header["outside"]:
            lines.append(f"Outside the chosen categories or ids: {header['outside']:,}")
        if lone := [name for name, size in zip(names, sizes, strict=True) if sum(size) == 1]:
            lines.append(f"Categories with one document: {some(lone)}")
        lines += problem_lines(header["problems"])
        stored = short_path(self.pipeline.work.cache)
        lines.append(
            f"Tagged {plural(corpus.newly_tagged or 0, 'new text')}. The tags are stored in {stored}."
        )
        self._report("segment", lines + (self._tagged_examples() if self.asked == ("segment",) else []))

    def _tagged_examples(self) -> list[str]:
        documents = self.pipeline.corpus.documents
        _, firsts = np.unique(documents.labels, return_index=True)
        lines = [line for piece in documents[firsts[:3]].pieces() for line in piece.open().lines(piece.rows)]
        return [f"| {shortened(' '.join(line[:400].split()), 70)}" for line in lines if line.strip()]

    def dictionary(self) -> None:
        self.segment()
        new_stop_words = self.pipeline.update_dictionary()
        if new_stop_words is None and "dictionary" not in self.asked:
            return
        dictionary, settings = self.pipeline.dictionary, self.pipeline.settings
        removed = dictionary.removed()
        filters = [
            f"{removed['tag_filter']:,} by the tag filter",
            f"{removed['threshold']:,} by the threshold of {settings.min_count}",
            f"{removed['stop_list']:,} by the stop list",
            *([f"{removed['selection']:,} by --select {settings.select}"] if settings.select else []),
        ]
        lines = [
            f"{plural(len(dictionary), 'word')} in {self.path(DICTIONARY_FILE)}.",
            f"Removed: {', '.join(filters)}.",
        ]
        self._report("dictionary", lines + self._idle_stop_words(new_stop_words or []))

    def _idle_stop_words(self, new: list[str]) -> list[str]:
        pipeline = self.pipeline
        idle = sorted(pipeline.dictionary.idle(new), key=lambda word: (not word.isalpha(), word.isascii()))
        explained = fates(idle[:MOST_EXPLAINED], pipeline.dictionary, pipeline.corpus, pipeline.workers)
        lines = [
            f"No effect on the dictionary: the new stop word {fate.word} {fate.detail}." for fate in explained
        ]
        if rest := idle[MOST_EXPLAINED:]:
            lines.append(f"Nor have {len(rest):,} more. `lanmu dictionary --why WORD` tells why.")
        return lines

    def train(self, names: tuple[str, ...] = ()) -> None:
        self.dictionary()
        names = names or self.pipeline.settings.models
        trained = [name for name in names if self.pipeline.update_model(name)]
        if trained or "train" in self.asked:
            files = some(self.path(model_file(name)) for name in trained or names)
            done = (
                f"trained on {plural(len(self.pipeline.corpus.train), 'document')}"
                if trained
                else "up to date"
            )
            self._report("train", [f"{', '.join(trained or names)} {done}: {files}."])
