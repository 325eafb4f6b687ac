"""Saying what each stage did, as a `Workspace` reports it."""

from collections.abc import Collection

from lanmu.base.messages import Note, Progress, counted, list_names
from lanmu.base.paths import command_line, short_path
from lanmu.base.settings import Settings
from lanmu.cli import console
from lanmu.cli.options import Running
from lanmu.report import wording
from lanmu.report.layout import safe, shortened
from lanmu.workspace.results import DictionaryResult, Event, SegmentResult, TrainResult
from lanmu.workspace.workspace import Workspace

SCRIPTS = {"dictionary": "2_dictionary.py", "train": "3_train.py", "evaluate": "4_evaluate.py"}


class Printer:
    """`asked` names the stages that the user asked for. The others speak only if they had to run."""

    def __init__(self, running: Running, asked: Collection[str] = ()) -> None:
        self.running, self.asked, self.settings = running, asked, Settings()
        self.say = console.notice if running.as_json else console.say
        self.workspace = Workspace(
            running.work,
            home=running.checkout,
            jobs=running.jobs,
            scheduler=running.scheduler,
            on_event=self.show,
        )

    def path(self, name: str) -> str:
        return short_path(self.workspace.path / name)

    def next_stage(self, stage: str) -> None:
        checkout = self.running.checkout
        words = (
            ("python", short_path(checkout / "scripts" / SCRIPTS[stage])) if checkout else ("lanmu", stage)
        )
        console.notice(f"Next: {self.running.command(*words)}")

    def show(self, event: Event) -> None:
        match event:
            case Settings():
                self.settings = event
                arguments = command_line(event.arguments(always=("pos", "min_count", "models")))
                console.notice(
                    f"Options: {arguments}" if event.corpus else f"Options: (the bundled sample) {arguments}"
                )
            case Note() | Progress():
                show_progress_or_note(event)
            case SegmentResult():
                self._stage("segment", self._segment_lines(event), event.was_redone)
            case DictionaryResult():
                self._stage("dictionary", self._dictionary_lines(event), event.was_redone)
            case TrainResult():
                self._stage("train", [_train_line(event)], bool(event.retrained))

    def _stage(self, stage: str, lines: list[str], was_redone: bool) -> None:
        text = f"{stage.capitalize()}: " + "\n  ".join(map(safe, lines))
        if stage in self.asked:
            self.say(text)
        elif was_redone:
            console.notice(f"The {stage} stage was out of date, so it ran first.\n{text}")

    def _segment_lines(self, result: SegmentResult) -> list[str]:
        summary, is_only_stage = result.summary, tuple(self.asked) == ("segment",)
        documents = counted(summary.train_documents + summary.test_documents, "document", "documents")
        overview = (
            f"{documents} in {len(summary.categories):,} categories: {summary.train_documents:,} to "
            "train and "
            f"{summary.test_documents:,} to test ({wording.split_text(summary.split, self.settings)})."
        )
        if not result.was_redone and not is_only_stage:
            return [f"up to date. {overview}"]
        sizes = [(wording.category_name(category), size) for category, size in summary.categories.items()]
        by_category = list_names((f"{name} {size.train:,}+{size.test:,}" for name, size in sizes), 20)
        lines = [overview, f"Form: {wording.form_text(summary.forms)}. Train+test: {by_category}."]
        lines += wording.reading_lines(summary.notes, summary.tables)
        counts = {
            "Already tagged, and used as they are": summary.pretagged,
            "With HTML, whose text was taken out": summary.web_pages,
            "Converted from Traditional Chinese": summary.converted,
            "Outside the chosen categories or ids": summary.outside,
        }
        lines += [f"{title}: {count:,}" for title, count in counts.items() if count]
        if lone := [name for name, size in sizes if size.train + size.test == 1]:
            lines.append(f"Categories with one document: {list_names(lone)}")
        lines += [wording.correction_text(summary.corrections)] if summary.corrections else []
        lines += wording.problem_lines(summary.problems)
        new_texts = counted(result.newly_tagged, "new text", "new texts")
        lines.append(f"Tagged {new_texts}. The tags are stored in {self.path('.lanmu')}.")
        examples = [" ".join(text[:400].split()) for text in result.examples()] if is_only_stage else []
        return lines + [f"| {shortened(example, 70)}" for example in examples if example]

    def _dictionary_lines(self, result: DictionaryResult) -> list[str]:
        removed, settings = result.removed, self.settings
        filters = [
            f"{removed.tag_filter:,} by the tag filter",
            f"{removed.threshold:,} by the threshold of {settings.min_count}",
            f"{removed.stop_list:,} by the stop list",
            *([f"{removed.selection:,} by --select {settings.select}"] if settings.select else []),
        ]
        lines = [
            f"{counted(result.size, 'word', 'words')} in {short_path(result.path)}.",
            f"Removed: {', '.join(filters)}.",
        ]
        lines += [
            f"This new stop word has no effect on the dictionary: {wording.status_text(status, settings)}"
            for status in result.idle_stop_words
        ]
        if rest := result.idle_count - len(result.idle_stop_words):
            lines.append(
                f"Other new stop words with no effect: {rest:,}. `lanmu dictionary --why WORD` tells why."
            )
        return lines


def show_progress_or_note(event: Event) -> None:
    if isinstance(event, Progress):
        console.progress_bar.show(event)
    elif isinstance(event, Note):
        console.notice(wording.note_text(event))


def _train_line(result: TrainResult) -> str:
    names = result.retrained or list(result.files)
    files = list_names(short_path(result.files[name]) for name in names)
    if result.retrained and result.is_final:
        return (
            f"the final {', '.join(names)} trained on all {result.train_documents:,} labelled "
            f"documents: {files}."
        )
    if result.retrained:
        return f"{', '.join(names)} trained on {result.train_documents:,} documents: {files}."
    return f"{', '.join(names)} up to date: {files}."
