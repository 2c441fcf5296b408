"""What a request says about the dialogue: `expect`, `now`, `timezone` and `lists`."""

import difflib
import functools
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from allennlp_slu.corpus.formats.parsing.json_rows import expectation
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.values.anchors import anchor
from allennlp_slu.values.slot_types import Typed, built

# A longer list belongs in the model's types, where it is indexed once.
MOST_LIST_CHARACTERS = 200_000


def situated(utterance: Utterance, given: Mapping[str, Any], pipeline: Pipeline) -> Utterance:
    """Refuses a name that the model lacks, since that is a typo in the caller's program."""
    slots, usage = pipeline.labels.slots, pipeline.slot_usage
    if (expect := expectation(given.get("expect"))) is not None:
        _check_names("slot", expect.slots, [*slots, *usage.expected_slots])
        _check_names("intent", expect.intents, [*pipeline.labels.intents, *usage.expected_intents])
    lists = given.get("lists")
    if lists is not None and not isinstance(lists, Mapping):
        raise Refusal('`lists` must be an object, such as {"contact": ["Ines", "Tariq"]}.')
    _check_names("slot", lists or (), slots)
    # To a model without types, these may be the caller's own keys.
    is_anchored = pipeline.slot_types.specs and (given.keys() & {"now", "timezone"})
    return replace(
        utterance,
        expect=expect,
        now=anchor(given.get("now"), given.get("timezone")) if is_anchored else None,
        lists={
            name: _with_values(name, values, pipeline) for name, values in (lists or {}).items()
        },
    )


def _check_names(noun: str, names: Iterable[Any], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(str(name)[:100], known, 1)
            hint = f" Is {close[0]!r} meant?" if close else ""
            raise Refusal(f"the model has no {noun} named {str(name)[:100]!r}.{hint}")


def _with_values(name: str, values: Any, pipeline: Pipeline) -> Typed:
    stored = pipeline.slot_types.by_slot.get(name)
    if stored is not None and stored.type.kind != "list":
        raise Refusal(f"the slot {name!r} is of the type {stored.type.kind}, and takes no list.")
    try:
        text = json.dumps(values, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        raise Refusal(f"the values of {name!r} in `lists` must be a list of strings.") from None
    if len(text) > MOST_LIST_CHARACTERS:
        raise Refusal(
            f"the list for {name!r} has over {MOST_LIST_CHARACTERS:,} characters. Put it in the "
            "model's slot types."
        )
    own: Any = _list(text, stored is not None and not stored.type.is_closed).type
    return Typed(own) if stored is None else Typed(own.beside(stored.type), stored.once)


@functools.lru_cache(maxsize=16)
def _list(values: str, is_open: bool) -> Typed:
    """A caller's list comes again with each turn."""
    return built({"type": "list", "values": json.loads(values), "open": is_open}, "en")
