"""The command `serve`."""

import threading
from contextlib import closing
from typing import TYPE_CHECKING

import click

from lanmu.base.messages import later, tr
from lanmu.base.settings import Options
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import WholeNumber
from lanmu.cli.startup import prepare_to_stay

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer
    from lanmu.web.server import Server


@command(
    later(
        "Edit the stop list in a live report, and classify over HTTP.\n\n"
        "The first line of output is the address. It holds a secret token, so keep it to yourself."
    )
)
@click.option(
    "--port",
    type=WholeNumber(0, 65535),
    default=8765,
    help=later("Listen on this port, or on any free one for 0. [default: 8765]"),
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help=later("Listen on this address. Other machines always need the token. [default: 127.0.0.1]"),
)
@click.option(
    "--model", metavar="NAME|FILE", help=later("Serve only this model, as it is now, with no report.")
)
@click.option("--no-browser", is_flag=True, help=later("Do not open the report in a browser."))
@shared.settings(["encoder"], ["encoder"])
@shared.running
def serve(
    port: int, host: str, model: str | None, no_browser: bool, options: Options, printer: "Printer"
) -> None:
    from lanmu.web.server import Server

    with closing(Server(host, port)) as server:
        if model or options:
            _serve_model(server, model, options, printer)
        else:
            _serve_report(server, not no_browser, printer)
    console.notice(tr("The server has stopped."))


def _announce(server: "Server", printer: "Printer") -> None:
    if printer.as_json:
        console.say_json({"address": server.address})
    else:
        console.say(server.address)
    if not server.is_local:
        console.notice(
            tr(
                "Other machines can reach this server. It does not encrypt, so use it on a network "
                "that you trust."
            )
        )
    console.notice(tr("Ctrl-C stops the server."))


def _serve_model(server: "Server", model: str | None, options: Options, printer: "Printer") -> None:
    from lanmu.cli.new_text import opened_model
    from lanmu.web.predicting import prediction_routes

    with opened_model(model, options, printer, for_server=True) as (chosen, workspace):
        prepare_to_stay()
        server.run(
            prediction_routes(lambda: chosen, workspace),
            lambda: _announce(server, printer),
            on_stop=lambda: None,
        )


def _serve_report(server: "Server", opens_browser: bool, printer: "Printer") -> None:
    import webbrowser

    from lanmu.cli.printer import show_progress_or_note
    from lanmu.web.live import LiveWorkspace
    from lanmu.web.live_page import LivePage
    from lanmu.web.predicting import prediction_routes

    workspace = LiveWorkspace(
        printer.work, jobs=printer.jobs, scheduler=printer.scheduler, on_event=show_progress_or_note
    )
    workspace.start()
    page = LivePage(workspace, server.is_stopping)

    def on_ready() -> None:
        prepare_to_stay()
        _announce(server, printer)
        if opens_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()

    def on_stop() -> None:
        console.notice(tr("Finishing the last edit. Ctrl-C again stops at once."))
        workspace.close()

    server.run(
        [*prediction_routes(page.served, workspace), *page.routes()],
        on_ready,
        on_stop,
    )
    if workspace.state.problem:
        raise workspace.state.problem


COMMANDS = [serve]
