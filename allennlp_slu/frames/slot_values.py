"""The canonical values that training data gives to slots' texts, such as "New York" for "NYC"."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from allennlp_slu.corpus.utterance import Utterance

logger = logging.getLogger(__name__)

STORED_NAME = "slot_values.json"


def _key(text: str) -> str:
    return " ".join(text.casefold().split())


@dataclass(frozen=True)
class SlotValues:
    by_slot: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def fit(cls, training: Iterable[Utterance]) -> "SlotValues":
        """Where the data gives one text several values, the commonest wins, with a warning."""
        seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for utterance in training:
            for slot in utterance.slots or ():
                text = utterance.text[slot.start : slot.end]
                # A prediction repeats the text as its value, which maps nothing.
                if slot.value is None or slot.value == text:
                    continue
                values, value = seen[slot.name, _key(text)], json.dumps(slot.value)
                if values and value not in values:
                    logger.warning(
                        "%s: the %s %r has the value %s here, and %s earlier. The commonest wins.",
                        *(utterance.place, slot.name, text, value, next(iter(values))),
                    )
                values[value] += 1
        by_slot: dict[str, dict[str, Any]] = {}
        for (name, text), values in seen.items():
            by_slot.setdefault(name, {})[text] = json.loads(values.most_common(1)[0][0])
        return cls(by_slot)

    def value_of(self, name: str, text: str) -> Any:
        return self.by_slot.get(name, {}).get(_key(text), text)

    def to_bytes(self) -> bytes:
        return json.dumps({"by_slot": self.by_slot}).encode()

    @classmethod
    def from_bytes(cls, content: bytes | None) -> "SlotValues":
        return cls() if content is None else cls(json.loads(content)["by_slot"])
