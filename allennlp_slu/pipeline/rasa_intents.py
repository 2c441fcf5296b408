"""What Rasa makes of intents' names, as far as the training data tells."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from allennlp_slu.corpus.utterance import Utterance


@dataclass(frozen=True)
class RasaIntents:
    # The labels, such as `faq/ask_x`, that are a retrieval intent and a response's key.
    retrieval: frozenset[str] = frozenset()
    # Each set of intents that came together, in the order in which it was first written.
    combinations: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def fit(cls, training: Sequence[Utterance]) -> "RasaIntents":
        retrieval: set[str] = set()
        combinations: dict[frozenset[str], tuple[str, ...]] = {}
        for utterance in training:
            intents = utterance.intents or ()
            if utterance.retrieval:
                retrieval.update(intent for intent in intents if "/" in intent)
            if len(intents) > 1:
                combinations.setdefault(frozenset(intents), intents)
        return cls(frozenset(retrieval), tuple(combinations.values()))

    def name_of(self, label: str) -> str:
        return label.partition("/")[0] if label in self.retrieval else label

    def joined(self, labels: Collection[str]) -> str:
        """Rasa's stories know `a+b`, and not `b+a`."""
        known = (each for each in self.combinations if set(each) == set(labels))
        return "+".join(dict.fromkeys(map(self.name_of, next(known, sorted(labels)))))

    def to_bytes(self) -> bytes:
        stored = {"retrieval": sorted(self.retrieval), "combinations": self.combinations}
        return json.dumps(stored).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "RasaIntents":
        stored = json.loads(content)
        return cls(frozenset(stored["retrieval"]), tuple(map(tuple, stored["combinations"])))
