"""The sentences for the facts that the stages give: notes, forms, splits, problems and words' statuses."""

import logging

from lanmu.base.messages import Note, later, list_names, tr, trn
from lanmu.base.settings import Settings
from lanmu.corpus.categories import display_name
from lanmu.corpus.request import TableNote
from lanmu.corpus.split import DEFAULT_TEST_SIZE
from lanmu.report.layout import shortened
from lanmu.segment.problems import Problem
from lanmu.tools.corrections.correcting import CorrectionCounts
from lanmu.tools.words import Cause, WordStatus

NOTES = {
    # About the files
    "not_read": later("Not read: {names}."),
    "passed_over": later("Passed over as hidden files, backups or READMEs: {names}."),
    "empty_folders": later("Folders with no documents: {names}."),
    "inside_folder": later("The corpus is in the folder {names}."),
    "outer_folders_joined": later("The categories are the folders inside {names}."),
    "inner_folders_joined": later(
        "The folders inside {names} count as part of them. See --category-from inner."
    ),
    "train_part": later("The train part is {names}."),
    "test_part": later("The test part is {names}."),
    "test_part_unlabelled": later(
        "{names} has no categories, so it cannot be the test part. `lanmu predict` reads it."
    ),
    "dev_part_unused": later("The dev part is left alone: {names}."),
    "own_test_part_unused": later("The corpus's own test part is left alone, because --test names {names}."),
    "lines_above_records": later("{names}: the lines above the first record are not read."),
    "taken_as_one_document": later("{names} was taken as one document. If each line is one, give --lines."),
    "sheets_read": later("{subject}: the sheets that were read are {names}."),
    "sheets_not_read": later(
        "{subject}: the sheets that were not read are {names}. --sheet chooses another."
    ),
    "keys_not_read": later("{subject}: the keys beside its list of records are not read ({names})."),
    "class_file_used": later("{subject} names the ids: {names}."),
    "repeated_headers": later("Rows that repeat the header are not documents: {names}."),
    "one_category": later("Taken as one category: {names}."),
    "idle_reading_options": later("These options have no effect on this input: {names}."),
    "answer_sheet": later(
        "{names} is a sheet from `lanmu predict`, and a model's answers are not labels. Only the rows that "
        "you corrected or confirmed have a category."
    ),
    # About one table. These share a line.
    "text_columns": later("The text is in {names}."),
    "text_columns_no_header": later("It has no header. The text is in {names}."),
    "label_column": later("The category is in {names}."),
    "columns_not_read": later("Columns not read: {names}."),
    "title_rows": later("Title rows not read: {count:,}."),
    # About the work folder
    "waiting": later("Waiting for another run in {subject} to finish."),
    "another_corpus": later(
        "This is another corpus, not the one of the last run, so the options go back to their defaults."
    ),
    "set_aside": later("The results for the earlier corpus are now in {subject}."),
    "stop_list_created": later("Created {subject} from the shipped list. It is yours to edit."),
    "stop_list_switched": later("The stop list is now {subject}, and no longer {names}."),
    "old_path_used": later("The work folder has moved without {subject}, so that is read where it was."),
    "model_outdated": later(
        "The {subject} model is out of date, because the documents, the stop list, the options or lanmu "
        "have changed. It is used as it was saved. `{command}` trains it again."
    ),
    "sample_model": later("This model was trained on the bundled sample, and not on news of your own."),
    "no_corrections": later("{names} has no corrections yet. Fill in its column `correction`, and save it."),
    "corrections_left": later(
        "These corrections no longer apply: {names}. To keep them, repeat --corrections for each."
    ),
    "final_outdated": later(
        "The final {subject} model is out of date, because the documents, the stop list, the options or "
        "lanmu have changed. It is used as it was saved. `{command}` trains it again."
    ),
    "model_unchecked": later(
        "lanmu cannot tell whether the model is up to date, and uses it as it was saved. {subject}"
    ),
    "final_of_another_kind": later(
        "There is no final {subject} model, so the evaluated one is used. Final models: {names}."
    ),
    "downloading": later(
        "Downloading the encoder {subject} ({count:,} MB) from {names}. This happens only once."
    ),
    "outside_final": later(
        "Documents outside the chosen categories or ids stay out of the final model too: {count:,}."
    ),
    # About new text
    "new_damaged": later(
        "Damaged documents get no category. Name their encoding with --encoding to read these: {names}"
    ),
    "new_gibberish": later(
        "These documents are hardly made of words, so they get no category. They may need "
        "--encoding big5 or another encoding: {names}"
    ),
    "new_garbled": later("These documents have bytes that --encoding could not read: {names}"),
    "promise_unlike": later(
        "lanmu promises no precision for these texts, because they are clearly unlike the training "
        "documents: too many of them are doubtful, or far longer. They may be on subjects that the model "
        "lacks. Label a sample of them, and measure the precision with `lanmu test`."
    ),
    "promise_unchecked": later(
        "lanmu promises no precision, because an earlier lanmu wrote this model, and its file cannot allow "
        "for short or unusual texts. Train it again."
    ),
    "values_only": later(
        "{subject} has the values of the classified sheets, without their formats, formulas or charts. "
        "Those come back whole from an .xlsx file to an .xlsx file."
    ),
    "models_not_compared": later(
        "These models are slower and were not compared, though they may be more accurate: {names}. To "
        "include them, name them in --models."
    ),
    "final_not_scored": later(
        "These figures are for the evaluated models, but `lanmu predict` uses a final one. To score that, "
        "give its file to --model: {names}"
    ),
    "suggested_left_out": later(
        "Stop words that `lanmu suggest` added do not count here, because it chose them on the documents "
        "that are scored: {count:,}. They are the lines from its comment to the next blank line."
    ),
    "idle_options": later("These options have no effect on {subject}: {names}."),
    "idle_seed": later("--seed has no effect on the split, which is not random here."),
    "sizes_left_out": later("The whole dictionary has {count:,} words, so larger sizes are left out."),
}
FORMS = {
    "archive": later("an archive"),
    "parts": later("train and test parts"),
    "category_folders": later("category folders"),
    "flat_folder": later("files named category_number"),
    "file_list": later("a list of files"),
    "file_per_category": later("a file for each category"),
    "sheet_per_category": later("a sheet for each category"),
    "lines": later("a document on each line"),
    "table": later("table rows"),
    "sogou_dump": later("Sogou <doc> records"),
    "chapters": later("book.chapter records"),
    "fasttext": later("fastText lines"),
}
CORRECTION_PROBLEMS = {
    "unmatched_corrections": later(
        "Corrections that match no document, or whose text or label has changed since, and are not applied"
    ),
    "unknown_corrections": later(
        "Corrections that name no category, and are not applied (type a new one as new: NAME)"
    ),
    "conflicting_corrections": later("Corrections that contradict each other, and are not applied"),
    "corrections_like_tests": later(
        "Confirmed rows that are reprints of test documents, and are not trained on"
    ),
}
PROBLEMS = {
    "damaged": later("Damaged and left out (if all files share an encoding, --encoding NAME reads them)"),
    "gibberish": later("Hardly made of words, and left out (they may need --encoding big5 or another)"),
    "garbled": later("With bytes that --encoding could not read (if many, try without it)"),
    "unlabelled": later("Without a category and left out"),
    "empty": later("Empty"),
    "repeated": later("Repeats of an earlier document"),
    "reprints": later("Reprints of an earlier document, with small changes"),
    "labelled_two_ways": later("With a copy under another category"),
    "also_in_training": later("Test documents that are also training documents, or reprints of them"),
    "learned_by_final": later("Not scored, because the final model was trained on them or on their reprints"),
    **CORRECTION_PROBLEMS,
}
CAUSES = {
    Cause.KEPT: later("{word} is in the dictionary: it occurs {times} in the training documents."),
    Cause.SELECTION: later(
        "{word} occurs {times} in the training documents, but is not among the best by "
        "--select {select} --max-words {max_words}."
    ),
    Cause.STOP_LIST: later("{word} occurs {times} in the training documents, and the stop list removes it."),
    Cause.THRESHOLD: later(
        "{word} is too rare: it occurs {times} in the training documents, and --min-count is {min_count}."
    ),
    Cause.TAG_FILTER: later("{word} is tagged {tags}, which --pos {pos} leaves out."),
    Cause.SPLIT: later("{word} is not a word to the tagger, which splits it into {pieces}; see --user-dict."),
    Cause.ABSENT: later("{word} is not a word in any training document."),
}
ONLY_IN_TESTS = later(
    "{word} occurs only in test documents, and the dictionary comes from the training ones."
)
_PARTS_OF_SPEECH = {
    "a": later("adjective"),
    "d": later("adverb"),
    "m": later("number"),
    "n": later("noun"),
    "r": later("pronoun"),
    "v": later("verb"),
}
MAX_NOTES = 20


def category_name(category: str) -> str:
    return shortened(display_name(category), 40)


def note_text(note: Note) -> str:
    sentence = NOTES.get(note.kind, f"{note.kind}: {{names}}.")  # A new reader's notes need no entry to show.
    names = list_names((_name_text(name) for name in note.names), 12, note.count if note.names else None)
    return tr(sentence, subject=note.subject, names=names, count=note.count, command=note.command)


def log_notes(event: object) -> None:
    """What the Python interface does with its events, unless it is given something else."""
    if isinstance(event, Note):
        logging.getLogger("lanmu").warning(note_text(event))


def _name_text(name: str) -> str:
    """A column without a header is named by its number, as #2."""
    return (
        tr("column {number}", number=name[1:])
        if name[:1] == "#" and name[1:].isdecimal()
        else shortened(name, 80)
    )


def reading_lines(notes: list[Note], tables: list[TableNote]) -> list[str]:
    """What the readers decided and left out. Notes of one kind share a line, so that none is cut off."""
    merged: dict[tuple[str, str], Note] = {}
    for note in notes:
        key = note.kind, note.subject or (note.names[0] if note.kind == "one_category" else "")
        before = merged.get(key, Note(note.kind))
        merged[key] = Note(note.kind, note.subject, before.names + note.names, before.count + note.count)
    lines = [f"{table.name}: {' '.join(map(note_text, table.decisions))}" for table in tables[:MAX_NOTES]]
    if len(tables) > MAX_NOTES:
        lines.append(tr("Tables with yet other columns: {count:,}.", count=len(tables) - MAX_NOTES))
    return [*map(note_text, merged.values()), *lines]


def form_text(forms: list[str]) -> str:
    return ", ".join(tr(FORMS.get(form, form)) for form in forms)


def split_text(kind: str, settings: Settings) -> str:
    percent = 100 * (settings.test_size or DEFAULT_TEST_SIZE)
    return {
        "random": tr(
            "a stratified {train:g}/{test:g} split, seed {seed}",
            train=100 - percent,
            test=percent,
            seed=settings.seed,
        ),
        "by_number": tr("by number"),
        "test_corpus": tr("by --test"),
        "own_parts": tr("the corpus's own parts"),
    }[kind]


def first_of(ids: list[str], count: int) -> str:
    return ", ".join([*ids, "..."] if count > len(ids) else ids)


def problem_lines(problems: dict[str, Problem], named: int = 2) -> list[str]:
    lines = []
    for kind, problem in problems.items():
        ids = problem.ids[: 10 if kind in ("damaged", "gibberish", *CORRECTION_PROBLEMS) else named]
        if problem.count:
            lines.append(
                tr(
                    "{title}: {count:,} ({ids})",
                    title=tr(PROBLEMS[kind]),
                    count=problem.count,
                    ids=first_of(ids, problem.count),
                )
            )
    return lines


def correction_text(counts: CorrectionCounts) -> str:
    return tr(
        "Corrections: {relabelled:,} relabelled, {dropped:,} dropped, {confirmed:,} kept, and "
        "{added:,} added for training.",
        relabelled=counts.relabelled,
        dropped=counts.dropped,
        confirmed=counts.confirmed,
        added=counts.added,
    )


def status_text(status: WordStatus, settings: Settings) -> str:
    """A sentence that starts with the word."""
    return tr(
        ONLY_IN_TESTS if status.is_in_test_documents else CAUSES[status.cause],
        word=status.word,
        times=trn("{count:,} time", "{count:,} times", status.frequency),
        tags=", ".join(_tag_text(tag, count) for tag, count in status.tags.items()),
        pieces=" ".join(status.pieces),
        pos=",".join(settings.pos),
        **settings.only("min_count", "select", "max_words"),
    )


def _tag_text(tag: str, count: int) -> str:
    kind = later("English") if tag == "eng" else _PARTS_OF_SPEECH.get(tag[0])
    times = trn("{count:,} time", "{count:,} times", count)
    return f"{tag} ({tr(kind)}, {times})" if kind else f"{tag} ({times})"


def idle_lines(statuses: list[WordStatus], count: int, settings: Settings) -> list[str]:
    """Why some new stop words changed nothing. `statuses` are the first of `count`."""
    lines = [
        tr(
            "This new stop word has no effect on the dictionary: {reason}",
            reason=status_text(status, settings),
        )
        for status in statuses
    ]
    if rest := count - len(statuses):
        lines.append(
            tr(
                "Other new stop words with no effect: {rest:,}. `lanmu dictionary --why WORD` tells why.",
                rest=rest,
            )
        )
    return lines
