"""How the training rows use their slots."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

import numpy
import regex
from more_itertools import map_reduce

from allennlp_slu.corpus.utterance import Corpus, Expectation
from allennlp_slu.corpus.word_split import fit_splitter
from allennlp_slu.lang.language import Language, language_of
from allennlp_slu.pipeline.tag_chain import Floats
from allennlp_slu.text.words import Splitter

EMOJI = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}")
MARKS = frozenset(",.;:?!")
_RARE = 0.01
# A slot's neighbours are the words within this distance.
_NEAR = 2
# The key for words that are outside all slots.
_OUTSIDE = ""
# An intent has another's subject if this many of its slots, and this share, are the other's too.
_MANY_SLOTS, _NEARLY_ALL = 5, 0.8


def word_hash(word: str) -> int:
    return zlib.crc32(word.casefold().encode(errors="replace"))


def _hash_to_store(word: str) -> list[int]:
    """Empty for a number of three or more digits, which could be guessed from its hash."""
    return [word_hash(word)] if sum(map(str.isdigit, word)) < 3 else []


@dataclass(frozen=True)
class SlotUsage:
    """Older models get an empty one, which restricts nothing."""

    # By slot: the intents that it comes with, the hashes of its words, and the share of its values
    # that have a numeral.
    intents: Mapping[str, Sequence[str]] = field(default_factory=dict)
    words: Mapping[str, Sequence[int]] = field(default_factory=dict)
    numeric: Mapping[str, float] = field(default_factory=dict)
    with_emoji: Sequence[str] = ()
    # Whether a slot may have an edge at an apostrophe, as in "l'hôtel" or "Ankara'ya".
    elides: bool = False
    # The punctuation that slots often start or end with.
    edge_marks: Sequence[str] = ()
    # The names in the rows' `expect`.
    expected_slots: Sequence[str] = ()
    expected_intents: Sequence[str] = ()
    # By slot: the hashes of the unmarked words that stand close to it.
    neighbours: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # By slot: how many rows of each intent have it. Where some rows are nothing but its value,
    # only they count.
    replies: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @classmethod
    def fit(cls, training: Corpus) -> "SlotUsage":
        intents, words = defaultdict[str, set[str]](set), defaultdict[str, set[int]](set)
        values, elides = defaultdict[str, list[str]](list), False
        neighbours = defaultdict[str, set[int]](set)
        counts, bare = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
        splitter = Splitter(cuts=fit_splitter(training.utterances).cuts)
        language = language_of(training.language)
        clitic = "|".join(language.clitics) or "(?!)"
        elision = regex.compile(
            rf"(?<=\p{{L}}['’])\p{{L}}|(?<=\p{{L}})['’](?!(?i:{clitic})\b)\p{{L}}"
        )
        for row in (each for each in training.utterances if each.slots is not None):
            for slot in row.slots or ():
                intents[slot.name].update(row.intents or ())
                values[slot.name].append(row.text[slot.start : slot.end])
                elides |= any(elision.match(row.text, e) for e in (slot.start, slot.end))
            own, names = row.words or splitter.cut(splitter.split(row.text)), []
            for word in own:
                around = (
                    s.name for s in row.slots or () if s.start < word.end and word.start < s.end
                )
                names.append(next(around, _OUTSIDE))
                words[names[-1]].update(_hash_to_store(word.text))
            outside = (w.text for w, name in zip(own, names, strict=True) if name == _OUTSIDE)
            is_bare = all(w.casefold() in language.fillers or not w.isalnum() for w in outside)
            for name in {slot.name for slot in row.slots or ()}:
                (bare if is_bare else counts)[name].update(row.intents or ())
            for index, word in enumerate(own):
                near = names[max(index - _NEAR, 0) : index + _NEAR + 1]
                for name in {*near} - {_OUTSIDE} if names[index] == _OUTSIDE else ():
                    neighbours[name].update(_hash_to_store(word.text))
        edges = [text[end] for each in values.values() for text in each for end in (0, -1)]
        expected = [row.expect for row in training.utterances if row.expect is not None]
        return cls(
            {name: sorted(each) for name, each in intents.items()},
            {name: sorted(each) for name, each in words.items()} if values else {},
            {
                name: sum(map(language.has_numeral, each)) / len(each)
                for name, each in values.items()
            },
            [name for name, each in values.items() if any(map(EMOJI.search, each))],
            elides,
            sorted(mark for mark in MARKS if edges.count(mark) > _RARE * len(edges)),
            sorted({name for each in expected for name in each.slots}),
            sorted({name for each in expected for name in each.intents}),
            {name: sorted(neighbours[name]) for name in values},
            {name: dict(bare[name] or counts[name]) for name in values},
        )

    @cached_property
    def _slots_by_word(self) -> dict[int, set[str]]:
        by_word = defaultdict(set)
        for name, hashes in self.words.items():
            for each in hashes:
                by_word[each].add(name)
        return dict(by_word)

    def slots_with(self, word: str) -> set[str]:
        return self._slots_by_word.get(word_hash(word), set()) - {_OUTSIDE}

    def has_word(self, word: str) -> bool:
        return word_hash(word) in self._slots_by_word

    def is_plain(self, word: str, language: Language) -> bool:
        """Whether it is punctuation, a common word, or one that training has only outside slots."""
        seen = self._slots_by_word.get(word_hash(word))
        is_common = word.casefold().strip("'’") in language.common or not any(
            map(str.isalnum, word)
        )
        return is_common or (seen == {_OUTSIDE} and not language.has_numeral(word))

    def is_beside(self, slot: str, word: str, language: Language) -> bool:
        """Whether the examples have it close to the slot, in the singular or the plural.

        A model that was stored without its `neighbours` takes all words outside slots for them.
        """
        hashes = self.neighbours.get(slot, self.words.get(_OUTSIDE, ()))
        endings = language.plural_endings
        forms = {word, *(word + each for each in endings), *map(word.removesuffix, endings)}
        return any(word_hash(form) in hashes for form in forms)

    def suits(self, slot: str, intents: Collection[str]) -> bool:
        known = self.intents.get(slot)
        return not known or not intents or not set(known).isdisjoint(intents)

    @cached_property
    def _kin(self) -> dict[str, list[str]]:
        """By intent, those that have nearly all of its many slots, and so the same subject."""
        pairs = ((intent, slot) for slot, intents in self.intents.items() for intent in intents)
        slots = map_reduce(pairs, itemgetter(0), itemgetter(1), set)
        return {
            intent: [
                other
                for other, theirs in slots.items()
                if len(own & theirs) >= max(_MANY_SLOTS, _NEARLY_ALL * len(own))
            ]
            for intent, own in slots.items()
        }

    def may_suit(self, slot: str, intents: Collection[str]) -> bool:
        """Whether these intents have the slot, or others on the same subject do.

        The examples of asking for a fare cannot show every detail that a flight may have.
        """
        kin = (other for intent in intents for other in self._kin.get(intent, ()))
        return self.suits(slot, [*intents, *kin])

    def asked(self, expectations: Iterable[Expectation | None]) -> Floats:
        """Encodes each `expect` over the known slots and intents, as a unit vector or 0."""
        rows = [
            [name in each.slots for name in self.expected_slots]
            + [name in each.intents for name in self.expected_intents]
            for each in (expect or Expectation() for expect in expectations)
        ]
        marks = numpy.array(rows, numpy.float32)
        return marks / numpy.sqrt(marks.sum(axis=1, keepdims=True).clip(min=1))

    def to_bytes(self) -> bytes:
        return json.dumps(
            {name: getattr(self, name) for name in self.__dataclass_fields__}
        ).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "SlotUsage":
        return cls(**json.loads(content))
