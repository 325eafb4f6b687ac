"""POST /predict, GET /health, and their OpenAPI description."""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lanmu.base.errors import LanmuError
from lanmu.base.messages import Note
from lanmu.base.version import VERSION
from lanmu.corpus.document import Document
from lanmu.report.records import prediction_record
from lanmu.report.wording import note_text
from lanmu.tools.predict import PredictionCounts, Promise, choose_cutoff
from lanmu.train.model import Model
from lanmu.web.batching import Batcher, Job
from lanmu.web.messages import MAX_BODY_BYTES, MAX_TEXTS, json_response, read_object, strings
from lanmu.workspace.choosing import ChosenModel
from lanmu.workspace.options import COUNT, PRECISION, SHARE, parse_value
from lanmu.workspace.workspace import Workspace

OPTIONS = {"top": COUNT, "min_confidence": SHARE, "precision": PRECISION}


class _OutdatedCheck:
    """It looks at every file of the corpus, so its answer stands for ten times as long as that took."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.lock = workspace, threading.Lock()
        self.checked: ChosenModel | None = None
        self.answer: bool | None = None
        self.valid_until = 0.0

    def __call__(self, chosen: ChosenModel) -> bool | None:
        with self.lock:
            if chosen is not self.checked or time.monotonic() > self.valid_until:
                start = time.monotonic()
                self.checked, self.answer = chosen, self.workspace.is_outdated(chosen)
                self.valid_until = start + 10 * (time.monotonic() - start)
            return self.answer


def prediction_routes(served: Callable[[], ChosenModel], workspace: Workspace) -> list[Route]:
    batcher, is_outdated = Batcher(workspace.workers.jobs), _OutdatedCheck(workspace)

    async def predict(request: Request) -> Response:
        job = _job(await read_object(request, ["texts", *OPTIONS]), served().model)
        predictions = await asyncio.wrap_future(batcher.submit(job))
        promise = PredictionCounts().add(predictions, job.cutoff).promise(job.model, job.cutoff)
        remark = {"no_promise": note_text(Note(promise))} if promise and promise is not Promise.MADE else {}
        return json_response([prediction_record(one, job.top) | remark for one in predictions])

    def health(_: Request) -> Response:
        chosen = served()
        about = {
            "model": chosen.model.name,
            "is_final": chosen.model.is_final,
            "out_of_date": is_outdated(chosen),
        }
        return json_response({"status": "ok", **about, "lanmu": VERSION})

    async def openapi(_: Request) -> Response:
        return json_response(description())

    return [
        Route("/predict", predict, methods=["POST"]),
        Route("/health", health),
        Route("/openapi.json", openapi),
    ]


def _option(body: dict[str, Any], name: str) -> Any:
    value = body.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float | None):
        raise LanmuError("`{key}` must be a number.", key=name)
    return parse_value(name, value, OPTIONS[name])


def _job(body: dict[str, Any], model: Model) -> Job:
    texts = strings(body.get("texts"), "texts")
    top = min(_option(body, "top") or 1, len(model.categories))
    cutoff = choose_cutoff(model, _option(body, "min_confidence"), _option(body, "precision"))
    documents = (Document(str(number), "", None, text) for number, text in enumerate(texts, 1))
    return Job([document.content() for document in documents], model, top, cutoff)


def description() -> dict[str, Any]:
    """openapi.json, with the version and the limits filled in."""
    api = json.loads(Path(__file__).with_name("openapi.json").read_bytes())
    api["info"]["version"] = VERSION
    api["components"]["schemas"]["Request"]["properties"]["texts"]["maxItems"] = MAX_TEXTS
    api["paths"]["/predict"]["post"]["requestBody"]["description"] = f"At most {MAX_BODY_BYTES:,} bytes."
    return api
