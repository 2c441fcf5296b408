"""Snips' entities: lists of values with synonyms, each serving one or more slots."""

from collections import defaultdict
from collections.abc import Iterator

from allennlp_slu.corpus.notices import Notices
from allennlp_slu.corpus.utterance import Place, Synonym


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
