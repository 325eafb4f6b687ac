"""POST /predict, GET /health, and their OpenAPI description.

The requests that wait are classified as one batch, because eight articles cost little more than one alone.
"""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lanmu.base.messages import LanmuError, Note
from lanmu.base.values import COUNT, PRECISION, SHARE, parse_value
from lanmu.base.version import VERSION
from lanmu.corpus.document import Content, Document, in_batches
from lanmu.report.wording import note_text
from lanmu.tools.predict import (
    Cutoff,
    Prediction,
    PredictionCounts,
    Promise,
    choose_cutoff,
    predict_batch,
    prediction_record,
)
from lanmu.train.model import Model
from lanmu.web.messages import MAX_BODY_BYTES, MAX_TEXTS, json_response, read_object, strings
from lanmu.workspace.choosing import ChosenModel
from lanmu.workspace.workspace import Workspace

MAX_JOINED_BYTES = 100_000  # A larger request gains nothing from company, and would only hold it up.
OPTIONS = {"top": COUNT, "min_confidence": SHARE, "precision": PRECISION}


@dataclass(eq=False)
class Job:
    contents: list[Content]
    model: Model
    top: int
    cutoff: Cutoff
    result: Future[list[Prediction]] = field(default_factory=Future)

    def is_like(self, other: "Job") -> bool:
        return self.model is other.model and (self.top, self.cutoff) == (other.top, other.cutoff)


class Batcher:
    """No job waits for others to arrive. Jobs are joined only if they are waiting for a thread anyway."""

    def __init__(self, threads: int) -> None:
        # Small jobs hold the GIL most of the time, so a second thread would only halve their batches.
        self._for_small, self._for_large = ThreadPoolExecutor(1), ThreadPoolExecutor(threads)
        self._waiting: list[Job] = []
        self._lock = threading.Lock()

    def submit(self, job: Job) -> Future[list[Prediction]]:
        job.result.set_running_or_notify_cancel()  # One client that leaves must not cancel a whole batch.
        if sum(map(Content.size, job.contents)) > MAX_JOINED_BYTES:
            self._for_large.submit(_classify, [job])
        else:
            with self._lock:
                self._waiting.append(job)
            self._for_small.submit(self._classify_waiting)
        return job.result

    def _classify_waiting(self) -> None:
        with self._lock:
            jobs = [job for job in self._waiting if job.is_like(self._waiting[0])]
            self._waiting = [job for job in self._waiting if not job.is_like(jobs[0])]
        if jobs:
            _classify(jobs)


def _classify(jobs: list[Job]) -> None:
    first, contents = jobs[0], (content for job in jobs for content in job.contents)
    try:
        predictions = [
            one
            for batch in in_batches(contents, Content.size)
            for one in predict_batch(batch, first.model, None, first.top, first.cutoff)
        ]
    except Exception as error:
        for job in jobs:
            job.result.set_exception(error)
        return
    start = 0
    for job in jobs:
        job.result.set_result(predictions[start : start + len(job.contents)])
        start += len(job.contents)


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
