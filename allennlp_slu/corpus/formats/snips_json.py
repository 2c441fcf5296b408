"""Snips' JSON: a dataset with `intents` and `entities`, or a benchmark file of intents alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from allennlp_slu.corpus.formats.parsing.bad_rows import one_row
from allennlp_slu.corpus.formats.parsing.labels import checked_label
from allennlp_slu.corpus.formats.parsing.markup import Chunk, joined
from allennlp_slu.corpus.formats.parsing.nodes import Fields, Items, expect, with_plain_keys
from allennlp_slu.corpus.formats.parsing.notices import Notices
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Item
from allennlp_slu.errors import Place
from allennlp_slu.values.slot_type import Declared
from allennlp_slu.values.synonyms import Synonym

_BUILT_IN = {
    **{
        f"snips/{name}": name
        for name in ("number", "ordinal", "duration", "datetime", "date", "time")
    },
    **{"snips/percentage": "percent", "snips/amountOfMoney": "money"},
    **dict.fromkeys(["snips/datePeriod", "snips/timePeriod"], "interval"),
}


class Entities:
    def __init__(self) -> None:
        # By entity.
        self.texts: dict[str, list[str]] = defaultdict(list)
        self._synonyms: dict[str, list[Synonym]] = defaultdict(list)
        self._slots: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, list[dict[str, list[str]]]] = defaultdict(list)
        self._places: dict[str, Place] = {}
        # Those whose listed values are all that they have.
        self.closed: set[str] = set()

    def add_value(self, entity: str, texts: list[str], use_synonyms: bool, place: Place) -> None:
        """`texts` is a canonical value and then its synonyms."""
        self._places.setdefault(entity, place)
        self._values[entity] += (
            [{texts[0]: texts[1:]}] if use_synonyms else [{t: []} for t in texts]
        )
        self.texts[entity] += texts
        if use_synonyms:
            self._synonyms[entity] += [Synonym(text, texts[0], None, place) for text in texts]

    def add_slot(self, entity: str, slot: str, place: Place) -> None:
        self._places.setdefault(entity, place)
        self._slots[entity].add(slot)

    def synonyms_and_types(self) -> Iterator[Synonym | Declared]:
        for entity, slots in self._slots.items():
            listed = {
                "type": "list",
                "values": self._values[entity],
                "open": entity not in self.closed,
            }
            spec = {"type": _BUILT_IN[entity]} if entity in _BUILT_IN else listed
            if entity in _BUILT_IN or self._values[entity]:
                yield from (Declared(slot, spec, self._places[entity]) for slot in sorted(slots))
        for entity, synonyms in self._synonyms.items():
            for slot in sorted(self._slots[entity]):
                yield from (synonym._replace(slot=slot) for synonym in synonyms)


def is_dataset(document: Fields) -> bool:
    return any(
        k.strip().lower() == "intents" and isinstance(v, Fields) for k, v in document.items()
    )


def read(document: Any, start: Place, options: ReadOptions) -> Iterator[Item]:
    top = expect(Fields, document, "a Snips file", start)
    entities, intents = Entities(), dict(top)
    if is_dataset(top):
        top = with_plain_keys(top, "a dataset", start)
        intents = {
            name: with_plain_keys(intent, "an intent", top.place).get("utterances")
            for name, intent in top["intents"].items()
        }
        for name, entity in expect(Fields, top.get("entities"), "`entities`", top.place).items():
            _add_entity(entities, name, with_plain_keys(entity, "an entity", top.place))
    for name, listed in intents.items():
        utterances = expect(Items, listed, f"the utterances of {name!r}", top.place)
        if not utterances:
            Notices().say(utterances.place, f"the intent {name!r} has no examples.")
        for item in utterances:
            fields = with_plain_keys(item, "an utterance", utterances.place)
            with one_row(fields.place, options):
                utterance = joined(_chunks(fields, entities), fields.place)
                yield replace(utterance, intents=(checked_label(name, "the intent"),))
    yield from entities.synonyms_and_types()


def _add_entity(entities: Entities, name: str, entity: Fields) -> None:
    if entity.get("automatically_extensible") is False:
        entities.closed.add(name)
    for item in expect(Items, entity.get("data"), "`data`", entity.place):
        value = with_plain_keys(item, "a value", entity.place)
        listed = [
            value.get("value"),
            *expect(Items, value.get("synonyms"), "synonyms", value.place),
        ]
        texts = [expect(str, text, "a value", value.place) for text in listed]
        entities.add_value(name, texts, entity.get("use_synonyms") is not False, value.place)


def _chunks(utterance: Fields, entities: Entities) -> Iterator[Chunk]:
    for item in expect(Items, utterance.get("data", False), "`data`", utterance.place):
        chunk = with_plain_keys(item, "a chunk", utterance.place)
        name = chunk.get("slot_name", chunk.get("entity"))
        if isinstance(name, str) and isinstance(entity := chunk.get("entity"), str):
            entities.add_slot(entity, name, chunk.place)
        yield Chunk(expect(str, chunk.get("text"), "a chunk's `text`", chunk.place), name)
