"""The commands that look for better settings in the training documents: `suggest` and `compare`."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from lanmu.base.messages import later, tr, trn
from lanmu.base.paths import short_path
from lanmu.base.settings import Options, Use, options_for
from lanmu.base.values import MODEL_NAMES, SIZES, UNSET, several_of
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import Checked, WholeNumber
from lanmu.dictionary.selection import SELECTORS
from lanmu.report.layout import percent, table

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer
    from lanmu.tools.compare import SettingResult
    from lanmu.tools.suggest import Suggestion

SUGGESTIONS_SHOWN, MAX_RESULTS_SHOWN, LEADERS_SHOWN = 25, 60, 12
_FILTER_OPTIONS = ("pos", "min_count", "stopwords")


@command(
    later("Propose stop words, from the training documents only.\n\nOptions last for this command only.")
)
@click.option(
    "--top",
    type=WholeNumber(1),
    metavar="N",
    help=later("Propose at most this many, and show the evidence for each. [default: 600]"),
)
@click.option(
    "--apply", is_flag=True, help=later("Append them to the stop list (the first, if there are several).")
)
@shared.settings(_FILTER_OPTIONS)
@shared.running
def suggest(top: int | None, apply: bool, options: Options, printer: "Printer") -> None:
    with printer.open() as workspace:
        result = workspace.suggest(top, apply=apply, **options)
    suggestions, stop_list = result.suggestions, short_path(result.stop_list)
    if printer.as_json:
        console.say_json([asdict(suggestion) for suggestion in suggestions])
    elif suggestions:
        console.say(_suggestion_table(suggestions, top or SUGGESTIONS_SHOWN))
    else:
        console.say(tr("No suggestions: no word is expected to gain anything."))
    if suggestions and apply:
        printer.say(
            "\n"
            + tr(
                "Added {words} to {stop_list}.",
                words=trn("{count:,} word", "{count:,} words", len(suggestions)),
                stop_list=stop_list,
            )
        )
        console.notice(tr("Next: {command}", command=printer.command("run", *result.arguments)))
    elif suggestions:
        again = printer.command(
            "suggest", *result.arguments, *(["--top", str(top)] if top else []), "--apply"
        )
        console.notice(tr("Next: `{again}` appends them to {stop_list}.", again=again, stop_list=stop_list))


def _suggestion_table(suggestions: list["Suggestion"], limit: int) -> str:
    head = [
        tr("Word"),
        tr("Count"),
        tr("Documents"),
        tr("Evenness"),
        tr("Causes"),
        tr("Prevents"),
        tr("Gain"),
        "",
    ]
    rows = [
        [
            one.word,
            f"{one.frequency:,}",
            f"{one.documents:,}",
            f"{one.evenness:.2f}",
            str(one.errors_caused),
            str(one.errors_prevented),
            f"{one.gain:+.1f}",
            tr("boilerplate") if one.boilerplate else "",
        ]
        for one in suggestions[:limit]
    ]
    notes = [
        tr("Evenness is 1 where all categories use the word alike. Such words rank higher."),
        tr("Causes and Prevents count the errors that the word alone decides, under cross-validation."),
        tr("Gain is the expected change in the number of right answers without the word."),
    ]
    text = "\n".join([table([head, None, *rows], left=(0, 7)), "", *notes])
    if rest := [one.word for one in suggestions[limit:]]:
        more = tr(
            "And {count} more (--top {total} shows their evidence):", count=len(rest), total=len(suggestions)
        )
        text += f"\n\n{more}\n"
        text += textwrap.fill(" ".join(rest), 42, break_long_words=False)
    return text


_COMPARE_OPTIONS = (*_FILTER_OPTIONS, *options_for(Use.FORMULA))


@command(
    later(
        "Cross-validate models, selectors and dictionary sizes.\n\n"
        "CORPUS is as for `lanmu run`. Only the training documents are used, and the dictionary is "
        "rebuilt inside each fold. Options last for this command only."
    )
)
@shared.corpus_argument
@click.option(
    "--models",
    type=Checked(MODEL_NAMES),
    help=later("Compare these models. [default: those that use the dictionary]"),
)
@click.option(
    "--select",
    "selectors",
    type=Checked(several_of(SELECTORS)),
    help=later("Compare these selectors, or none. [default: all]"),
)
@click.option(
    "--max-words",
    "sizes",
    type=Checked(SIZES),
    help=later("Compare these dictionary sizes. [default: six round sizes]"),
)
@click.option(
    "--folds",
    type=WholeNumber(2, 100),
    default=5,
    metavar="N",
    help=later("Use this many folds. [default: 5]"),
)
@shared.settings(_COMPARE_OPTIONS, options_for(Use.SEGMENT) + _COMPARE_OPTIONS)
@shared.running
def compare(
    corpus: str | None,
    models: str | None,
    selectors: str | None,
    sizes: str | None,
    folds: int,
    options: Options,
    printer: "Printer",
) -> None:
    selectors = UNSET if sizes and sizes.lower() == UNSET else selectors
    with printer.workspace as workspace:
        result = workspace.compare(
            corpus, models=models, selectors=selectors, sizes=sizes, folds=folds, **options
        )
    best = printer.command("run", *result.best_arguments)
    if printer.as_json:
        rows = [asdict(row) for row in result.results]
        console.say_json({"folds": folds, "best": rows[0], "command": best, "results": rows})
    else:
        console.say(
            tr(
                "{folds}-fold cross-validation on {train_documents:,} training documents",
                folds=folds,
                train_documents=result.train_documents,
            )
        )
        console.say(f"\n{_comparison_table(result.results)}\n")
        console.say(
            tr(
                "To use the best: {command}",
                command=best,
            )
        )
    printer.say(
        tr("Wrote {table} and {plot}.", table=printer.path("compare.csv"), plot=printer.path("compare.svg"))
    )
    if result.is_in_page:
        printer.say(tr("{path} shows the curves too.", path=printer.path("report.html")))


def _ranks_to_show(results: list["SettingResult"]) -> list[int]:
    """The leaders, and then the best setting of every other model and selector."""
    if len(results) <= MAX_RESULTS_SHOWN:
        return list(range(len(results)))
    models, selectors = [row.model for row in results], [row.select for row in results]
    return sorted({*range(LEADERS_SHOWN), *map(models.index, models), *map(selectors.index, selectors)})


def _comparison_table(results: list["SettingResult"]) -> str:
    rows = []
    for rank in _ranks_to_show(results):
        row = results[rank]
        mark = tr("best") if rank == 0 else "=" if row.tied_with_best else ""
        figures = [f"{row.words:,}", percent(row.accuracy, 2), f"{100 * row.spread:.2f}"]
        rows.append([str(rank + 1), row.model, row.select or tr("none"), *figures, mark])
    head = [tr("Rank"), tr("Model"), tr("Selector"), tr("Words"), tr("Accuracy"), tr("Spread"), ""]
    notes = [
        tr("Words and Accuracy are means over the folds, and Spread is their standard deviation."),
        tr("= marks a setting that a paired test cannot tell from the best."),
    ]
    if len(rows) < len(results):
        notes.append(
            tr(
                "These are the leaders, and each model's and selector's best. compare.csv has all {count}.",
                count=len(results),
            )
        )
    return "\n".join([table([head, None, *rows], left=(1, 2, 6)), "", *notes])


COMMANDS = [suggest, compare]
