"""The commands that look for better settings in the training documents: `suggest` and `compare`."""

import textwrap
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from lanmu.base.errors import plural
from lanmu.base.settings import MODELS, SELECTORS, short_path, split_list
from lanmu.cli import console
from lanmu.cli import options as shared

if TYPE_CHECKING:
    from lanmu.evaluate.suggest import Suggestion

DEFAULT_TOP, ROWS_SHOWN = 600, 25


@click.command()
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help=f"At most this many, each with its evidence. [default: {DEFAULT_TOP}]",
)
@click.option("--apply", is_flag=True, help="Append them to the stop list (the first, if there are several).")
@shared.remembered(shared.WORDS)
@shared.running
def suggest(top: int | None, apply: bool, **options: Any) -> None:
    """Propose stop words, from the training documents only."""
    from lanmu.cli.session import visit
    from lanmu.dictionary import stopwords
    from lanmu.evaluate import suggest as ranking

    with shared.workers_for(options) as workers, visit(options, workers) as session:
        session.dictionary()
        pipeline = session.pipeline
        found = ranking.suggest(pipeline.dictionary, pipeline.sample, top or DEFAULT_TOP)
        words, target = [one.word for one in found], pipeline.stop_lists[0]
        if apply and found:  # Before printing, which `| head` may cut short.
            stopwords.append(target, "Added by lanmu suggest", words)
        if options["as_json"]:
            console.say_json([asdict(one) for one in found])
        elif not found:
            console.say("No suggestions: no word is expected to gain anything.")
        else:
            console.say(_suggestion_table(found, top or ROWS_SHOWN))
        if found and apply:
            session.say(f"\nAdded {plural(len(words), 'word')} to {short_path(target)}.")
            console.notice(f"Next: {session.command(['lanmu', 'run'])}")
        elif found:
            again = ["lanmu", "suggest", *(["--top", str(top)] if top else []), "--apply"]
            console.notice(f"Next: `{session.command(again)}` appends them to {short_path(target)}.")


def _suggestion_table(found: list["Suggestion"], most: int) -> str:
    from lanmu.report.layout import table

    head = ["Word", "Count", "Documents", "Evenness", "Causes", "Prevents", "Gain", ""]
    rows = [
        [
            one.word,
            *(f"{one.frequency:,}", f"{one.documents:,}", f"{one.evenness:.2f}"),
            *(str(one.errors_caused), str(one.errors_prevented), f"{one.gain:+.1f}"),
            "boilerplate" if one.boilerplate else "",
        ]
        for one in found[:most]
    ]
    text = (
        f"{table([head, None, *rows], left=(0, 7))}\n\n"
        "Evenness: 1 where all categories use the word alike. Such words rank higher.\n"
        "Causes, Prevents: errors that it alone decides, under cross-validation.\n"
        "Gain: the expected change in right answers without it."
    )
    if rest := [one.word for one in found[most:]]:
        text += f"\n\nAnd {len(rest)} more (--top {len(found)} shows their evidence):\n"
        text += textwrap.fill(" ".join(rest), 42, break_long_words=False)
    return text


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(shared.COUNT.parse(size) for size in split_list(text))


@click.command()
@shared.corpus_argument
@click.option("--models", "model_names", type=shared.several_of(MODELS), help="[default: all but svm]")
@click.option(
    "--select", "selectors", type=shared.several_of(SELECTORS), help="Or none. [default: df,ig,chi2,mi]"
)
@click.option(
    "--max-words",
    "sizes",
    type=shared.Value("N,N", _sizes, "a list of sizes, such as 1000,5000"),
    help="Dictionary sizes. [default: six round sizes, and the whole dictionary]",
)
@click.option("--folds", type=click.IntRange(2, 100), default=5, metavar="N", help="[default: 5]")
@shared.remembered(shared.WORDS | shared.ESTIMATES, shared.CORPUS | shared.WORDS | shared.ESTIMATES)
@shared.running
def compare(model_names: Any, selectors: Any, sizes: Any, folds: int, **options: Any) -> None:
    """Cross-validate models, selectors and dictionary sizes.

    CORPUS is as for `lanmu run`. Only the training documents are used,
    and the dictionary is rebuilt inside each fold.
    --models, --select and --max-words name what to compare, and are not remembered.
    """
    from lanmu.cli.session import visit
    from lanmu.evaluate import compare as comparing

    plan = comparing.Plan(
        shared.if_set(model_names) or [name for name in MODELS if name != "svm"],
        () if shared.UNSET in (selectors, sizes) else selectors or SELECTORS,
        shared.if_set(sizes),
        folds,
    )
    with shared.workers_for(options) as workers, visit(options, workers) as session:
        session.segment()
        pipeline, bar = session.pipeline, console.Bar("Comparing", "rounds")
        found = comparing.compare(
            pipeline.corpus,
            pipeline.complete_counts(),
            pipeline.stop_words,
            pipeline.settings,
            plan,
            workers,
            bar,
        )
        console.Bar.finish()
        rows, best = [asdict(row) for row in found], found[0]
        pipeline.save_comparison(rows)
        settings = replace(
            pipeline.settings, models=(best.model,), select=best.select, max_words=best.max_words
        )
        unset = ["--select", "none"] if pipeline.settings.select and not best.select else []
        command = session.command(["lanmu", "run", *settings.options(), *unset])
        if options["as_json"]:
            console.say_json({"folds": folds, "best": rows[0], "command": command, "results": rows})
        else:
            documents = plural(len(pipeline.corpus.train), "training document")
            console.say(f"{folds}-fold cross-validation on {documents}\n")
            console.say(f"{_comparison_table(rows)}\n\nTo use the best: {command}")
        session.say(f"Wrote {session.path('compare.csv')} and {session.path('compare.svg')}.")


def _comparison_table(rows: list[dict[str, Any]]) -> str:
    """The leaders, and then the best setting of every other model and selector."""
    from lanmu.report.layout import percent, table

    firsts = {
        (key, row[key]): place
        for key in ("model", "select")
        for place, row in reversed(list(enumerate(rows)))
    }
    shown = range(len(rows)) if len(rows) <= 60 else sorted({*range(12), *firsts.values()})
    lines = [
        [
            *(str(place + 1), row["model"], row["select"] or "none", f"{row['words']:,}"),
            *(percent(row["accuracy"], 2), f"{100 * row['spread']:.2f}"),
            "best" if place == 0 else "=" * row["tied_with_best"],
        ]
        for place, row in ((place, rows[place]) for place in shown)
    ]
    head = ["Rank", "Model", "Selector", "Words", "Accuracy", "Spread", ""]
    notes = "Words and Accuracy are means over the folds, and Spread their standard deviation.\n"
    notes += "= marks a setting that a paired test cannot tell from the best."
    if len(lines) < len(rows):
        notes += (
            f"\nShown: the leaders, and each model's and selector's best. compare.csv has all {len(rows)}."
        )
    return f"{table([head, None, *lines], left=(1, 2, 6))}\n\n{notes}"


COMMANDS = [suggest, compare]
