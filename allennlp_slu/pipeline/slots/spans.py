"""A candidate slot, and the evidence that is used to weigh candidates.

A reading is a span that a slot's type can read. It is telling if it is distinctive enough to fill
the slot without the network's support.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy

from allennlp_slu.corpus.tags import OUTSIDE, without_role
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.lang.cues import Cues
from allennlp_slu.lang.language import Language
from allennlp_slu.pipeline.slots.usage import MARKS, SlotUsage
from allennlp_slu.pipeline.tag_chain import Floats
from allennlp_slu.text.words import Word
from allennlp_slu.values.slot_type import Span
from allennlp_slu.values.slot_types import Typed

# Log probabilities are clipped here, which limits how sure the network can be.
_LEAST_LOG_PROBABILITY = -6.0
# A cue sees this many words on each side of a value.
_CUE_WORDS = 4


class Found(NamedTuple):
    first: int
    # After the last word.
    end: int
    # A tag without its `B-`: the slot's name and any role.
    kind: str
    confidence: float
    # The log odds of this span against none.
    weight: float = 0.0

    @property
    def name(self) -> str:
        return without_role(self.kind)

    def overlaps(self, other: "Found") -> bool:
        return self.first < other.end and other.first < self.end


def spans_in(tags: Sequence[str], confidences: Sequence[float]) -> list[Found]:
    """The spans of a valid BIO sequence."""
    spans: list[Found] = []
    for index, tag in enumerate(tags):
        if tag[0] == "B":
            spans.append(Found(index, index + 1, tag[2:], confidences[len(spans)]))
        elif tag[0] == "I":
            spans[-1] = spans[-1]._replace(end=index + 1)
    return spans


def tags_of(spans: Sequence[Found], length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for span in spans:
        tags[span.first : span.end] = [f"I-{span.name}"] * (span.end - span.first)
        tags[span.first] = f"B-{span.name}"
    return tags


@dataclass
class Clues:
    utterance: Utterance
    types: Mapping[str, Typed]
    usage: SlotUsage
    language: Language
    now: datetime
    # The likeliest intents, even if the model abstains.
    intents: Collection[str]
    tags: Sequence[str]
    # Each word's probability of each tag. Shape: (num_words, num_tags)
    marginals: Floats

    def __post_init__(self) -> None:
        self.words: Sequence[Word] = self.utterance.words or ()
        self.expected: Collection[str] = (
            self.utterance.expect.slots if self.utterance.expect else ()
        )
        self.said = [word.text.casefold() for word in self.words]
        self._readings: dict[str, set[Span]] = {}
        self._whole: dict[str, list[Span]] = {}
        self._resolved: dict[tuple[str, int, int], dict[str, Any] | None] = {}
        self._unfit: dict[tuple[str, int, int], bool] = {}
        self._telling: dict[tuple[str, int, int], bool] = {}

    def text_of(self, first: int, end: int) -> str:
        return self.utterance.text[self.words[first].start : self.words[end - 1].end]

    def resolved(self, name: str, first: int, end: int) -> dict[str, Any] | None:
        if (key := (name, first, end)) not in self._resolved:
            typed = self.types.get(name)
            self._resolved[key] = typed and typed.resolve(self.text_of(first, end), self.now)
        return self._resolved[key]

    def suits(self, name: str) -> bool:
        return name in self.expected or self.usage.may_suit(name, self.intents)

    def is_read_by_rules(self, name: str) -> bool:
        """Whether its type is one of the language's, and not a list, a pattern or a user's."""
        return name in self.types and self.types[name].type.kind in self.language.types

    def readings(self, name: str) -> set[Span]:
        """The spans that the slot's type finds."""
        if name not in self._readings:
            type, is_sought = self.types[name].type, self._is_sought(name)
            found = type.find(self.utterance.text, self.words, self.now) if is_sought else ()
            # A part of an utterance has the whole text, so a value may lie outside its words.
            own = (span for span in found if span[0] < span[1] <= len(self.words))
            self._readings[name] = {span for span in own if not self.is_no_value(name, *span)}
        return self._readings[name]

    def _is_sought(self, name: str) -> bool:
        """Finding is slow, so another intent's slot is sought only if there is some sign of it."""
        return self.suits(name) or name in self._suspected or self._has_a_stray_word

    @cached_property
    def _suspected(self) -> set[str]:
        return {without_role(kind) for kind, each in self.evidence.items() if max(each) > 0}

    @cached_property
    def _has_a_stray_word(self) -> bool:
        best = map(max, zip(*self.evidence.values(), strict=True))
        return any(odds <= 0 and not plain for odds, plain in zip(best, self.plain, strict=True))

    @cached_property
    def _longest_readings(self) -> list[Span]:
        return _outermost({span for each in self.types for span in self.readings(each)})

    def whole_readings(self, name: str) -> list[Span]:
        """The readings, except inside a longer one that has no parts and no rival."""
        if name not in self._whole:
            type, own = self.types[name].type, self.readings(name)
            longest = _outermost(own)
            settled = [
                (first, end)
                for first, end in (longest if len(own) > len(longest) else ())
                if not any(
                    a < first < b < end or first < a < end < b for a, b in self._longest_readings
                )
                and not type.has_parts(self.text_of(first, end), self.now)
            ]
            self._whole[name] = [
                span
                for span in sorted(own)
                if span in settled or not any(a <= span[0] and span[1] <= b for a, b in settled)
            ]
        return self._whole[name]

    def is_telling(self, name: str, first: int, end: int) -> bool:
        """Whether a reading is distinctive. One with only common or never-marked words is not."""
        if (key := (name, first, end)) not in self._telling:
            self._telling[key] = not all(self.plain[first:end]) and self.types[
                name
            ].type.is_telling(self.text_of(first, end))
        return self._telling[key]

    def is_no_value(self, name: str, first: int, end: int) -> bool:
        if (key := (name, first, end)) not in self._unfit:
            type, every = self.types[name].type, range(len(self.words))
            is_cut = end in every and not type.may_precede(self.text_of(first, end), self.said[end])
            self._unfit[key] = is_cut or any(self.cued(self.language.no_value, *key, every))
        return self._unfit[key]

    def cued(
        self, cues: Cues, name: str | None, first: int, end: int, free: range
    ) -> Iterator[Span]:
        """The matches of `cues` around a span, for the slot's type or else for `number`."""
        kind = "number" if name is None else self.types[name].type.kind
        start, stop = max(free.start, first - _CUE_WORDS), min(free.stop, end + _CUE_WORDS)
        parts = self.said[start:first], self.said[first:end], self.said[end:stop]
        return ((first - left, end + right) for left, right in cues.matches(kind, *parts))

    def is_aside(self, span: Found) -> bool:
        return any(self.cued(self.language.asides, span.name, *span[:2], range(len(self.words))))

    def is_numeral(self, word: int) -> bool:
        return self.language.has_numeral(self.said[word])

    def is_idle(self, word: int) -> bool:
        """Whether it is punctuation, or a word that only links others."""
        said, language = self.said[word], self.language
        return said in MARKS or said in language.prepositions or said in language.articles

    def is_beside(self, name: str, word: int) -> bool:
        return self.usage.is_beside(name, self.said[word], self.language)

    @cached_property
    def read_words(self) -> set[int]:
        spans = (span for name in self.types for span in self.readings(name))
        return {word for span in spans for word in range(*span)}

    @cached_property
    def plain(self) -> list[bool]:
        return [self.usage.is_plain(word.text, self.language) for word in self.words]

    @cached_property
    def evidence(self) -> dict[str, list[float]]:
        """By kind: each word's log odds of being in such a slot, against being in none."""
        kinds = list(dict.fromkeys(["", *(tag[2:] for tag in self.tags)]))
        belongs = numpy.array([kinds.index(tag[2:]) for tag in self.tags])[:, None] == range(
            len(kinds)
        )
        logs = numpy.log((self.marginals @ belongs).clip(min=numpy.exp(_LEAST_LOG_PROBABILITY)))
        return dict(zip(kinds[1:], (logs[:, 1:] - logs[:, :1]).T.tolist(), strict=True))


def _outermost(spans: Collection[Span]) -> list[Span]:
    kept: list[Span] = []
    for first, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or end > kept[-1][1]:
            kept.append((first, end))
    return kept
