"""The canonical values that training data gives to slots' texts, such as "New York" for "NYC"."""

import json
import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from allennlp_slu.corpus.synonyms import conflicts, mappings
from allennlp_slu.corpus.utterance import Corpus, folded

logger = logging.getLogger(__name__)

STORED_NAME = "slot_values.json"


@dataclass(frozen=True)
class SlotValues:
    """A mapping given for a slot's name wins over a `general` one."""

    by_slot: dict[str, dict[str, Any]] = field(default_factory=dict)
    general: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def fit(cls, training: Corpus) -> "SlotValues":
        """Where the data gives one text several values, the commonest wins, with a warning."""
        synonyms = mappings(training)
        for place, conflict in conflicts(synonyms):
            logger.warning("%s: %s The commonest wins.", place, conflict)
        seen: dict[tuple[str | None, str], Counter[str]] = defaultdict(Counter)
        for synonym in synonyms:
            seen[synonym.slot, folded(synonym.text)][json.dumps(synonym.value)] += 1
        fitted = cls()
        for (slot, text), values in seen.items():
            table = fitted.general if slot is None else fitted.by_slot.setdefault(slot, {})
            table[text] = json.loads(values.most_common(1)[0][0])
        return fitted

    def value_of(self, name: str, text: str) -> Any:
        key = folded(text)
        return self.by_slot.get(name, {}).get(key, self.general.get(key, text))

    def to_bytes(self) -> bytes:
        return json.dumps({"by_slot": self.by_slot, "general": self.general}).encode()

    @classmethod
    def from_bytes(cls, content: bytes | None) -> "SlotValues":
        return cls() if content is None else cls(**json.loads(content))
