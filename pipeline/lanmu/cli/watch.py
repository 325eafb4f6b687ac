"""`run --watch`: running again whenever a list is saved."""

import time
from collections.abc import Callable

from lanmu.base.files import Watcher
from lanmu.base.messages import LanmuError, tr
from lanmu.base.paths import short_path
from lanmu.cli import console
from lanmu.cli.startup import prepare_to_stay
from lanmu.report.events import describe
from lanmu.workspace.results import EvaluationResult
from lanmu.workspace.workspace import Workspace

POLL_SECONDS = 0.1


def watch_lists(
    workspace: Workspace, first: EvaluationResult, show: Callable[[EvaluationResult], None]
) -> None:
    watcher = Watcher(first.lists_read)
    prepare_to_stay()
    try:
        while True:
            console.notice(
                tr("Watching {names}. Ctrl-C stops.", names=", ".join(map(short_path, watcher.seen)))
            )
            time.sleep(POLL_SECONDS)
            while not watcher.is_saved() or None in watcher.latest.values():
                time.sleep(POLL_SECONDS)
            watcher = Watcher(watcher.latest)
            console.notice()
            try:
                show(result := workspace.run())
                watcher = Watcher(result.lists_read)
            except (LanmuError, OSError) as error:
                console.error(describe(error))
    except KeyboardInterrupt:
        console.notice(tr("Stopped watching."))
