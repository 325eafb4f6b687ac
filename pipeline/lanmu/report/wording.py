"""The sentences for the facts that the stages give: notes, forms, splits, problems and words' statuses."""

import logging

from lanmu.base.messages import Note, counted, list_names
from lanmu.base.settings import Settings
from lanmu.corpus.categories import display_name
from lanmu.corpus.request import TableNote
from lanmu.corpus.split import DEFAULT_TEST_SIZE
from lanmu.dictionary.why import Cause, WordStatus
from lanmu.report.layout import shortened
from lanmu.segment.index import CorrectionCounts
from lanmu.segment.problems import Problem

NOTES = {
    # About the files
    "not_read": "Not read: {names}.",
    "passed_over": "Passed over as hidden files, backups or READMEs: {names}.",
    "empty_folders": "Folders with no documents: {names}.",
    "inside_folder": "The corpus is in the folder {names}.",
    "outer_folders_joined": "The categories are the folders inside {names}.",
    "inner_folders_joined": "The folders inside {names} count as part of them. See --category-from inner.",
    "train_part": "The train part is {names}.",
    "test_part": "The test part is {names}.",
    "test_part_unlabelled": "{names} has no categories, so it cannot be the test part. `lanmu "
    "predict` reads it.",
    "dev_part_unused": "The dev part is left alone: {names}.",
    "own_test_part_unused": "The corpus's own test part is left alone, because --test names {names}.",
    "lines_above_records": "{names}: the lines above the first record are not read.",
    "taken_as_one_document": "{names} was taken as one document. If each line is one, give --lines.",
    "sheets_read": "{subject}: the sheets that were read are {names}.",
    "sheets_not_read": "{subject}: the sheets that were not read are {names}. --sheet chooses another.",
    "keys_not_read": "{subject}: the keys beside its list of records are not read ({names}).",
    "class_file_used": "{subject} names the ids: {names}.",
    "repeated_headers": "Rows that repeat the header are not documents: {names}.",
    "one_category": "Taken as one category: {names}.",
    # About one table. These share a line.
    "text_columns": "The text is in {names}.",
    "text_columns_no_header": "It has no header. The text is in {names}.",
    "label_column": "The category is in {names}.",
    "columns_not_read": "Columns not read: {names}.",
    "title_rows": "Title rows not read: {count:,}.",
    # About the work folder
    "waiting": "Waiting for another run in {subject} to finish.",
    "another_corpus": "This is another corpus than last time, so the options go back to their defaults.",
    "set_aside": "The results for the earlier corpus are now in {subject}.",
    "stop_list_created": "Created {subject} from the shipped list. It is yours to edit.",
    "stop_list_switched": "The stop list is now {subject}, and no longer {names}.",
    "old_path_used": "The work folder has moved without {subject}, so that is read where it was.",
    "models_outdated": "These models are scored as they were saved, though `lanmu run` would train "
    "them again: {names}.",
    "no_corrections": "{names} has no corrections yet. Fill in its column `correction`, and save it.",
    "corrections_left": "These corrections no longer apply: {names}. To keep them, repeat "
    "--corrections for each.",
    "final_outdated": "The final {subject} model is out of date, because the documents, the stop "
    "list, the options "
    "or lanmu have changed. It is used as it is. `lanmu train --final` trains it again.",
    "final_unchecked": "lanmu cannot tell whether the final model is up to date, and uses it as it "
    "is. {subject}",
    "final_of_another_kind": "There is no final {subject} model, so the evaluated one is used. "
    "Final models: {names}.",
    "downloading": "Downloading the encoder {subject} ({count:,} MB) from {names}. This happens only once.",
    "outside_final": "Documents outside the chosen categories or ids stay out of the final model "
    "too: {count:,}.",
    # About new text
    "new_damaged": "Damaged, so given no category (--encoding reads them): {names}",
    "new_gibberish": "Hardly made of words, so given no category (they may need --encoding big5 or "
    "another): {names}",
    "new_garbled": "With bytes that --encoding could not read: {names}",
    "values_only": "{subject} has the values of the classified sheets, without their formats, "
    "formulas or charts. "
    "Those come back whole from an .xlsx file to an .xlsx file.",
    "sizes_left_out": "The whole dictionary has {count:,} words, so larger sizes are left out.",
}
FORMS = {
    "archive": "an archive",
    "parts": "train and test parts",
    "category_folders": "category folders",
    "flat_folder": "files named category_number",
    "file_list": "a list of files",
    "file_per_category": "a file for each category",
    "sheet_per_category": "a sheet for each category",
    "lines": "a document on each line",
    "table": "table rows",
    "sogou_dump": "Sogou <doc> records",
    "chapters": "book.chapter records",
    "fasttext": "fastText lines",
}
CORRECTION_PROBLEMS = {
    "unmatched_corrections": "Corrections that match no document, or whose text or label has "
    "changed since, and are not applied",
    "unknown_corrections": "Corrections that name no category, and are not applied (type a new one "
    "as new: NAME)",
    "conflicting_corrections": "Corrections that contradict each other, and are not applied",
    "corrections_like_tests": "Confirmed rows that are reprints of test documents, and are not trained on",
}
PROBLEMS = {
    "damaged": "Damaged and left out (if all files share an encoding, --encoding NAME reads them)",
    "gibberish": "Hardly made of words, and left out (they may need --encoding big5 or another)",
    "garbled": "With bytes that --encoding could not read (if many, try without it)",
    "unlabelled": "Without a category and left out",
    "empty": "Empty",
    "repeated": "Repeats of an earlier document",
    "reprints": "Reprints of an earlier document, with small changes",
    "labelled_two_ways": "With a copy under another category",
    "also_in_training": "Test documents that are also training documents, or reprints of them",
    "learned_by_final": "Not scored, because the final model was trained on them",
    **CORRECTION_PROBLEMS,
}
_PARTS_OF_SPEECH = {"a": "adjective", "d": "adverb", "m": "number", "n": "noun", "r": "pronoun", "v": "verb"}
MAX_NOTES = 20


def category_name(category: str) -> str:
    return shortened(display_name(category), 40)


def note_text(note: Note) -> str:
    sentence = NOTES.get(note.kind, f"{note.kind}: {{names}}.")  # A new reader's notes need no entry to show.
    names = list_names((_name_text(name) for name in note.names), 12, note.count if note.names else None)
    return sentence.format(subject=note.subject, names=names, count=note.count)


def log_notes(event: object) -> None:
    """What the Python interface does with its events, unless it is given something else."""
    if isinstance(event, Note):
        logging.getLogger("lanmu").warning(note_text(event))


def _name_text(name: str) -> str:
    """A column without a header is named by its number, as #2."""
    return f"column {name[1:]}" if name[:1] == "#" and name[1:].isdecimal() else shortened(name, 80)


def reading_lines(notes: list[Note], tables: list[TableNote]) -> list[str]:
    """What the readers decided and left out. Notes of one kind share a line, so that none is cut off."""
    merged: dict[tuple[str, str], Note] = {}
    for note in notes:
        key = note.kind, note.subject or (note.names[0] if note.kind == "one_category" else "")
        before = merged.get(key, Note(note.kind))
        merged[key] = Note(note.kind, note.subject, before.names + note.names, before.count + note.count)
    lines = [f"{table.name}: {' '.join(map(note_text, table.decisions))}" for table in tables[:MAX_NOTES]]
    if len(tables) > MAX_NOTES:
        lines.append(f"Tables with yet other columns: {len(tables) - MAX_NOTES:,}.")
    return [*map(note_text, merged.values()), *lines]


def form_text(forms: list[str]) -> str:
    return ", ".join(FORMS.get(form, form) for form in forms)


def split_text(kind: str, settings: Settings) -> str:
    percent = 100 * (settings.test_size or DEFAULT_TEST_SIZE)
    return {
        "random": f"a stratified {100 - percent:g}/{percent:g} split, seed {settings.seed}",
        "by_number": "by number",
        "test_corpus": "by --test",
        "own_parts": "the corpus's own parts",
    }[kind]


def first_of(ids: list[str], count: int) -> str:
    return ", ".join([*ids, "..."] if count > len(ids) else ids)


def problem_lines(problems: dict[str, Problem], named: int = 2) -> list[str]:
    lines = []
    for kind, problem in problems.items():
        ids = problem.ids[: 10 if kind in ("damaged", "gibberish", *CORRECTION_PROBLEMS) else named]
        if problem.count:
            lines.append(f"{PROBLEMS[kind]}: {problem.count:,} ({first_of(ids, problem.count)})")
    return lines


def correction_text(counts: CorrectionCounts) -> str:
    return (
        f"Corrections: {counts.relabelled:,} relabelled, {counts.dropped:,} dropped, "
        f"{counts.confirmed:,} kept, "
        f"and {counts.added:,} added for training."
    )


def status_text(status: WordStatus, settings: Settings) -> str:
    """A sentence that starts with the word."""
    word, times = status.word, counted(status.frequency, "time", "times")
    match status.cause:
        case Cause.KEPT:
            return f"{word} is in the dictionary: it occurs {times} in the training documents."
        case Cause.SELECTION:
            return (
                f"{word} occurs {times} in the training documents, but is not among the best by "
                f"--select {settings.select} --max-words {settings.max_words}."
            )
        case Cause.STOP_LIST:
            return f"{word} occurs {times} in the training documents, and the stop list removes it."
        case Cause.THRESHOLD:
            return (
                f"{word} is too rare: it occurs {times} in the training documents, "
                f"and --min-count is {settings.min_count}."
            )
        case Cause.TAG_FILTER:
            tags = " and ".join(_tag_text(tag, count) for tag, count in status.tags.items())
            return f"{word} is tagged {tags}, which --pos {','.join(settings.pos)} leaves out."
        case Cause.SPLIT:
            return (
                f"{word} is not a word to the tagger, which splits it into "
                f"{' '.join(status.pieces)}; see --user-dict."
            )
        case Cause.ABSENT if status.is_in_test_documents:
            return f"{word} occurs only in test documents, and the dictionary comes from the training ones."
    return f"{word} is not a word in any training document."


def _tag_text(tag: str, count: int) -> str:
    kind, times = "English" if tag == "eng" else _PARTS_OF_SPEECH.get(tag[0]), counted(count, "time", "times")
    return f"{tag} ({kind}, {times})" if kind else f"{tag} ({times})"
