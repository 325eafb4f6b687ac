"""Reading a request's JSON, and writing JSON back."""

import json
from collections.abc import Collection
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from lanmu.base.messages import LanmuError, list_names, tr

MAX_BODY_BYTES, MAX_TEXTS = 16_000_000, 10_000
PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def json_response(value: object, status: int = 200) -> Response:
    # In pure ASCII, it is right even for a client that ignores the encoding, as Windows PowerShell does.
    return Response(json.dumps(value), status, PRIVATE, "application/json")


def refusal(status: int, message: str) -> Response:
    return json_response({"error": message}, status)


async def read_object(request: Request, known_keys: Collection[str]) -> dict[str, Any]:
    stated, body = request.headers.get("content-length", ""), bytearray()
    _check_size(int(stated) if stated.isdecimal() else 0)
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    try:
        value = json.loads(body)
    except UnicodeDecodeError:
        raise LanmuError("The body is not in UTF-8. Send JSON in UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise LanmuError(
            "The body is not valid JSON, at character {place}. Correct it there.",
            place=getattr(error, "pos", 0) + 1,
        ) from None
    if not isinstance(value, dict):
        raise LanmuError("The body must be a JSON object, with keys from {keys}.", keys=", ".join(known_keys))
    if unknown := [key[:40] for key in value if key not in known_keys]:
        raise LanmuError(
            "The body has the unknown key {unknown}. Choose from {keys}.",
            unknown=list_names(unknown),
            keys=", ".join(known_keys),
        )
    return value


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(
            413,
            tr(
                "The body is over the limit of {limit:,} bytes. Send fewer texts at once.",
                limit=MAX_BODY_BYTES,
            ),
        )


def strings(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise LanmuError("`{key}` must be a list of strings.", key=key)
    if len(value) > MAX_TEXTS:
        raise HTTPException(
            413,
            tr("`{key}` is over the limit of {limit:,} items. Send fewer at once.", key=key, limit=MAX_TEXTS),
        )
    return value
