"""`inspect` and `history` for the terminal."""

from itertools import groupby

from lanmu.base.messages import list_names, tr
from lanmu.base.paths import command_line, short_path
from lanmu.base.settings import option_name
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.wording import category_name
from lanmu.tools.changes import PastRun
from lanmu.tools.inspection import Inspection

MANY_TRIES = 10


def inspection_text(about: Inspection) -> str:
    options = [word for name, value in about.options.items() for word in (option_name(name), str(value))]
    sizes = (
        category_name(name) + ("" if size is None else f" {size:,}")
        for name, size in about.categories.items()
    )
    lines = [
        tr("Model: {name}, from {path}", name=about.model, path=short_path(about.path)),
        tr(
            "It was trained by lanmu {version} on {documents:,} documents, and its file has format {format}.",
            version=about.lanmu,
            documents=about.train_documents,
            format=about.format,
        ),
        *([tr("It is a final model, so it learned from the test documents too.")] if about.is_final else []),
        tr("Options: {arguments}", arguments=command_line(options)),
        tr(
            "Features: {features:,}. Stop words: {stop_words:,}. User dictionary words: {user_words:,}.",
            features=about.features or 0,
            stop_words=len(about.stop_words),
            user_words=about.user_words,
        ),
        tr("Categories: {names}", names=list_names(sizes, 50)),
    ]
    return "\n".join(map(safe, lines)) + f"\n\n{_words_text(about)}"


def _words_text(about: Inspection) -> str:
    if not about.words:
        return tr(
            "This file holds no table of words. An svm from lanmu 0.1.0 has one after it is trained again."
        )
    rows: list[list[str] | None] = [
        [
            tr("Category"),
            tr("Word"),
            tr("Documents"),
            tr("Count"),
            tr("In all"),
            tr("Weight"),
            tr("Advantage"),
        ]
    ]
    for category, words in groupby(about.words, lambda one: one.category):
        rows.append(None)
        for number, one in enumerate(words):
            counts = [
                "" if count is None else f"{count:,}" for count in (one.documents, one.count, one.total_count)
            ]
            rows.append(
                [
                    "" if number else category_name(category),
                    shortened(one.word, 30),
                    *counts,
                    f"{one.weight:.4g}",
                    f"{one.advantage:.3g}",
                ]
            )
    notes = [
        tr("Documents and Count are from the category's training documents."),
        tr(
            "Weight is what the word adds to the category's score. Advantage is its lead over the "
            "next category."
        ),
        tr("The words are ranked by their documents times their advantage."),
        *(
            [
                tr(
                    "These are the weights of the word part. The encoder's part cannot be divided "
                    "among the words."
                )
            ]
            if "encoder" in about.options
            else []
        ),
    ]
    return "\n".join([table(rows, left=(0, 1)), "", *notes])


def edit_text(run: PastRun, before: PastRun | None) -> str:
    """What changed from one run to the next."""
    if before is None:
        return tr("The first run")
    parts = [
        *([f"+ {list_names(run.stop_words_added, 4)}"] if run.stop_words_added else []),
        *([f"- {list_names(run.stop_words_removed, 4)}"] if run.stop_words_removed else []),
        *(
            [tr("Options: {arguments}", arguments=command_line(run.options) or tr("the defaults"))]
            if run.options != before.options
            else []
        ),
        *([tr("other training documents")] if run.training != before.training else []),
        *([tr("other code")] if run.code != before.code else []),
    ]
    return "; ".join(parts)


def history_rows(runs: list[PastRun]) -> list[list[str]]:
    """A header, and a row for each run."""
    models = list(dict.fromkeys(name for run in runs for name in run.accuracies))
    rows = [
        [
            str(run.number),
            run.time[:16].replace("T", " "),
            f"{run.dictionary_size:,}",
            *(percent(run.accuracies[name], 2) if name in run.accuracies else "" for name in models),
            shortened(edit_text(run, before), 200),
        ]
        for run, before in zip(runs, [None, *runs], strict=False)
    ]
    return [[tr("Run"), tr("Time"), tr("Words"), *models, tr("What changed")], *rows]


def history_text(runs: list[PastRun]) -> str:
    if not runs:
        return tr("This work folder has no runs yet. Start with `lanmu run`.")
    head, *rows = history_rows(runs)
    notes = [
        tr("+ marks stop words that were added, and - those that were removed."),
        optimism_text(len(runs)),
    ]
    return "\n".join([table([head, None, *rows], left=(1, len(head) - 1)), "", *filter(None, notes)])


def optimism_text(tries: int) -> str:
    if tries < MANY_TRIES:
        return ""
    return tr(
        "After {tries:,} tries on the same test documents, the best figure is optimistic, because "
        "part of its lead "
        "is luck. `lanmu compare` chooses among settings without them.",
        tries=tries,
    )
