"""Commands whose help and usage errors are in the user's language."""

import copy
import gettext
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import click

from lanmu.base.messages import CATALOGUES, DOMAIN, LANGUAGES, VARIABLE, language, later, tr
from lanmu.base.settings import DEFAULT_ENCODER
from lanmu.base.values import one_of
from lanmu.cli import console
from lanmu.cli.options import Checked
from lanmu.report.layout import padded, width
from lanmu.train.models import AUDIT_MODEL, MODELS

HELP_VALUES = {"models": ", ".join(MODELS), "default_encoder": DEFAULT_ENCODER, "audit_model": AUDIT_MODEL}
MAX_TERM_WIDTH = 30
# A line may end after a space, or after a Chinese character that no punctuation follows.
_PIECE = re.compile(r"[\u3400-\u9fff][，。；：、）？！]*\s*|[^\s\u3400-\u9fff]+\s*")


def choose_language(arguments: list[str]) -> None:
    """--lang is read before click runs, so that it holds for click's own errors too."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        option, has_value, value = word.partition("=")
        choice = value if has_value else following
        if option == "--lang" and choice.lower() in LANGUAGES:
            os.environ[VARIABLE] = choice
    # click asks gettext's default domain, in the language that this variable names.
    os.environ["LANGUAGE"] = language()
    gettext.bindtextdomain(DOMAIN, CATALOGUES)
    gettext.textdomain(DOMAIN)


def _wrapped(text: str, columns: int) -> list[str]:
    """Unlike textwrap, this knows that a Chinese character is two columns wide."""
    lines = [""]
    for piece in _PIECE.findall(text):
        if lines[-1] and width(lines[-1] + piece.rstrip()) > columns:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


class _Formatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        indent = " " * self.current_indent
        paragraphs = (_wrapped(paragraph, self.width - len(indent)) for paragraph in text.split("\n\n"))
        self.write("\n".join("".join(f"{indent}{line}\n" for line in lines) for lines in paragraphs))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = MAX_TERM_WIDTH, col_spacing: int = 2
    ) -> None:
        rows, indent = list(rows), " " * self.current_indent
        first = min(max(width(term) for term, _ in rows), col_max) + col_spacing
        for term, text in rows:
            lines = _wrapped(text, max(self.width - len(indent) - first, 20))
            starts = [term, *[""] * len(lines)]
            lines = ["", *lines] if width(term) > col_max else lines
            for start, line in zip(starts, lines, strict=False):
                self.write(f"{indent}{padded(start, first)}{line}".rstrip() + "\n")


class _Context(click.Context):
    formatter_class = _Formatter


class Command(click.Command):
    context_class = _Context

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        help_text = later("Speak Chinese or English. [default: the system's language]")
        self.params.append(
            click.Option(["--lang"], type=Checked(one_of(LANGUAGES)), expose_value=False, help=help_text)
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click takes the last of an option's values, and would pass over the others in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for param, times in Counter(given).items():
            if times > 1 and isinstance(param, click.Option) and not param.multiple and not param.is_flag:
                console.notice(
                    tr(
                        "{option} is given more than once, so only its last value counts.",
                        option=param.opts[0],
                    )
                )
        return super().parse_args(ctx, args)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(tr(str(self.help)))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [copy.copy(param) for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for option in options:
            option.help = tr(str(option.help), **HELP_VALUES)
        with formatter.section(tr("Options")):
            formatter.write_dl(filter(None, (option.get_help_record(ctx) for option in options)))


class Sections(Command, click.Group):
    """Lists its commands under headings, in the order in which they are given."""

    def __init__(self, *arguments: Any, sections: dict[str, list[click.Command]], **options: Any) -> None:
        super().__init__(*arguments, commands=[one for own in sections.values() for one in own], **options)
        self.sections = sections

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in self.sections.items():
            with formatter.section(tr(heading)):
                formatter.write_dl(
                    (f"{one.name:10}", tr(str(one.help)).partition("\n")[0]) for one in commands
                )
        super().format_options(ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """They are listed above the options."""


def command(help: str) -> Callable[[Any], click.Command]:
    return click.command(cls=Command, help=help)


def later_plural(singular: str, plural: str) -> str:
    return singular


# click's own messages that the commands can show. They stand here so that they reach the catalogue.
CLICK_MESSAGES = (
    later("Usage:"),
    later("Show this message and exit."),
    later("Missing command."),
    later("Missing argument"),
    later("No such option {name!r}."),
    later("No such command {name!r}."),
    later("Invalid value for {param_hint}: {message}"),
    later("Option {name!r} does not take a value."),
    later_plural("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    later_plural("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    later_plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
)
