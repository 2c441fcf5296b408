"""The pieces of an utterance that may be requests, as far as its words and its slots can tell."""

from collections.abc import Sequence
from itertools import pairwise

from allennlp_slu.frame import FilledSlot, TypedSlot
from allennlp_slu.pipeline.clauses.brackets import outside_brackets
from allennlp_slu.pipeline.clauses.cuts import Cut, cuts_in, pieces_between
from allennlp_slu.pipeline.clauses.forms import (
    A_THING,
    QUESTIONS,
    negations,
    refusal_in,
    report_in,
)
from allennlp_slu.pipeline.clauses.wording import Wording
from allennlp_slu.pipeline.slots.spans import Found
from allennlp_slu.values.slot_type import Span

# The network runs on each, so past this many the weakest cuts are not tried.
MOST_PIECES = 12
# In log odds: the cost of a cut inside a confident slot, and its factor if a request follows.
_IN_A_SLOT, _BEFORE_A_REQUEST = 2.0, 0.25
# In log odds: the cost of a cut before an "it" with no earlier slot, the bonus between two
# requests, and the cost otherwise.
_NO_REFERENT, _TWO_REQUESTS, _NO_REQUEST = 0.5, 0.3, 0.25
_SENTENCE_MARKS = frozenset(".?!¿¡")


class Pieces:
    """`awaits_a_reply` is whether a bare yes or no at the start is a request of its own."""

    def __init__(
        self,
        wording: Wording,
        slots: Sequence[FilledSlot],
        found: Sequence[Found],
        awaits_a_reply: bool,
    ) -> None:
        self.wording, self._awaits_a_reply = wording, awaits_a_reply
        self._slots = dict(zip(wording.spans_of(slots), slots, strict=True))
        # This includes values that lost to another, since they may belong to another request.
        self._names = {wording.term_at(span.first): span.name for span in found}
        self._names |= {first: slot.name for (first, _), slot in self._slots.items()}
        firm = [span for span, slot in self._slots.items() if slot.resolved]
        sure = [
            span
            for span, slot in self._slots.items()
            if slot.confidence > 0.5 and not isinstance(slot, TypedSlot) and span[0]
        ]
        # This includes cuts that turn out to be inside a request.
        self.all_cuts = cuts_in(wording, firm, sure)
        # Whether the utterance ends by taking back its last request.
        self.is_taken_back, end = False, len(wording)
        for cut in reversed(self.all_cuts):
            if not self._takes_back(cut, end):
                break
            self.is_taken_back, end = True, cut.first
        cuts = outside_brackets(wording, [cut for cut in self.all_cuts if cut.end < end], end)
        cuts = self._between_clauses(cuts, end)
        self.spans = pieces_between(cuts, 0, end)
        self.cuts = [
            cut._replace(cost=cut.cost + self._cost(cut, *sides))
            for cut, sides in zip(cuts, pairwise(self.spans), strict=True)
        ]

    def _cost(self, cut: Cut, before: Span, after: Span) -> float:
        """What the two sides add to the cost of the cut's own words."""
        phrasing, is_request = self.wording.phrasing, self.is_a_request(after)
        slots = (slot for span, slot in self._slots.items() if cut.splits(span))
        sureness = max((slot.confidence for slot in slots), default=0)
        cost = _IN_A_SLOT * sureness * (_BEFORE_A_REQUEST if is_request or cut.cost < 0 else 1)
        refers_back = not phrasing.pronouns.isdisjoint(self._rest(after))
        cost += _NO_REFERENT * (
            refers_back and not self.names_in((0, cut.first)) and not cut.retracts
        )
        is_conjunction = cut.cost <= 0
        if is_request and self.is_a_request(before):
            return cost - _TWO_REQUESTS
        return cost + _NO_REQUEST * (1 if is_conjunction else 2)

    def names_in(self, piece: Span) -> set[str]:
        return {name for first, name in self._names.items() if piece[0] <= first < piece[1]}

    def _rest(self, piece: Span) -> list[str]:
        """Its words that are in no slot."""
        free = (n for n in range(*piece) if not any(a <= n < b for a, b in self._slots))
        return [said for n in free if (said := self.wording.terms[n])[0].isalnum()]

    def _takes_back(self, cut: Cut, end: int) -> bool:
        """Whether the text ends in a retraction, such as "no wait" or "actually don't"."""
        wording, phrasing = self.wording, self.wording.phrasing
        refused = refusal_in(wording, cut.end, end) if cut.end < end else None
        rest = refused.span[1] if refused and not refused.is_inner else cut.end, end
        is_firm = wording.has(phrasing.second_thoughts, cut.first, cut.end)
        idle = phrasing.nothing | (
            wording.language.common - phrasing.particles if is_firm else set()
        )
        is_empty = not self.names_in(rest) and idle >= {*self._rest(rest)}
        is_said = is_firm or bool(refused) or (cut.retracts and cut.end < end)
        is_a_no = phrasing.no in wording.terms[: cut.first] and self._is_idle((0, cut.first))
        return is_empty and is_said and self._has_content((0, cut.first)) and not is_a_no

    def _is_idle(self, piece: Span) -> bool:
        language = self.wording.language
        idle = language.common - language.verbs | language.phrasing.pleading
        return not any(e[0].isalnum() and e not in idle for e in self.wording.terms[slice(*piece)])

    def _has_content(self, piece: Span) -> bool:
        """Whether it says more than a greeting, "okay" or "thanks"."""
        said, phrasing = self.wording.terms[slice(*piece)], self.wording.phrasing
        if self._awaits_a_reply and piece[0] == 0 and not phrasing.replies.isdisjoint(said):
            return True
        refused = refusal_in(self.wording, *piece) if piece[0] > 0 else None
        # One word that is no verb and no value is most often part of a list.
        is_a_word = sum(term not in _SENTENCE_MARKS for term in said) == 1
        is_a_word = is_a_word and not (self.names_in(piece) or self._asks(piece))
        return not (is_a_word or self._is_idle(piece)) or (
            refused is not None and refused.head != A_THING
        )

    def _asks(self, piece: Span) -> bool:
        """A question mark belongs to its whole sentence, not to the "fur" of "hair and fur?"."""
        (first, end), terms = piece, self.wording.terms
        if first > 0 and terms[first - 1] not in _SENTENCE_MARKS:
            while end > first and terms[end - 1] in _SENTENCE_MARKS:
                end -= 1
        return self.wording.asks(first, end)

    def has_verb(self, piece: Span) -> bool:
        """Whether it has a verb, or a word that acts as one, such as the end of "the fan off"."""
        has_subject = not self.wording.phrasing.subjects.isdisjoint(self._rest(piece))
        return (
            has_subject or self.is_a_request(piece) or report_in(self.wording, *piece) is not None
        )

    def is_a_request(self, piece: Span) -> bool:
        """Whether it has the form of a request, and not of a statement or a fragment."""
        wording, phrasing, rest = self.wording, self.wording.phrasing, self._rest(piece)
        if self._asks(piece) or (self._awaits_a_reply and phrasing.replies & {*rest[:1]}):
            return True
        last = [term for term in wording.terms[slice(*piece)] if term not in phrasing.trailing][-1:]
        places = wording.language.prepositions - phrasing.particles
        # Orders with no verb, such as "the fan off" and "off in the kitchen".
        is_clipped = phrasing.particles & {*last} & {*rest}
        is_clipped = is_clipped or (phrasing.particles & {*rest[:1]} and places & {*rest[1:2]})
        return bool(is_clipped) and report_in(wording, *piece) is None

    def is_background(self, index: int) -> bool:
        """Whether it only explains a request beside it, and would mislead the network.

        That is a negated reason, or a statement with another value for one of the request's slots.
        """
        cut, wording, piece = (
            self.cuts[index - 1] if index else None,
            self.wording,
            self.spans[index],
        )
        is_reason = cut is not None and wording.has(wording.phrasing.reason, cut.first, cut.end)
        if is_reason and negations(wording, *piece, with_idioms=True):
            return True
        report = report_in(wording, *piece)
        if report is None or report.form in QUESTIONS or (cut and cut.retracts):
            return False
        asking = (each for each in self.spans if each != piece and self.is_a_request(each))
        return any(not self.names_in(piece).isdisjoint(self.names_in(each)) for each in asking)

    def _goes_on(self, piece: Span, before: Span) -> bool:
        """Whether it only continues the piece before, with no verb, as "the heater" does."""
        wording, phrasing, names = self.wording, self.wording.phrasing, self.names_in(piece)
        start = wording.end_of(phrasing.lead_in, *piece)
        if refused := refusal_in(wording, *piece):
            cues = wording.matches(phrasing.exclusion, *piece)
            is_exclusion = any(
                a < refused.span[1] <= b + 1 and b >= refused.span[1] - 1 for a, b in cues
            )
            is_about_a_thing = refused.head not in wording.language.verbs - phrasing.including
            if refused.is_inner and not phrasing.particles.isdisjoint(self._rest(piece)[-1:]):
                return False
            return (
                bool(names)
                and is_exclusion
                and is_about_a_thing
                and not refusal_in(wording, *before)
            )
        if refusal_in(wording, *before) and not self.is_a_request(piece):
            return not self.has_verb(piece)
        if start < piece[1] and report_in(wording, *before) and wording.is_past(start):
            return True
        cues = wording.matches(phrasing.exclusion, piece[0] - 1, piece[1])
        if names and any(first <= start for first, _ in cues):
            return True
        is_idle = phrasing.continuing >= {*self._rest(piece)}
        value = min((first for first, _ in self._slots if first >= piece[0]), default=piece[0])
        opens_with_it = phrasing.continuing >= {*self._rest((piece[0], value))}
        shares_a_slot = opens_with_it and not names.isdisjoint(self.names_in(before))
        shares_a_slot = shares_a_slot and wording.language.verbs.isdisjoint(self._rest(piece)[:-1])
        is_bare = not self.has_verb(piece) or (
            is_idle and phrasing.particles.isdisjoint(self._rest(piece)[-1:])
        )
        return bool(names) and is_bare and (is_idle or shares_a_slot)

    def _between_clauses(self, cuts: Sequence[Cut], end: int) -> list[Cut]:
        """Keeps the cuts between clauses.

        A fragment joins the piece before it, or at the start the next.
        """
        kept, start, has_begun = list[Cut](), 0, False
        for cut, piece in zip([None, *cuts], pieces_between(cuts, 0, end), strict=True):
            if cut and has_begun:
                if self._has_content(piece) and not self._goes_on(piece, (start, cut.first)):
                    kept, start = [*kept, cut], cut.end
            else:
                has_begun = self._has_content(piece) and not self._is_fronted(piece)
        by_strength = sorted(
            kept, key=lambda cut: (not refusal_in(self.wording, cut.end, end), cut.cost)
        )
        return sorted(by_strength[: MOST_PIECES - 1])

    def _is_fronted(self, piece: Span) -> bool:
        """Whether it is only a value that leads into a request: "tomorrow at six, wake me"."""
        is_idle = self.wording.phrasing.continuing >= {*self._rest(piece)}
        return is_idle and any(end == piece[1] for _, end in self._slots)
