"""What is asked of a trained model: lines of a stream, and the utterances in them."""

import codecs
import io
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from allennlp_slu.corpus.formats import jsonl
from allennlp_slu.corpus.formats.parsing.columns import USUAL_NAMES, plain_name
from allennlp_slu.corpus.formats.parsing.json_rows import (
    parse_object,
    plain_keys,
    unlabelled_utterance,
)
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Expectation, Utterance
from allennlp_slu.errors import DataError, Refusal
from allennlp_slu.pipeline.hearing.hypotheses import read_hypotheses
from allennlp_slu.speech.recognizer import Hypothesis

MAX_LINE_CHARACTERS = 1_000_000
# Input with more NULs than this among its first bytes is no text. A stray one fails only its line.
_MOST_NULS, _FIRST_BYTES = 3, 8000


def arriving_lines(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """Yields the lines that have arrived so far, so that a slow writer is answered at once.

    Bytes that are not UTF-8 pass through as lone surrogates, for their own line to be refused.
    So does the start of a line that is too long, as soon as it is. Its rest is never held.
    """
    characters = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    start, unfinished, skipping = b"", "", False
    while True:
        block = stream.read1(1 << 16)
        start += block[: _FIRST_BYTES - len(start)]
        if start.count(0) > _MOST_NULS:
            raise DataError(
                f"{getattr(stream, 'name', 'The input')} is not UTF-8 text. It has NUL bytes, as "
                "audio, other binary files and UTF-16 do. Give one utterance on each line, "
                "or a recording by a name such as call.wav."
            )
        text = decoder.decode(block, final=not block)
        if skipping:
            _, line_break, text = text.partition("\n")
            skipping = not line_break
        *lines, rest = text.split("\n")
        if lines:
            lines[0], unfinished = unfinished + lines[0], ""
        unfinished += rest
        if len(unfinished) > MAX_LINE_CHARACTERS or (unfinished and not block):
            lines.append(unfinished)
            unfinished, skipping = "", True
        if lines:
            yield lines
        if not block:
            return


def request_from_line(line: str) -> dict[str, Any] | Refusal:
    """A line that starts with `{` is a JSON object. Any other line is the text itself."""
    if len(line) > MAX_LINE_CHARACTERS:
        return Refusal(f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    line = line.removeprefix("\ufeff")  # Joined files have one where each begins.
    try:
        return parse_object(line) if line.lstrip().startswith("{") else {"text": line}
    except Refusal as refusal:
        return Refusal(str(refusal))


@dataclass(frozen=True)
class HypothesisJson:
    text: str
    score: float | None = None


@dataclass(frozen=True)
class RequestJson:
    """A request. It needs `text`, `words` or `hypotheses`."""

    text: str | None = None
    words: list[str] | None = None
    hypotheses: list[str | HypothesisJson] | None = None
    heads: list[int] | None = None
    id: Any = None
    threshold: float | None = None
    token: str | None = None
    expect: Expectation | None = None
    now: str | None = None
    timezone: str | None = None
    lists: dict[str, list[str] | dict[str, list[str]]] | None = None


_SITUATION_KEYS = ("expect", "now", "timezone", "lists")
_KNOWN_KEYS = {*vars(RequestJson()), *jsonl.KEYS, *USUAL_NAMES}


class Request(NamedTuple):
    utterance: Utterance
    threshold: float | None = None
    ignored_keys: Sequence[str] = ()
    # What it says about the dialogue, which only a model can check.
    situation: Mapping[str, Any] | None = None
    # With either of these, the utterance is still blank. With both, the audio has been heard.
    hypotheses: Sequence[Hypothesis] = ()
    audio: Any = None

    @property
    def is_spoken(self) -> bool:
        return bool(self.hypotheses) or self.audio is not None


def read_request(request: object, options: ReadOptions) -> Request:
    """A data row is a request too, under the column names of `options`. Its labels play no part."""
    if isinstance(request, str):
        return Request(Utterance(request))
    if not isinstance(request, Mapping):
        raise Refusal(f"expected a text or an object, not {type(request).__name__}.")
    row = plain_keys(request)
    threshold, is_written = (
        row.get("threshold"),
        any(row.get(k) is not None for k in ("text", "words")),
    )
    heard, audio = (None if is_written else row.get(key) for key in ("hypotheses", "audio"))
    try:
        hypotheses = () if heard is None else read_hypotheses(heard)
        is_spoken = hypotheses or audio is not None
        utterance = Utterance("", id=row.get("id")) if is_spoken else unlabelled_utterance(row)
        is_number = isinstance(threshold, numbers.Real) and not isinstance(threshold, bool)
        if threshold is not None and not (is_number and 0 <= threshold <= 1):
            raise Refusal("`threshold` must be a number between 0 and 1.")
    except Refusal as refusal:
        raise Refusal(str(refusal), row.get("id")) from None
    more = {key: row[key] for key in ("transcript", "phonemes") if isinstance(row.get(key), str)}
    columns = {plain_name(name) for name in (options.text_column, options.intent_column) if name}
    ignored = [
        str(typed)
        for typed, key in zip(request, row, strict=True)
        if key not in _KNOWN_KEYS and plain_name(key) not in columns
    ]
    situation = {key: row[key] for key in _SITUATION_KEYS if row.get(key) is not None}
    utterance = replace(utterance, **more) if more else utterance
    return Request(utterance, threshold, ignored, situation, hypotheses, audio)
