"""The HTTP routes."""

import asyncio
import json
from dataclasses import replace
from http import HTTPStatus
from importlib import resources
from typing import Any

from allennlp_slu.errors import Refusal
from allennlp_slu.pipeline.answering import Answerer
from allennlp_slu.pipeline.requests import read_request
from allennlp_slu.serving import admission, openapi, rasa
from allennlp_slu.serving.admission import Capacity, Rejection
from allennlp_slu.serving.batching import Answers, Batcher
from allennlp_slu.serving.traffic_log import TrafficLog
from allennlp_slu.speech.extra import CannotHear
from allennlp_slu.version import __version__

Body = dict[str, Any]
_RASA_ROUTE, _AUDIO_ROUTE = "/model/parse", "/parse/audio"
_SHARED_KEYS = ("threshold", "now", "timezone", "expect")
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    503: {"Retry-After": "1"},
}


class _Service:
    """From a route's body to its answer's JSON."""

    def __init__(self, answerer: Answerer, log: TrafficLog | None) -> None:
        self._pipeline, self._log = answerer.pipeline, log
        # With no recogniser, the model reads no path that a request names.
        self._batcher = Batcher(replace(answerer, recognizer=None).answer)
        self._ear = Batcher(lambda requests: [answerer.hear(each) for each in requests], turn=1)
        self._recordings = Capacity(admission.MOST_RECORDINGS)
        self._waiting = Capacity(admission.MOST_WAITING_TEXTS)

    async def _answers(self, inputs: list[Any]) -> Answers:
        with self._waiting.taken(len(inputs)):
            answers = await self._batcher.answer(inputs)
        if self._log is not None:
            for given, answer in zip(inputs, answers, strict=True):
                self._log.add(given, answer.to_json())
        return answers

    async def parse(self, body: Body) -> Any:
        (answer,) = await self._answers([body])
        if isinstance(answer, Refusal):
            raise Rejection(422, str(answer))
        return answer.to_json()

    async def parse_audio(self, body: Body) -> Any:
        try:
            request = read_request(body, self._pipeline.read_options)
            if request.audio is None or request.hypotheses:
                raise Refusal(
                    "the body is the recording, so `request` takes no text or hypotheses."
                )
            with self._recordings.taken(1):
                (hypotheses,) = await self._ear.answer([request])
        except Refusal as refusal:
            raise Rejection(422, str(refusal)) from None
        except CannotHear as error:
            raise Rejection(501, str(error)) from None
        return await self.parse({**body, "hypotheses": [each._asdict() for each in hypotheses]})

    async def parse_batch(self, body: Body) -> Any:
        texts = body.get("texts")
        if not isinstance(texts, list):
            raise Rejection(422, 'the body needs a list of `texts`, such as {"texts": ["..."]}.')
        if len(texts) > admission.MOST_TEXTS:
            raise Rejection(
                413, f"the batch has {len(texts)} texts, and the limit is {admission.MOST_TEXTS}."
            )
        for number, text in enumerate(texts, start=1):
            if not isinstance(text, str | dict):
                raise Rejection(422, f"item {number} of `texts` is not a string or an object.")
        if shared := {key: body[key] for key in _SHARED_KEYS if key in body}:  # An item's own wins.
            requests = ({"text": text} if isinstance(text, str) else text for text in texts)
            texts = [{**shared, **request} for request in requests]
        return [answer.to_json() for answer in await self._answers(texts)]

    async def parse_for_rasa(self, body: Body) -> Any:
        if not isinstance(text := body.get("text"), str):
            raise Rejection(400, "the body needs a `text`, which is a string.")
        if payload := rasa.payload_result(text, self._pipeline):
            return payload
        (answer,) = await self._answers([text])
        if isinstance(answer, Refusal):
            return rasa.refusal_result(text, answer, self._pipeline)
        return rasa.frame_result(answer, self._pipeline)


def _failure(path: str, status: int, reason: str) -> Body:
    if path != _RASA_ROUTE:
        return {"error": reason}
    name = "NotAuthenticated" if status == 401 else HTTPStatus(status).phrase.replace(" ", "")
    failure = {"version": __version__, "status": "failure", "reason": name}
    return {**failure, "message": reason, "code": status}


def create_app(answerer: Answerer, token: str | None, log: TrafficLog | None = None) -> Any:
    from fastapi import Depends, FastAPI, Request, Response
    from fastapi.responses import HTMLResponse
    from fastapi.security import HTTPBearer
    from starlette.exceptions import HTTPException

    app = FastAPI(title="allennlp-slu", version=__version__, docs_url=None, redoc_url=None)
    service, in_progress = _Service(answerer, log), Capacity(admission.MOST_REQUESTS)
    recorded = Capacity(admission.MOST_RECORDED_BYTES)
    page, docs = (
        resources.files(__package__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "docs.html")
    )

    def respond(content: Any, status: int = 200, headers: Any = None) -> Response:
        # Escaped to ASCII, since an `id` may hold a lone surrogate.
        return Response(json.dumps(content), status, headers, "application/json")

    def add_route(path: str, handle: Any, schemas: Body, summary: str) -> None:
        async def route(request: Request) -> Response:
            try:
                if path == _AUDIO_ROUTE:
                    body = admission.admitted_query(request, token)
                    async with admission.recording_in(request, recorded) as audio:
                        return respond(await handle({**body, "audio": audio}))
                body = await admission.admitted_body(request, token)
                if request.query_params.get("emulation_mode"):
                    raise Rejection(400, "`emulation_mode` is not supported.")
                with in_progress.taken(1):
                    return respond(await handle(body))
            except asyncio.CancelledError:  # The time to drain is up.
                status, reason = 503, "the server is shutting down."
            except RecursionError:
                status, reason = 400, "this JSON is nested too deeply."
            except Rejection as rejection:
                status, reason = rejection.status, str(rejection)
            return respond(_failure(path, status, reason), status, _HEADERS.get(status))

        # This only puts the token in the OpenAPI docs. `admission` checks it.
        security = [Depends(HTTPBearer(auto_error=False))] if token else []
        described: Any = {"summary": summary, "openapi_extra": schemas}
        app.post(path, name=handle.__name__, dependencies=security, **described)(route)

    one, several, spoken, for_rasa = openapi.operations()
    add_route("/parse", service.parse, one, "One utterance")
    add_route("/parse/batch", service.parse_batch, several, "Several, each answered or refused")
    add_route(_AUDIO_ROUTE, service.parse_audio, spoken, "One recording")
    add_route(_RASA_ROUTE, service.parse_for_rasa, for_rasa, "One utterance, for Rasa's clients")

    @app.get("/health", summary="Whether the server is up. It needs no token")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return HTMLResponse(page)

    @app.get("/docs", include_in_schema=False)
    async def routes() -> Response:
        return HTMLResponse(docs)

    @app.exception_handler(HTTPException)
    async def no_such_route(request: Request, error: HTTPException) -> Response:
        reason = f"{request.method} {request.url.path}: {error.detail}. The routes are at /docs."
        failure = _failure(request.url.path, error.status_code, reason)
        return respond(failure, error.status_code, error.headers)

    return app
