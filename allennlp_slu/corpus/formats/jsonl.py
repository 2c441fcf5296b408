"""Our JSON Lines: one object for each utterance."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from allennlp_slu.corpus.json_input import (
    list_of,
    optional_string,
    parse_object,
    plain_keys,
    unlabelled_utterance,
    whole_number,
)
from allennlp_slu.corpus.lines import read_lines
from allennlp_slu.corpus.tags import ROLE_MARK, slots_from_tags, tags_from_slots, without_role
from allennlp_slu.corpus.utterance import Slot, Utterance, reported_at
from allennlp_slu.errors import Refusal

logger = logging.getLogger(__name__)

_KEYS = {"id", "text", "words", "heads", "intent", "intents", "slots", "tags"}
_KEYS |= {"transcript", "phonemes"}
_PREDICTION_KEYS = {"scope", "ranking"}
# A vocabulary file holds one label on each line, in UTF-8.
_UNSTORABLE = re.compile(f"[{ROLE_MARK}\0\r\n\ud800-\udfff]")


def read(path: Path, encoding: str | None) -> Iterator[Utterance]:
    known = _KEYS | _PREDICTION_KEYS
    spaced: set[str] = set()
    for place, line in read_lines(path, encoding):
        if not line.strip():
            continue
        with reported_at(place):
            row = plain_keys(parse_object(line))
            utterance = unlabelled_utterance(row)
            utterance = replace(
                utterance,
                intents=_intents(row),
                slots=_slots(row, utterance),
                transcript=optional_string(row, "transcript"),
                phonemes=optional_string(row, "phonemes"),
                place=place,
            )
        for key in sorted(row.keys() - known):
            logger.warning("%s: the key %r is not used, here or further down.", place, key)
            known.add(key)
        for label in [*(utterance.intents or ()), *(slot.name for slot in utterance.slots or ())]:
            if label != label.strip() and label not in spaced:
                logger.warning(
                    "%s: the label %r has spaces around it, and keeps them.", place, label
                )
                spaced.add(label)
        yield utterance


def _label(value: Any, what: str) -> str:
    if isinstance(value, dict):
        value = plain_keys(value).get("name")
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Refusal(f"{what} must be a string.")
    if not str(value).strip():
        raise Refusal(f"{what} is blank.")
    if _UNSTORABLE.search(str(value)):
        raise Refusal(f"{what} has a line break or a character that is not text.")
    return str(value)


def _labels(value: Any) -> tuple[str, ...]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(_label(item, "an intent") for item in items))


def _intents(row: dict[str, Any]) -> tuple[str, ...] | None:
    given = [_labels(row[key]) for key in ("intents", "intent") if key in row]
    if len(given) == 2:
        every, best = given
        if bool(every) != bool(best) or not set(best) <= set(every):
            raise Refusal("`intent` and `intents` disagree. Correct both, or delete one.")
    return given[0] if given else None


def _slot(item: dict[str, Any], text: str) -> Slot:
    item = plain_keys(item)
    name = _label(item.get("name"), "a slot's `name`")
    start, end = whole_number(item.get("start")), whole_number(item.get("end"))
    if start is None or end is None:
        raise Refusal(f"the slot {name!r} needs a `start` and an `end`, as whole numbers.")
    if not 0 <= start < end <= len(text):
        raise Refusal(
            f"the slot {name!r} at {start} to {end} is not a span of the text, "
            f"which has {len(text)} characters."
        )
    if item.get("text") not in (None, text[start:end]):
        raise Refusal(
            f"the slot {name!r} has the text {item['text']!r}, but characters {start} to {end} "
            f"are {text[start:end]!r}."
        )
    role = None if item.get("role") in (None, "") else _label(item["role"], "a slot's `role`")
    return Slot(name, start, end, item.get("value"), role, item.get("group"))


def _slots(row: dict[str, Any], utterance: Utterance) -> tuple[Slot, ...] | None:
    tags, tagged = list_of(str, row, "tags"), None
    if tags is not None:
        if utterance.words is None:
            raise Refusal("`tags` needs `words` beside it.")
        tagged = slots_from_tags([_label(tag, "a tag") for tag in tags], utterance.words)
    if "slots" not in row:
        return () if tagged is None and "tags" in row else tagged
    listed = (_slot(item, utterance.text) for item in list_of(dict, row, "slots") or [])
    slots = tuple(sorted(listed, key=lambda slot: slot.start))
    for first, second in pairwise(slots):
        if second.start < first.end:
            raise Refusal(f"the slots {first.name!r} and {second.name!r} overlap.")
    if tagged is not None:
        from_slots, from_tags = (
            [without_role(tag) for tag in tags_from_slots(replace(utterance, slots=each))]
            for each in (slots, tagged)
        )
        if from_slots != from_tags:
            raise Refusal("`slots` and `tags` disagree. Correct both, or delete one.")
    return slots
