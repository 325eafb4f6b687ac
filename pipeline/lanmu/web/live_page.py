"""The routes of the live report. They answer with pieces of HTML, in which the templates escape all text."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from lanmu.base.messages import LanmuError, tr
from lanmu.base.workers import Workers
from lanmu.report import changes_text
from lanmu.report.events import TASKS, describe
from lanmu.report.layout import percent
from lanmu.report.page import Values, overall_values
from lanmu.report.templating import environment
from lanmu.report.wording import note_text
from lanmu.train.models import MODELS, default_model
from lanmu.web import lookups
from lanmu.web.live import Figures, LiveWorkspace, State
from lanmu.web.messages import PRIVATE, json_response, read_object, strings
from lanmu.workspace.choosing import ChosenModel

WAIT_SECONDS, CHECK_SECONDS = 20, 0.01
OPTIONS = ("min_count", "pos", "models")  # None of these names a file.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{}'; img-src data:; "
    "connect-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
)


def _render(name: str, values: Values) -> str:
    return environment(Path(__file__).parent / "templates").get_template(name).render(values, is_live=True)


def _html(name: str, values: Values) -> Response:
    nonce = secrets.token_urlsafe()
    content = _render(name, values | {"nonce": nonce}).encode(errors="replace")
    return HTMLResponse(content, headers=PRIVATE | {"Content-Security-Policy": _POLICY.format(nonce)})


@dataclass
class LivePage:
    workspace: LiveWorkspace
    is_stopping: Callable[[], bool]

    def routes(self) -> list[Route]:
        return [
            Route("/", self.page),
            Route("/api/state", self.state),
            Route("/api/stop-words", self.edit_list, methods=["POST"]),
            Route("/api/options", self.change_options, methods=["POST"]),
            Route("/api/word", self.word),
            Route("/api/document", self.document),
            Route("/api/mistakes", self.mistakes),
            Route("/api/explain", self.explain, methods=["POST"]),
        ]

    @property
    def figures(self) -> Figures:
        if self.workspace.state.figures is None:
            raise _out_of_date()
        return self.workspace.state.figures

    def served(self) -> ChosenModel:
        assert self.workspace.state.chosen
        return self.workspace.state.chosen

    @property
    def workers(self) -> Workers:
        return Workers(self.workspace.workers.jobs)

    def page(self, _: Request) -> Response:
        state = self.workspace.state
        if state.page is None:
            return _html("outdated.html", {})
        inputs = state.page.inputs
        own = {
            "settings": inputs.settings,
            "all_models": list(MODELS),
            "ranked_models": inputs.ranked_models,
            "names": lookups.category_names(inputs),
            "page_number": state.page_number,
        }
        return _html("live.html", state.page.values | own)

    async def state(self, request: Request) -> Response:
        """It waits until there is a later state than `after`, so that the page hears of a change at once."""
        after, deadline = request.query_params.get("after"), time.monotonic() + WAIT_SECONDS
        while (
            str(self.workspace.state.version) == after
            and time.monotonic() < deadline
            and not self.is_stopping()
        ):
            await asyncio.sleep(CHECK_SECONDS)
        state = self.workspace.state
        has_new_figures = state.figures and str(state.figures_number) != request.query_params.get("figures")
        return json_response(_status(state) | (_figures(state) if has_new_figures else {}))

    async def edit_list(self, request: Request) -> Response:
        body = await read_object(request, ["add", "remove"])
        add, remove = (strings(body.get(key, []), key) for key in ("add", "remove"))
        return json_response(asdict(await run_in_threadpool(self.workspace.edit_list, add, remove)))

    async def change_options(self, request: Request) -> Response:
        self.workspace.change_options(await read_object(request, OPTIONS))
        return json_response({})

    def word(self, request: Request) -> Response:
        return _html(
            "word.html", lookups.word(self.figures, request.query_params.get("word", ""), self.workers)
        )

    def document(self, request: Request) -> Response:
        inputs = self.figures.inputs
        position = _number(request, "position", range(len(inputs.corpus.documents)))
        return _html("document.html", lookups.document(inputs, self._model(request), position))

    def mistakes(self, request: Request) -> Response:
        inputs = self.figures.inputs
        labels = len(inputs.corpus.categories)
        cell = _number(request, "true", range(labels)), _number(request, "taken", range(-2, labels))
        start = _number(request, "start", range(len(inputs.corpus.test) + 1))
        return _html(
            "mistakes.html", lookups.mistakes(inputs, self._model(request), *cell, start, self.workers)
        )

    async def explain(self, request: Request) -> Response:
        texts = strings((await read_object(request, ["texts"])).get("texts"), "texts")
        chosen = self.workspace.state.chosen
        assert chosen
        return _html("answer.html", await run_in_threadpool(lookups.answer, chosen, "\n".join(texts)))

    def _model(self, request: Request) -> str:
        name = request.query_params.get("model") or default_model(self.figures.inputs.models)
        if name not in self.figures.inputs.models:
            raise _out_of_date()
        return name


def _out_of_date() -> LanmuError:
    return LanmuError("That is not in the current report. Reload the page.")


def _number(request: Request, name: str, allowed: range) -> int:
    with suppress(ValueError):
        if (number := int(request.query_params.get(name, "0"))) in allowed:
            return number
    raise _out_of_date()


def _status(state: State) -> Values:
    progress, working = state.progress, tr("Working…") if state.is_busy else ""
    if progress:
        task, unit = map(tr, TASKS[progress.task])
        working = f"{task}: {progress.done:,}{f'/{progress.total:,}' if progress.total else ''} {unit}"
    return {
        "version": state.version,
        "figures": state.figures_number,
        "page": state.page_number,
        "busy": state.is_busy,
        "working": working,
        "share": progress.done / progress.total if progress and progress.total else None,
        "notes": list(map(note_text, state.notes)),
        "problem": describe(state.problem) if state.problem else "",
        "overwritten": state.overwritten,
    }


def _figures(state: State) -> Values:
    assert state.figures
    report = state.figures.inputs.report
    changes = report.changes.models if report.changes and not report.changes.unchanged else {}
    summary = [
        f"{name} {percent(model.accuracy, 2)}"
        + (f" ({changes_text.paired_result(changes[name])})" if name in changes else "")
        for name, model in report.models.items()
    ]
    overall = _render("sections/overall.html", overall_values(state.figures.inputs))
    return {
        "overall": overall,
        "summary": " · ".join(summary[:3]),
        "stop_words": sorted(state.figures.stop_words),
    }
