"""The command `audit`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lanmu.base.messages import later, tr, trn
from lanmu.base.settings import OPTIONS, Options
from lanmu.base.values import MODEL
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import FILE, Checked, WholeNumber

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer


@command(
    later(
        "Find wrong labels, reprints and other faults in a corpus.\n\n"
        "CORPUS is as for `lanmu run`. Options last for this command only."
    )
)
@shared.corpus_argument
@click.option(
    "--top",
    type=WholeNumber(1),
    metavar="N",
    help=later("List the N most doubtful labels. [default: those that are probably wrong]"),
)
@click.option(
    "--output",
    type=FILE,
    metavar="FILE",
    help=later("Write a new .xlsx or .csv sheet to fill in for --corrections."),
)
@click.option(
    "--model",
    "--models",
    type=Checked(replace(MODEL, metavar="NAME")),
    help=later("Judge the labels with this model. [default: {audit_model}]"),
)
@shared.settings(["rename", "corrections"], [name for name in OPTIONS if name != "models"])
@shared.running
def audit(
    corpus: str | None,
    top: int | None,
    output: Path | None,
    model: str | None,
    options: Options,
    printer: "Printer",
) -> None:
    from lanmu.report.audit_text import audit_text

    with printer.open() as workspace:
        result = workspace.audit(corpus, top=top, output=output, model=model, **options)
        used, remembered = printer.settings, workspace.settings
    if printer.as_json:
        console.say_json(asdict(result.audit))
    else:
        console.say(f"\n{audit_text(result.audit, top)}\n")
    if pairs := result.audit.similar_names:
        merged = replace(used, rename=_with_merges(used.rename, pairs))
        console.notice(
            tr(
                "If each pair of similar names is one category: {command}",
                command=printer.command("run", *merged.arguments(since=remembered)),
            )
        )
    if output:
        corrected = replace(used, corrections=(*used.corrections, str(output.resolve())))
        printer.say(
            tr(
                "Wrote {rows} to {output}.",
                rows=trn("{count:,} row", "{count:,} rows", result.sheet_rows),
                output=output,
            )
        )
        console.notice(
            tr(
                "Next: fill in its column `correction` with a category, (keep) or (drop), save it, and "
                "run `{command}`.",
                command=printer.command("run", *corrected.arguments(since=remembered)),
            )
        )
    else:
        console.notice(
            tr(
                "Next: add --output fixes.xlsx for a sheet in which to correct the labels. --json lists "
                "everything."
            )
        )


def _with_merges(renames: tuple[str, ...], pairs: list[tuple[str, str]]) -> tuple[str, ...]:
    """The --rename pairs that also merge the first of each pair into the second."""
    new_names = dict(pair.split("=") for pair in renames)
    for smaller, larger in reversed(pairs):  # With the largest first, no new name is itself renamed later.
        if smaller not in (*new_names, *new_names.values()) and "=" not in smaller + larger:
            new_names[smaller] = new_names.get(larger, larger)
    return tuple(f"{old}={new}" for old, new in new_names.items())


COMMANDS = [audit]
