"""Snips' JSON: a dataset with `intents` and `entities`, or a benchmark file of intents alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from allennlp_slu.corpus.formats.parsing.labels import checked_label
from allennlp_slu.corpus.formats.parsing.markup import Chunk, joined
from allennlp_slu.corpus.formats.parsing.nodes import Fields, Items, expect, with_plain_keys
from allennlp_slu.corpus.formats.parsing.notices import Notices
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Place, reported_at
from allennlp_slu.values.synonyms import Synonym


class Entities:
    def __init__(self) -> None:
        # By entity.
        self.texts: dict[str, list[str]] = defaultdict(list)
        self._synonyms: dict[str, list[Synonym]] = defaultdict(list)
        self._slots: dict[str, set[str]] = defaultdict(set)
        self._notices = Notices()

    def add_value(self, entity: str, texts: list[str], use_synonyms: bool, place: Place) -> None:
        """`texts` is a canonical value and then its synonyms."""
        self._notices.once(place, "a model learns slots from examples, not from lists of values.")
        self.texts[entity] += texts
        if use_synonyms:
            self._synonyms[entity] += [Synonym(text, texts[0], None, place) for text in texts]

    def add_slot(self, entity: str, slot: str) -> None:
        self._slots[entity].add(slot)

    def synonyms(self) -> Iterator[Synonym]:
        for entity, synonyms in self._synonyms.items():
            for slot in sorted(self._slots[entity]):
                yield from (synonym._replace(slot=slot) for synonym in synonyms)


def is_dataset(document: Fields) -> bool:
    return any(
        k.strip().lower() == "intents" and isinstance(v, Fields) for k, v in document.items()
    )


def read(document: Any, start: Place) -> Iterator[Utterance | Synonym]:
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
            with reported_at(fields.place):
                utterance = joined(_chunks(fields, entities), fields.place)
                yield replace(utterance, intents=(checked_label(name, "the intent"),))
    yield from entities.synonyms()


def _add_entity(entities: Entities, name: str, entity: Fields) -> None:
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
            entities.add_slot(entity, name)
        yield Chunk(expect(str, chunk.get("text"), "a chunk's `text`", chunk.place), name)
