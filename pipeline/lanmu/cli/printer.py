"""Saying what each stage did, as a `Workspace` reports it."""

from pathlib import Path

from lanmu.base.messages import Note, Progress, later, list_names, tr, trn
from lanmu.base.paths import command_line, lanmu_command, short_path
from lanmu.base.settings import Settings
from lanmu.cli import console
from lanmu.report import wording
from lanmu.report.layout import safe, shortened
from lanmu.workspace.results import DictionaryResult, Event, SegmentResult, TrainResult
from lanmu.workspace.workspace import Workspace

SCRIPTS = {"dictionary": "2_dictionary.py", "train": "3_train.py", "evaluate": "4_evaluate.py"}
TITLES = {"segment": later("Segment"), "dictionary": later("Dictionary"), "train": later("Train")}


class Printer:
    """`checkout` is given if a numbered script started the command."""

    def __init__(
        self, work: str | None, jobs: int | None, scheduler: str | None, as_json: bool, checkout: Path | None
    ) -> None:
        self.work, self.jobs, self.scheduler = work, jobs, scheduler
        self.as_json, self.checkout = as_json, checkout
        self.asked, self.shows_options, self.settings = tuple[str, ...](), True, Settings()
        self.say = console.notice if as_json else console.say
        self.workspace = Workspace(work, home=checkout, jobs=jobs, scheduler=scheduler, on_event=self.show)

    def open(self, *asked: str, shows_options: bool = True) -> Workspace:
        """`asked` names the stages that the user asked for. The others speak only if they had to run."""
        self.asked, self.shows_options = asked, shows_options
        return self.workspace

    def path(self, name: str) -> str:
        return short_path(self.workspace.path / name)

    def command(self, *arguments: str) -> str:
        """A command for the user to run next, in the same work folder."""
        return lanmu_command(self.workspace.path, *arguments)

    def next_stage(self, stage: str) -> None:
        command, checkout, work = self.command(stage), self.checkout, self.work
        if checkout:
            script = short_path(checkout / "scripts" / SCRIPTS[stage])
            command = command_line(["python", script, *(["--work", work] if work else [])])
        console.notice(tr("Next: {command}", command=command))

    def show(self, event: Event) -> None:
        match event:
            case Settings() if self.shows_options:
                self.settings = event
                arguments = command_line(event.arguments(always=("pos", "min_count", "models")))
                console.notice(
                    tr("Options: {arguments}", arguments=arguments)
                    if event.corpus
                    else tr("Options: (the bundled sample) {arguments}", arguments=arguments)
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
        text = tr("{title}: {text}", title=tr(TITLES[stage]), text="\n  ".join(map(safe, lines)))
        if stage in self.asked:
            self.say(text)
        elif was_redone:
            console.notice(
                tr("The {stage} stage was out of date, so it ran first.", stage=stage) + f"\n{text}"
            )

    def _segment_lines(self, result: SegmentResult) -> list[str]:
        summary, is_only_stage = result.summary, self.asked == ("segment",)
        documents = trn(
            "{count:,} document", "{count:,} documents", summary.train_documents + summary.test_documents
        )
        overview = tr(
            "{documents} in {count:,} categories: {train_documents:,} to train and "
            "{test_documents:,} to test ({split}).",
            documents=documents,
            count=len(summary.categories),
            train_documents=summary.train_documents,
            test_documents=summary.test_documents,
            split=wording.split_text(summary.split, self.settings),
        )
        if not result.was_redone and not is_only_stage:
            return [tr("up to date. {overview}", overview=overview)]
        sizes = [(wording.category_name(category), size) for category, size in summary.categories.items()]
        by_category = list_names((f"{name} {size.train:,}+{size.test:,}" for name, size in sizes), 20)
        lines = [
            overview,
            tr(
                "Form: {forms}. Train+test: {by_category}.",
                forms=wording.form_text(summary.forms),
                by_category=by_category,
            ),
        ]
        lines += wording.reading_lines(summary.notes, summary.tables)
        counts = {
            tr("Already tagged, and used as they are"): summary.pretagged,
            tr("With HTML, whose text was taken out"): summary.web_pages,
            tr("Converted from Traditional Chinese"): summary.converted,
            tr("Outside the chosen categories or ids"): summary.outside,
        }
        lines += [
            tr("{title}: {count:,}", title=title, count=count) for title, count in counts.items() if count
        ]
        if lone := [name for name, size in sizes if size.train + size.test == 1]:
            lines.append(tr("Categories with one document: {lone}", lone=list_names(lone)))
        lines += [wording.correction_text(result.corrections)] if result.corrections else []
        lines += wording.problem_lines(summary.problems)
        new_texts = trn("{count:,} new text", "{count:,} new texts", result.newly_tagged)
        lines.append(
            tr(
                "Tagged {new_texts}. The tags are stored in {path}.",
                new_texts=new_texts,
                path=self.path(".lanmu"),
            )
        )
        examples = [" ".join(text[:400].split()) for text in result.examples()] if is_only_stage else []
        return lines + [f"| {shortened(example, 70)}" for example in examples if example]

    def _dictionary_lines(self, result: DictionaryResult) -> list[str]:
        removed, settings = result.removed, self.settings
        filters = [
            tr("{tag_filter:,} by the tag filter", tag_filter=removed.tag_filter),
            tr(
                "{threshold:,} by the threshold of {min_count}",
                threshold=removed.threshold,
                min_count=settings.min_count,
            ),
            tr("{stop_list:,} by the stop list", stop_list=removed.stop_list),
            *(
                [
                    tr(
                        "{selection:,} by --select {select}",
                        selection=removed.selection,
                        select=settings.select,
                    )
                ]
                if settings.select
                else []
            ),
        ]
        lines = [
            tr(
                "{words} in {path}.",
                words=trn("{count:,} word", "{count:,} words", result.size),
                path=short_path(result.path),
            ),
            tr("Removed: {filters}.", filters=", ".join(filters)),
        ]
        return lines + wording.idle_lines(result.idle_stop_words, result.idle_count, settings)


def show_progress_or_note(event: Event) -> None:
    if isinstance(event, Progress):
        console.progress_bar.show(event)
    elif isinstance(event, Note):
        console.notice(wording.note_text(event))


def _train_line(result: TrainResult) -> str:
    names = result.retrained or list(result.files)
    files = list_names(short_path(result.files[name]) for name in names)
    if result.retrained and result.is_final:
        return tr(
            "the final {names} trained on all {train_documents:,} labelled documents: {files}.",
            names=", ".join(names),
            train_documents=result.train_documents,
            files=files,
        )
    if result.retrained:
        return tr(
            "{names} trained on {train_documents:,} documents: {files}.",
            names=", ".join(names),
            train_documents=result.train_documents,
            files=files,
        )
    return tr("{names} up to date: {files}.", names=", ".join(names), files=files)
