"""`run --watch`: running again whenever a list is saved."""

import time
from collections.abc import Callable
from pathlib import Path

from lanmu.base.files import read_if_there
from lanmu.base.messages import LanmuError, tr
from lanmu.base.paths import short_path
from lanmu.cli import console
from lanmu.cli.startup import prepare_to_stay
from lanmu.report.events import describe
from lanmu.workspace.results import EvaluationResult
from lanmu.workspace.workspace import Workspace

POLL_SECONDS = 0.1
Contents = dict[Path, bytes | None]


def watch_lists(
    workspace: Workspace, first: EvaluationResult, show: Callable[[EvaluationResult], None]
) -> None:
    """This polls the contents, which works for every editor and file system."""
    seen: Contents = dict(first.lists_read)
    prepare_to_stay()
    try:
        while True:
            console.notice(tr("Watching {names}. Ctrl-C stops.", names=", ".join(map(short_path, seen))))
            seen = _wait_for_change(seen)
            console.notice()
            try:
                show(result := workspace.run())
                seen = dict(result.lists_read)
            except (LanmuError, OSError) as error:
                console.error(describe(error))
    except KeyboardInterrupt:
        console.notice(tr("Stopped watching."))


def _wait_for_change(seen: Contents) -> Contents:
    """The new contents, once they have changed and settled."""
    earlier, now = None, seen
    while now == seen or now != earlier or None in now.values():
        time.sleep(POLL_SECONDS)
        earlier, now = now, {path: read_if_there(path) for path in seen}
    return now
