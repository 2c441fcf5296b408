"""How much an utterance resembles the training data. docs/confidence.md explains the method."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from allennlp_slu.frames.tag_chain import Scores

# These are part of the stored format: a change would move every stored threshold.
_NOVELTY_WEIGHT = 0.6
_STEEPNESS = 6
_DIGIT = re.compile(r"\d")


def trigrams(words: Iterable[str]) -> list[str]:
    """The words' runs of three characters, counting their edges. All digits are alike."""
    padded = (f" {_DIGIT.sub('0', word.casefold())} " for word in words)
    return [word[index : index + 3] for word in padded for index in range(len(word) - 2)]


def unit(vectors: Scores) -> Scores:
    return vectors / numpy.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


@dataclass(frozen=True)
class Scope:
    # What the summary vector is expected to be for each intent and, last, for an utterance whose
    # intents are not known. Shape: (num_intents + 1, dim)
    centres: Scores
    # Makes training's deviations from those alike in every direction. Shape: (dim, dim)
    whitening: Scores
    known_trigrams: frozenset[str]
    # The strangeness at which the scope is 0.5.
    midpoint: float = 0.0

    def strangeness(self, summary: Scores, intents: Sequence[int], words: Sequence[str]) -> float:
        """The log Mahalanobis distance from the intents' centre, raised by novel spelling."""
        centre = self.centres[list(intents) or [-1]].mean(axis=0)
        distance = float(numpy.linalg.norm((unit(summary) - centre) @ self.whitening))
        seen = [each in self.known_trigrams for each in trigrams(words)]
        novelty = 1 - sum(seen) / len(seen)
        return math.log(max(distance, 1e-6)) + _NOVELTY_WEIGHT * novelty**2

    def of(self, summary: Scores, intents: Sequence[int], words: Sequence[str]) -> float:
        """Between 0 and 1, and lower for a stranger utterance."""
        excess = self.strangeness(summary, intents, words) - self.midpoint
        return 1 / (1 + math.exp(_STEEPNESS * excess))

    def to_arrays(self) -> dict[str, Any]:
        return {**vars(self), "known_trigrams": numpy.array(sorted(self.known_trigrams))}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Scope":
        known = frozenset(arrays["known_trigrams"].tolist())
        return cls(arrays["centres"], arrays["whitening"], known, float(arrays["midpoint"]))
