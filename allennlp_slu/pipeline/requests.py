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
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal


def arriving_lines(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """Yields the lines that have arrived so far, so that a slow writer is answered at once.

    Bytes that are not UTF-8 pass through as lone surrogates, for their own line to be refused.
    """
    characters = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    unfinished: list[str] = []
    while True:
        block = stream.read1(1 << 16)
        *lines, rest = decoder.decode(block, final=not block).split("\n")
        if lines:
            yield ["".join([*unfinished, lines[0]]), *lines[1:]]
            unfinished = []
        unfinished.append(rest)
        if not block:
            break
    if any(unfinished):
        yield ["".join(unfinished)]


def request_from_line(line: str) -> dict[str, Any] | Refusal:
    """A line that starts with `{` is a JSON object. Any other line is the text itself."""
    try:
        return parse_object(line) if line.lstrip().startswith("{") else {"text": line}
    except Refusal as refusal:
        return Refusal(str(refusal))


@dataclass(frozen=True)
class RequestJson:
    """A request. It needs `text` or `words`."""

    text: str | None = None
    words: list[str] | None = None
    heads: list[int] | None = None
    id: Any = None
    threshold: float | None = None
    token: str | None = None


# These are part of the interface, and no model reads them yet.
_RESERVED_KEYS = {"hypotheses", "audio", "expect", "now", "timezone", "lists"}
_KNOWN_KEYS = {*vars(RequestJson()), *_RESERVED_KEYS, *jsonl.KEYS, *USUAL_NAMES}


class Request(NamedTuple):
    utterance: Utterance
    threshold: float | None = None
    ignored_keys: Sequence[str] = ()


def read_request(request: object, options: ReadOptions) -> Request:
    """A data row is a request too, under the column names of `options`. Its labels play no part."""
    if isinstance(request, str):
        return Request(Utterance(request))
    if not isinstance(request, Mapping):
        raise Refusal(f"expected a text or an object, not {type(request).__name__}.")
    row = plain_keys(request)
    threshold = row.get("threshold")
    try:
        utterance = unlabelled_utterance(row)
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
    return Request(replace(utterance, **more) if more else utterance, threshold, ignored)
