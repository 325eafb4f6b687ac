"""The stages in one work folder. Each is done when first asked for, and only if it is out of date."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lanmu import __version__
from lanmu.base import archive
from lanmu.base.errors import LanmuError
from lanmu.base.files import digest, read_json, write_json
from lanmu.base.outputs import FileInTheWay, Outputs
from lanmu.base.settings import CORPUS_OPTIONS, SHIPPED_STOP_LIST, Settings, command_line, short_path
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import Sample, Vocabulary, count_words, load_counts, save_counts
from lanmu.dictionary.stage import Dictionary, build_dictionary
from lanmu.dictionary.stopwords import read_stop_lists
from lanmu.evaluate.changes import Snapshot, compare_runs
from lanmu.evaluate.stage import answer, build_report
from lanmu.segment.stage import Progress, Segmented, segment
from lanmu.train.model import Model
from lanmu.train.stage import BayesTrainer, train_svm
from lanmu.train.storage import load_model, to_bytes
from lanmu.workspace.folder import WorkFolder

DICTIONARY_FILE = "dict.txt"


def model_file(name: str) -> str:
    return f"models/{name}.lanmu"


class Pipeline:
    def __init__(self, work: WorkFolder, settings: Settings, workers: Workers, progress: Progress) -> None:
        self.work, self.settings, self.workers, self.progress = work, settings, workers, progress
        self.outputs = Outputs(work.path, work.cache / "written.json", "--work")
        self._models: dict[str, Model] = {}

    @cached_property
    def corpus(self) -> Segmented:
        settings = self.settings
        own = (self.work.default_stop_list.parent, *settings.stopwords, settings.user_dict, settings.test)
        return segment(settings, self.work.cache, set(map(str, own)), self.workers, self.progress)

    @cached_property
    def stop_lists(self) -> list[Path]:
        return self.work.stop_lists(self.settings)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return read_stop_lists(self.stop_lists)

    @cached_property
    def _counts(self) -> tuple[Vocabulary, Sample]:
        inputs = digest(__version__, self.corpus.training_digest, self.settings.pos)
        stored = archive.Archive(self.work.cache / "counts.zip")
        with suppress(FileNotFoundError, archive.DamagedArchive):
            if stored.header()["inputs"] == inputs:
                return load_counts(stored)
        counts = count_words(self.corpus.train, len(self.corpus.categories), self.settings.pos, self.workers)
        save_counts(stored.path, inputs, *counts)
        return counts

    def complete_counts(self) -> tuple[Vocabulary, Sample]:
        """With every training document in the sample."""
        train = self.corpus.train
        if len(self.sample.labels) == len(train):
            return self._counts
        return count_words(train, len(self.corpus.categories), self.settings.pos, self.workers, keep_all=True)

    @property
    def sample(self) -> Sample:
        return self._counts[1]

    @cached_property
    def dictionary(self) -> Dictionary:
        return build_dictionary(self._counts[0], self.stop_words, self.settings)

    @cached_property
    def _training_inputs(self) -> str:
        return digest(__version__, self.corpus.training_digest, sorted(self.stop_words))

    @cached_property
    def _dictionary_inputs(self) -> str:
        return digest(self._training_inputs, self.settings.only("pos", "min_count", "select", "max_words"))

    def _model_inputs(self, name: str) -> str:
        if name == "svm":
            return self._training_inputs
        return digest(self._dictionary_inputs, self.settings.only("alpha", "prior"))

    def update_dictionary(self) -> list[str] | None:
        """Write dict.txt and return the stop words that are new since last time, or None if it is current."""
        if self.outputs.is_current(DICTIONARY_FILE, self._dictionary_inputs):
            return None
        self.outputs.write({DICTIONARY_FILE: self.dictionary.text().encode()}, self._dictionary_inputs)
        seen = self.work.cache / "stop-words.json"
        before = read_json(seen)
        write_json(seen, sorted(self.stop_words))
        if before is None:
            before = read_stop_lists([SHIPPED_STOP_LIST])
        return sorted(self.stop_words.difference(before))

    @cached_property
    def _trainer(self) -> BayesTrainer:
        return BayesTrainer(self.corpus.categories, self.corpus.user_words, self.dictionary, self.sample)

    def update_model(self, name: str) -> bool:
        """Whether it had to be trained."""
        if self.outputs.is_current(model_file(name), self._model_inputs(name)):
            return False
        self.outputs.check(model_file(name))
        if name == "svm":
            corpus = self.corpus
            model = train_svm(
                corpus.train, corpus.categories, corpus.user_words, self.stop_words, self.workers
            )
        else:
            model = self._trainer.train(name)
        self._models[name] = model
        self.outputs.write({model_file(name): to_bytes(model)}, self._model_inputs(name))
        return True

    def model(self, name: str) -> Model:
        if name not in self._models and not self.update_model(name):
            self._models[name] = load_model(self.work.path / model_file(name))
        return self._models[name]

    def evaluate(self) -> dict[str, Any]:
        """Write the reports, and return the content of report.json."""
        from lanmu.report import page, text
        from lanmu.report.spreadsheet import predictions_csv

        models = [self.model(name) for name in self.settings.models]
        answers = answer(self.corpus.test, models, self.workers)
        report = build_report(self.corpus, len(self.dictionary), answers)
        snapshot = Snapshot(
            digest([(name, self._model_inputs(name)) for name in answers]),
            self.corpus.test_digest,
            self.corpus.training_digest,
            self.settings.options(),
            sorted(self.stop_words),
            report,
            {name: found.categories == self.corpus.test.labels for name, found in answers.items()},
        )
        last = self.work.cache / "last-run.zip"
        report = report | {
            "changes": compare_runs(Snapshot.load(last), snapshot, self.corpus.test_ids),
            "command": command_line(["lanmu", "run", *snapshot.options]),
            "stop_lists": [short_path(path) for path in self.stop_lists],
            "stop_words": len(self.stop_words),
            "version": __version__,
        }
        html = page.render(
            report,
            self.corpus,
            self.dictionary,
            self.sample,
            models,
            answers,
            self._comparison(),
            self.workers,
        )
        texts = {
            "report.json": json.dumps(report, ensure_ascii=False, indent=1) + "\n",
            "report.txt": f"{text.safe(report['command'])}\n\n{text.evaluation(report, in_full=True)}\n",
            "predictions.csv": predictions_csv(self.corpus, answers),
            "report.html": html,
        }
        self.outputs.write({name: content.encode(errors="replace") for name, content in texts.items()})
        snapshot.save(last)
        return report

    def save_comparison(self, rows: list[dict[str, Any]]) -> None:
        from lanmu.report.curves import curves_svg
        from lanmu.report.spreadsheet import comparison_csv

        self.outputs.write(
            {"compare.csv": comparison_csv(rows).encode(), "compare.svg": curves_svg(rows).encode()}
        )
        made_from = {"training": self.corpus.training_digest, "inputs": self._comparison_inputs}
        write_json(self.work.cache / "compare.json", {**made_from, "rows": rows})

    @property
    def _comparison_inputs(self) -> str:
        return digest(self._training_inputs, self.settings.only("pos", "min_count", "alpha", "prior"))

    def _comparison(self) -> dict[str, Any] | None:
        """The last comparison, if it was of these training documents."""
        stored = read_json(self.work.cache / "compare.json")
        if not stored or stored["training"] != self.corpus.training_digest:
            return None
        return {"rows": stored["rows"], "outdated": stored["inputs"] != self._comparison_inputs}


@contextmanager
def open_pipeline(
    work: WorkFolder, given: dict[str, Any], workers: Workers, progress: Progress
) -> Iterator[Pipeline]:
    """Lock the work folder, and remember the given options unless they turn out to be bad."""
    if given.get("corpus"):
        work.check_apart_from(Path(given["corpus"]))
    with work.locked():
        before, start = work.remembered(), work.starting_point(given)
        pipeline = Pipeline(work, start.updated(given), workers, progress)
        pipeline.outputs.sweep()
        work.remember(pipeline.settings)  # At once, so that a plain `lanmu run` resumes after a crash.
        try:
            yield pipeline
        except archive.DamagedArchive as error:
            error.path.unlink(missing_ok=True)
            raise LanmuError(
                f"{error.path}: this cache file was damaged, and is now removed. Run again."
            ) from None
        except FileInTheWay:
            raise
        except LanmuError:
            # A corpus that was read stays, so that `lanmu run --pos eng` can follow a message about --pos.
            is_read = "corpus" in vars(pipeline)
            work.remember(replace(start, **pipeline.settings.only(*CORPUS_OPTIONS)) if is_read else before)
            raise
