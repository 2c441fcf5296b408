"""The stored n-gram model, and what it adds to a network's scores for the intents."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise

import numpy
from numpy.typing import NDArray

from allennlp_slu.pipeline.arrays import packed, unpacked
from allennlp_slu.pipeline.examples.spelling import character_runs
from allennlp_slu.pipeline.network import Scores
from allennlp_slu.pipeline.tag_chain import Floats

# Part of the stored format, as is all of `ngram_hashes`.
_RUN_LENGTHS = (2, 3, 4, 5)
_OPENING_WORDS = 4


def ngram_hashes(words: Sequence[str]) -> NDArray[numpy.int64]:
    """Odd for words, pairs of words and the opening words. Even for runs of characters."""
    lowered = [word.casefold() for word in words]
    of_words = {
        *lowered,
        *map(" ".join, pairwise(["", *lowered, ""])),
        *(f"{place}\t{word}" for place, word in enumerate(lowered[:_OPENING_WORDS])),
        "\t" + " ".join(lowered[: _OPENING_WORDS - 1]),
    }
    runs = character_runs(words, _RUN_LENGTHS)
    hashes = {2 * zlib.crc32(each.encode()) + 1 for each in of_words}
    return numpy.array(sorted(hashes.union(2 * zlib.crc32(each.encode()) for each in runs)))


@dataclass(frozen=True)
class Ngrams:
    """With no n-grams it adds nothing. It holds their hashes, and no text."""

    # In order. Shape: (num_ngrams,)
    hashes: NDArray[numpy.int64] = field(default_factory=lambda: numpy.zeros(0, numpy.int64))
    # Each one's inverse document frequency.
    rarities: Floats = field(default_factory=lambda: numpy.zeros(0))
    # Shape: (num_ngrams, num_intents)
    weights: Floats = field(default_factory=lambda: numpy.zeros((0, 0)))
    biases: Floats = field(default_factory=lambda: numpy.zeros(0))
    # What its scores are multiplied by, before they join the network's.
    blend_weight: float = 0.0

    def features(self, hashes: NDArray[numpy.int64]) -> tuple[NDArray[numpy.intp], Floats]:
        """The numbers of the known n-grams and their TF-IDF, with each kind at unit length."""
        numbers = self.hashes.searchsorted(hashes).clip(max=len(self.hashes) - 1)
        numbers = numbers[self.hashes[numbers] == hashes]
        values, kinds = self.rarities[numbers], self.hashes[numbers] % 2
        return numbers, values / numpy.sqrt(numpy.bincount(kinds, values**2))[kinds]

    def margins(self, words: Sequence[str]) -> Floats:
        """Shape `(num_intents,)`."""
        numbers, values = self.features(ngram_hashes(words))
        return values @ self.weights[numbers] + self.biases

    def blended(self, words: Sequence[str], scores: Scores) -> Scores:
        if scores.intents is None or not self.blend_weight:
            return scores
        return scores._replace(intents=scores.intents + self.blend_weight * self.margins(words))

    def to_bytes(self) -> bytes:
        return packed(**{each.name: getattr(self, each.name) for each in fields(self)})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Ngrams":
        with unpacked(content, "n-gram model") as stored:
            arrays = {each.name: stored[each.name] for each in fields(cls)}
            return cls(blend_weight=float(arrays.pop("blend_weight")), **arrays)
