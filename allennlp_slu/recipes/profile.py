"""The facts about training data that decide a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.syntax.words import Splitter

_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")


@dataclass(frozen=True)
class Profile:
    rows: int
    words: int
    intents: int
    # The most that one utterance has.
    most_intents: int
    # A slot counts once for each of its roles.
    slots: int
    mostly_latin: bool

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> "Profile":
        splitter = Splitter()
        sample = " ".join(each.text for each in utterances[:: len(utterances) // 1000 + 1])
        return cls(
            rows=len(utterances),
            words=sum(len(each.words or splitter.split(each.text)) for each in utterances),
            intents=len({intent for each in utterances for intent in each.intents or ()}),
            most_intents=max(len(each.intents or ()) for each in utterances),
            slots=len({(slot.name, slot.role) for each in utterances for slot in each.slots or ()}),
            mostly_latin=len(_LATIN.findall(sample)) >= 0.8 * len(_LETTER.findall(sample)),
        )

    @property
    def labels(self) -> int:
        """At least as many as the intents and the BIO tags."""
        return self.intents + (2 * self.slots + 1 if self.slots else 0)
