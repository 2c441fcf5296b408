"""One JSON object on a line, and the utterance in it, for data files and requests alike."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.syntax.masks import heads_first
from allennlp_slu.syntax.words import locate


def finite_number(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a finite number")
    return value


def whole_number(value: Any) -> int | None:
    """Data frames write 7 as 7.0."""
    return int(value) if type(value) in (int, float) and value == int(value) else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(row := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return row


DECODER = json.JSONDecoder(
    parse_float=finite_number, parse_constant=finite_number, object_pairs_hook=_without_repeats
)


def parse_object(line: str) -> dict[str, Any]:
    try:
        row = DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise Refusal(
            f"this is not one whole JSON object ({error.msg}: column {error.colno})."
        ) from None
    except RecursionError:
        raise Refusal("this JSON is nested too deeply.") from None
    except ValueError as error:
        raise Refusal(f"this is not valid JSON ({error}).") from None
    if not isinstance(row, dict):
        raise Refusal('expected one JSON object on each line, such as {"text": "..."}.')
    return row


def plain_keys(row: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys count the same in any letter case, and with spaces around them."""
    plain = {str(key).strip().lower(): value for key, value in row.items()}
    if len(plain) < len(row):
        raise Refusal("two keys differ only in letter case or spacing.")
    return plain


def list_of(kind: type, row: Mapping[str, Any], key: str) -> list[Any] | None:
    items = row.get(key)
    if items is None:
        return None
    if not isinstance(items, list | tuple) or not all(
        isinstance(item, kind) and not isinstance(item, bool) for item in items
    ):
        noun = {str: "strings", int: "whole numbers", dict: "objects"}[kind]
        raise Refusal(f"`{key}` must be a list of {noun}.")
    return list(items)


def optional_string(row: Mapping[str, Any], key: str) -> str | None:
    value = row.get(key)
    if value is not None and not isinstance(value, str):
        raise Refusal(f"`{key}` must be a string.")
    return value


def unlabelled_utterance(row: Mapping[str, Any]) -> Utterance:
    text = optional_string(row, "text")
    words, heads = list_of(str, row, "words"), list_of(int, row, "heads")
    if words is not None and not all(word.strip() for word in words):
        raise Refusal("one of `words` is blank.")
    if text is None:
        if words is None:
            raise Refusal("the object has neither `text` nor `words`.")
        text = " ".join(words)
    if heads is not None:
        heads_first(heads)
    return Utterance(
        text,
        words=None if words is None else locate(words, text),
        heads=None if heads is None else tuple(heads),
        id=row.get("id"),
        words_given_alone=row.get("text") is None,
    )


# Some readers take these for line breaks, and lone surrogates have no UTF-8.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


def json_line(row: dict[str, Any]) -> bytes:
    line = json.dumps(row, ensure_ascii=False)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match.group()):04x}", line).encode() + b"\n"
