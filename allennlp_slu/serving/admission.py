"""What a request must pass before the model sees it."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allennlp_slu.corpus.formats.parsing.json_rows import parse_object
from allennlp_slu.errors import Refusal

MOST_BYTES = 1_000_000
MOST_TEXTS = 1000
MOST_REQUESTS = 500
MOST_WAITING_TEXTS = 4000
BODY_SECONDS = 20


class Rejection(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Capacity:
    """A bound on the work in progress. Only the event loop's thread may use it."""

    def __init__(self, places: int) -> None:
        self._free = places

    @contextmanager
    def taken(self, places: int) -> Iterator[None]:
        if places > self._free:
            raise Rejection(503, "the server is overloaded. Try again shortly.")
        self._free -= places
        try:
            yield
        finally:
            self._free += places


async def admitted_body(request: Any, token: str | None) -> dict[str, Any]:
    """The body's JSON object, whatever the content type says: `curl -d` calls it a form."""
    content = await _content(request)
    try:
        body = _object_in(content)
    except Rejection:
        _check_token(request, {}, token)
        raise
    _check_token(request, body, token)
    return body


async def _content(request: Any) -> bytes:
    from starlette.requests import ClientDisconnect

    too_large = Rejection(413, f"the body is larger than the limit of {MOST_BYTES} bytes.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    content = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                content += chunk
                if len(content) > MOST_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise Rejection(408, f"the body did not arrive within {BODY_SECONDS} seconds.") from None
    return bytes(content)


def _object_in(content: bytes) -> dict[str, Any]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:
        raise Rejection(400, "the body is not UTF-8 text.") from None
    if not text.lstrip().startswith("{"):
        raise Rejection(400, 'the body must be a JSON object, such as {"text": "..."}.')
    try:
        return parse_object(text)
    except Refusal as refusal:
        raise Rejection(400, str(refusal)) from None


def _check_token(request: Any, body: dict[str, Any], token: str | None) -> None:
    if token is None:
        return
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    offered = [bearer.strip().encode("latin-1")] if scheme.lower() == "bearer" else []
    for each in (request.query_params.get("token"), body.get("token")):
        offered += [each.encode(errors="replace")] if isinstance(each, str) else []
    if not any(secrets.compare_digest(each, token.encode()) for each in offered):
        raise Rejection(
            401, "the token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
        )
