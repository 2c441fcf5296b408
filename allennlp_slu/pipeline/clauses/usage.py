"""How each intent's examples are worded. The rules never reject a form that the examples have."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from typing import Any

from more_itertools import map_reduce

from allennlp_slu.corpus.tags import kind_of
from allennlp_slu.corpus.utterance import Corpus, Utterance
from allennlp_slu.lang.language import Language, language_of
from allennlp_slu.pipeline.clauses.exclusions import excluded_among
from allennlp_slu.pipeline.clauses.forms import (
    negations,
    quoted_from,
    refusal_in,
    report_in,
    steps_among,
)
from allennlp_slu.pipeline.clauses.wording import Wording
from allennlp_slu.pipeline.slots.usage import word_hash
from allennlp_slu.text.words import Splitter

NEGATION, REFUSAL, QUOTATION, CONDITION = "negation", "refusal", "quotation", "condition"
# The form of an example that is no order, question or wish.
NO_REQUEST = "no_request"
# The forms of an example that undoes or ends something, asks for money, or changes an amount.
UNDOING, CLAIM, STEP = "undoing", "claim", "step"
# A slot is meant for excluded values if this share of its examples follow "no" or "without".
_OFTEN = 0.05
# A slot is meant for quoted words if this share of its examples are quoted. An intent ends things
# if this share of its examples do, so one "pay off my card" does not make paying a way to undo.
_USUALLY = 0.3
_TERSE = 0.35


@dataclass(frozen=True)
class ClauseUsage:
    # By intent: the forms that its examples have, and the hashes of the verbs that they ask for
    # and of those that they refuse.
    forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    verbs: Mapping[str, Sequence[int]] = field(default_factory=dict)
    refused: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # By intent, the kinds of slot with which the data itself marks an excluded value.
    excluding: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The kinds of slot that one row has more than once.
    repeated: Sequence[str] = ()
    # By intent, the kind of slot that holds words to be noted or passed on.
    quoting: Mapping[str, str] = field(default_factory=dict)
    # Whether statements and fragments are so common in the data that they count as requests.
    is_terse: bool = False

    @classmethod
    def fit(cls, training: Corpus) -> "ClauseUsage":
        return cls.of(training.utterances, language_of(training.language))

    @classmethod
    def of(cls, rows: Iterable[Utterance], language: Language) -> "ClauseUsage":
        forms = defaultdict[str, set[str]](set)
        verbs, refused = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        every, excluded, quoted = (Counter[tuple[str, str]]() for _ in range(3))
        repeated, are_terse = set[str](), list[bool]()
        are_ending = defaultdict[str, list[bool]](list)
        for row in (each for each in rows if language.phrasing.no and each.intents != ()):
            if not (words := row.words or Splitter().split(row.text)):
                continue
            wording, slots = Wording(words, language), row.slots or ()
            (found, heads), kinds = _forms_in(wording), [*map(kind_of, slots)]
            # Replies, refusals and short orders such as "lights off" do not count as terse.
            is_reply = language.common >= {*filter(str.isalpha, wording.terms)}
            is_clipped = wording.terms[-1] in language.phrasing.particles
            are_terse.append(NO_REQUEST in found and not (is_reply or heads or is_clipped))
            repeated |= {kind for kind in kinds if kinds.count(kind) > 1}
            # The first word counts as a verb too, in case the language's list lacks it.
            asked = (
                language.verbs.intersection(wording.terms) | {wording.terms[0]} - language.common
            )
            start, spans = quoted_from(wording), zip(kinds, wording.spans_of(slots), strict=True)
            held = [kind for kind, (first, end) in spans if first == start and end - first > 1]
            marked = [kinds[index] for index in excluded_among(slots, wording)]
            amounts = [e for e in slots if language.has_numeral(row.text[e.start : e.end].lower())]
            found |= {STEP} if steps_among(wording.spans_of(amounts), wording) else set()
            for intent in row.intents or [""]:
                forms[intent] |= found
                are_ending[intent].append(wording.has(language.phrasing.ending))
                refused[intent].update(map(word_hash, heads))
                verbs[intent].update(map(word_hash, asked))
                for tally, own in (every, kinds), (excluded, marked), (quoted, held):
                    tally.update((intent, kind) for kind in own)
        for intent, votes in are_ending.items():
            forms[intent] |= {UNDOING} if sum(votes) >= _USUALLY * len(votes) else set()
        often = (key for key in excluded if excluded[key] >= _OFTEN * every[key])
        excluding = map_reduce(often, itemgetter(0), itemgetter(1))
        usual = (key for key, count in quoted.most_common()[::-1] if count >= _USUALLY * every[key])
        return cls(
            forms=_sorted(forms),
            verbs=_sorted(verbs),
            refused=_sorted(refused),
            excluding=_sorted(excluding),
            repeated=sorted(repeated),
            quoting=dict(usual),
            is_terse=sum(are_terse) > _TERSE * len(are_terse),
        )

    def is_only_asked_for(self, intents: Iterable[str]) -> bool:
        """Whether all of these intents' examples are orders, questions or wishes."""
        return not (self.is_terse or self.has(intents, NO_REQUEST))

    def has(self, intents: Iterable[str], form: str) -> bool:
        return any(form in self.forms.get(intent, ()) for intent in intents)

    def asks_for(self, intents: Iterable[str], verbs: Iterable[str]) -> bool:
        hashes = {*map(word_hash, verbs)}
        return any(not hashes.isdisjoint(self.verbs.get(intent, ())) for intent in intents)

    def refuses(self, intents: Iterable[str], head: str) -> bool:
        return any(word_hash(head) in self.refused.get(intent, ()) for intent in intents)

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "ClauseUsage":
        return cls(**json.loads(content))


def _sorted(table: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    return {intent: sorted(each) for intent, each in table.items() if each}


def _forms_in(wording: Wording) -> tuple[set[str], set[str]]:
    """The forms that an example has, and the verbs that it refuses."""
    forms, heads, end = set(), set(), len(wording)
    for first in _clause_starts(wording):
        if refused := refusal_in(wording, first, end):
            heads.add(refused.head)
        forms |= {NEGATION} if negations(wording, first, end) else set()
    if report := report_in(wording, 0, end):
        forms.add(report.form)
    forms |= set() if wording.asks(0, end) else {NO_REQUEST}
    forms |= {CONDITION} if wording.has(wording.phrasing.condition) else set()
    forms |= {QUOTATION} if quoted_from(wording) < end else set()
    phrasing = wording.phrasing
    forms |= {UNDOING} if wording.has(phrasing.undoing) or wording.has(phrasing.removing) else set()
    forms |= {CLAIM} if wording.has(phrasing.claiming) else set()
    return forms | ({REFUSAL} if heads else set()), heads


def _clause_starts(wording: Wording) -> Iterator[int]:
    yield 0
    joiners = wording.matches(wording.phrasing.joiner, 0, quoted_from(wording))
    yield from (end for start, end in joiners if start and end < len(wording))
