"""The options that several commands share, as click decorators."""

import re
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any

import click

from lanmu.base.messages import LanmuError, later, tr
from lanmu.base.settings import OPTIONS, option_name
from lanmu.base.values import PATH, ValueType

Decorator = Callable[[Any], Any]
FILE = click.Path(path_type=Path, readable=False)  # The commands check it, with messages of their own.


class Checked(click.ParamType):
    """Refuses bad text with a usage error. Good text is passed on as it is."""

    def __init__(self, value_type: ValueType) -> None:
        self.name, self.value_type = value_type.metavar or "|".join(value_type.choices), value_type

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            self.value_type.parse(value)
        except LanmuError as error:
            self.fail(str(error), param, ctx)
        return value


class WholeNumber(click.ParamType):
    name = "N"

    def __init__(self, least: int, most: int = 10**9) -> None:
        self.least, self.most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not re.fullmatch(r"\d{1,10}", str(value)) or not self.least <= int(value) <= self.most:
            self.fail(
                tr(
                    "{text!r} is not a whole number from {least:,} to {most:,}.",
                    text=value,
                    least=self.least,
                    most=self.most,
                ),
                param,
                ctx,
            )
        return int(value)


def _stacked(decorators: list[Decorator], function: Any) -> Any:
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def settings(shown: Collection[str], accepted: Collection[str] = OPTIONS) -> Decorator:
    """The command gets those that were given as `options`. Its help lists only those that bear on it."""
    declared = [
        click.option(
            option_name(name),
            type=Checked(OPTIONS[name].type),
            help=OPTIONS[name].help,
            hidden=name not in shown,
            multiple=OPTIONS[name].is_repeated,
        )
        for name in accepted
    ]

    def decorate(command: Any) -> Any:
        @wraps(command)
        def with_options(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in accepted}
            command(options={name: value for name, value in values.items() if value}, **arguments)

        return _stacked(declared, with_options)

    return decorate


corpus_argument = click.argument("corpus", type=Checked(PATH), required=False, metavar="[CORPUS]")
force_option = click.option("--force", is_flag=True, help=later("Do it again even if it is up to date."))
jobs_option = click.option(
    "--jobs",
    type=WholeNumber(1, 1024),
    metavar="N",
    help=later("Use this many threads. [default: every core]"),
)


def running(command: Any) -> Any:
    """The options that say where and how a command runs. It gets a `printer`, which has its workspace."""

    @wraps(command)
    def with_running(
        work: str | None, jobs: int | None, scheduler: str | None, as_json: bool, **arguments: Any
    ) -> None:
        from lanmu.cli.printer import Printer

        command(printer=Printer(work, jobs, scheduler, as_json, click.get_current_context().obj), **arguments)

    declared = [
        click.option(
            "--work",
            metavar="DIR",
            help=later("Use this work folder, which remembers the options. [default: work]"),
        ),
        jobs_option,
        click.option("--scheduler", metavar="ADDRESS", help=later("Run on this Dask cluster.")),
        click.option("--json", "as_json", is_flag=True, help=later("Print the result as JSON.")),
    ]
    return _stacked(declared, with_running)
