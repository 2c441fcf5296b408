"""A model's answer."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Intent:
    name: str
    confidence: float


@dataclass(frozen=True)
class Frame:
    """What a model makes of one utterance. Its attributes are the keys of `to_json()`."""

    text: str
    words: list[str]
    tags: list[str]
    intents: list[Intent]
    ranking: list[Intent]
    slots: list[Any]
    scope: float | None = None
    id: Any = None

    @property
    def intent(self) -> str | None:
        """The most confident of `intents`."""
        return self.intents[0].name if self.intents else None

    def to_json(self) -> dict[str, Any]:
        return {
            **({} if self.id is None else {"id": self.id}),
            "text": self.text,
            "words": list(self.words),
            "tags": list(self.tags),
            "intent": self.intent,
            "intents": [asdict(intent) for intent in self.intents],
            "scope": self.scope,
            "ranking": [asdict(intent) for intent in self.ranking],
            "slots": [asdict(slot) for slot in self.slots],
        }
