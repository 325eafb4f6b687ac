"""POST /predict, GET /health, and their OpenAPI description."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lanmu.base.errors import LanmuError
from lanmu.base.version import VERSION
from lanmu.corpus.document import Content, in_batches
from lanmu.report.records import prediction_record
from lanmu.train.model import Model
from lanmu.train.predict import choose_cutoff, predict_batch
from lanmu.web.messages import MAX_BODY_BYTES, MAX_TEXTS, json_response, read_object, strings
from lanmu.workspace.options import COUNT, PRECISION, SHARE, parse_value

OPTIONS = {"top": COUNT, "min_confidence": SHARE, "precision": PRECISION}


def prediction_routes(current_model: Callable[[], Model], jobs: int) -> list[Route]:
    pool = ThreadPoolExecutor(jobs)  # Further requests wait their turn, which keeps memory level.

    async def predict(request: Request) -> Response:
        body = await read_object(request, ["texts", *OPTIONS])
        texts, options = strings(body.get("texts"), "texts"), {name: _option(body, name) for name in OPTIONS}
        return await asyncio.wrap_future(pool.submit(_answer, current_model(), texts, **options))

    async def health(_: Request) -> Response:
        model = current_model()
        return json_response(
            {"status": "ok", "model": model.name, "is_final": model.is_final, "lanmu": VERSION}
        )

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


def _answer(
    model: Model, texts: list[str], top: int | None, min_confidence: float | None, precision: float | None
) -> Response:
    cutoff, top = choose_cutoff(model, min_confidence, precision), min(top or 1, len(model.categories))
    batches = in_batches((Content(str(number), text) for number, text in enumerate(texts, 1)), Content.size)
    return json_response(
        [
            prediction_record(one, top)
            for batch in batches
            for one in predict_batch(batch, model, None, top, cutoff)
        ]
    )


def description() -> dict[str, Any]:
    """openapi.json, with the version and the limits filled in."""
    api = json.loads(Path(__file__).with_name("openapi.json").read_bytes())
    api["info"]["version"] = VERSION
    api["components"]["schemas"]["Request"]["properties"]["texts"]["maxItems"] = MAX_TEXTS
    api["paths"]["/predict"]["post"]["requestBody"]["description"] = f"At most {MAX_BODY_BYTES:,} bytes."
    return api
