"""Divides an utterance into its requests."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from allennlp_slu.pipeline.clauses.cuts import Cut, pieces_between
from allennlp_slu.pipeline.clauses.forms import refusal_in, report_in
from allennlp_slu.pipeline.clauses.pieces import Pieces
from allennlp_slu.pipeline.stages.draft import Draft
from allennlp_slu.pipeline.stages.intents import intent_probabilities
from allennlp_slu.pipeline.stages.scope import raised
from allennlp_slu.values.slot_type import Span

if TYPE_CHECKING:
    from allennlp_slu.pipeline.pipeline import Pipeline

# A request joins at most this many pieces, or else all of them. That bounds the quadratic time.
_LONGEST_RUN = 4
# In log odds: the bonus for each request in a division, and the penalty for one with no verb.
_A_REQUEST, _NO_VERB = 0.7, 0.5
# If every piece scores this much on its own, joining pieces is not tried.
_CONVINCING = 0.55
# The fixed score of a refusal or a background clause, whichever intent it resembles.
_APART = 0.1
_BESIDE_CONTEXT = 1.0
# In log odds: the bonus on the scope of a part whose neighbours are all in scope, and the penalty
# for an "it" that no earlier value fits.
_BESIDE_A_REQUEST, _NO_REFERENT = 0.4, 0.7
# The factor on the confidence of a request that may have been taken back, or may be two.
_PERHAPS_TAKEN_BACK = _PERHAPS_SEVERAL = 0.6
# If the undivided utterance gives a part's intent less than this probability, the part may be only
# a fragment, and its confidence is multiplied by the factor.
_NO_TRACE, _PERHAPS_A_FRAGMENT = 2e-4, 0.6


def divide(draft: Draft, pipeline: "Pipeline") -> None:
    said = draft.utterance
    # A transcript or phonemes cannot be split along with the words.
    if draft.scorer is None or not said.words or (said.transcript, said.phonemes) != (None, None):
        return
    if draft.divided or draft.match:
        return
    pieces = Pieces(
        draft.wording, draft.slots, draft.spans, bool(said.expect and said.expect.intents)
    )
    # Without a joining word, only split if there are enough values for two each.
    if pieces.all_cuts or len(draft.spans) >= 4:
        parts = _Division(draft, pieces, pipeline).parts()
        for part in parts if sum(each.is_familiar for each in parts) == len(parts) - 1 > 0 else ():
            part.scope = part.scope if part.is_familiar else raised(part.scope, _BESIDE_A_REQUEST)
        # An out-of-scope part beside an in-scope one gives no command, whatever the threshold.
        if any(part.is_familiar for part in parts):
            for part in (each for each in parts if not (each.is_familiar or each.reason)):
                is_refused = refusal_in(part.wording, 0, len(part.wording)) is not None
                part.reason = None if is_refused else "out_of_scope"
        draft.divided = parts if len(parts) > 1 or parts[0].reason else []


def doubt_fragments(draft: Draft, pipeline: "Pipeline") -> None:
    """Lowers the confidence of a further request that only the division reveals.

    Alone, the end of "I don't need my table, cancel it" is surely a plain "cancel". A real second
    request usually leaves a trace in the scores of the whole utterance, and such a fragment none.
    """
    asking = [each for each in draft.divided if each.is_familiar and not each.reason]
    if len(asking) < 2 or draft.logits is None:
        return
    chances = intent_probabilities(draft.logits, pipeline.labels.multi)
    traces = {e for e, p in zip(pipeline.labels.intents, chances, strict=True) if p >= _NO_TRACE}
    for part in (each for each in asking if each.match is None):
        part.trust *= _PERHAPS_A_FRAGMENT if traces.isdisjoint(part.intent_names) else 1


class _Division:
    def __init__(self, whole: Draft, pieces: Pieces, pipeline: "Pipeline") -> None:
        self._whole, self._pieces, self._pipeline = whole, pieces, pipeline
        self._wording, self._spans = whole.wording, pieces.spans
        self._scored, self._skimmed, self._read = map(cache, (self._score, self._skim, self._fill))

    def _score(self, span: Span) -> Draft:
        return self._whole.rescored(self._wording.words_of(range(*span)))

    def _skim(self, span: Span) -> Draft:
        is_whole = span == (0, len(self._wording))
        return self._whole if is_whole else self._pipeline.skim(self._scored(span))

    def _fill(self, span: Span) -> Draft:
        if span == (0, len(self._wording)):
            return replace(self._whole, slots=[*self._whole.slots])
        return self._pipeline.read(self._scored(span))

    def parts(self) -> list[Draft]:
        runs: list[tuple[int, int]] = []
        for first, end in self._best_runs():
            is_one = bool(runs) and self._is_one_request(runs[-1], (first, end))
            runs[len(runs) - is_one :] = [(runs[-1][0] if is_one else first, end)]
        parts: list[Draft] = []
        for first, end in runs:
            own = self._by_values(self._span(first, end))
            own[0].trust *= _PERHAPS_SEVERAL if self._may_be_several(first, end) else 1
            if self._pieces.is_background(first) and not refusal_in(
                self._wording, *self._spans[first]
            ):
                # Background gives no command, unless its intent has examples of this form of
                # statement.
                report = report_in(self._wording, *self._span(first, end))
                is_usual = report and self._pipeline.clause_usage.has(
                    own[0].intent_names, report.form
                )
                own[0].reason = None if is_usual and own[0].is_familiar else "not_a_request"
            elif first and (gone := _taken_back(own[0], parts, self._pieces.cuts[first - 1])):
                for part in gone:
                    part.reason = "negated"
            elif first and self._pieces.cuts[first - 1].retracts and not own[0].is_familiar:
                parts[-1].trust *= _PERHAPS_TAKEN_BACK
                parts[-1].reason = "negated" if self._is_countermand(first) else parts[-1].reason
            elif first and self._may_be_refused_too(first):
                own[0].reason = "negated" if own[0].wording.refers_back() else None
                own[0].trust *= _PERHAPS_TAKEN_BACK
            parts += own
        if self._pieces.is_taken_back:
            parts[-1].reason = "negated"
            # The retraction may have been meant for the earlier requests too.
            for part in parts[:-1]:
                part.trust *= _PERHAPS_TAKEN_BACK
        return parts

    def _is_countermand(self, index: int) -> bool:
        """Whether the piece is an order that replaces the one before, as in "no wait, close it"."""
        (first, end, *_), wording = self._pieces.cuts[index - 1], self._wording
        span = self._spans[index]
        has_a_cue = wording.has(wording.phrasing.second_thoughts, first, end)
        return has_a_cue and wording.refers_back(*span) and wording.is_an_order(*span)

    def _may_be_several(self, first: int, end: int) -> bool:
        """Whether the pieces of one run look like separate requests with different intents."""
        asking = [each for each in self._spans[first:end] if self._pieces.is_a_request(each)]
        skimmed = map(self._skimmed, asking if len(asking) > 1 else ())
        return len({(*each.intent_names,) for each in skimmed if each.is_familiar}) > 1

    def _may_be_refused_too(self, index: int) -> bool:
        """Whether an earlier refusal may cover this piece: "don't unlock the door and open it"."""
        (first, end, *_), wording = self._pieces.cuts[index - 1], self._wording
        is_bare = " ".join(wording.terms[first:end]) in wording.language.joining
        is_verb = wording.terms[end] in wording.language.verbs
        is_contrast = not wording.phrasing.contrasting.isdisjoint(
            wording.terms[slice(*self._spans[index])]
        )
        return (
            is_bare
            and is_verb
            and not is_contrast
            and bool(refusal_in(wording, *self._spans[index - 1]))
        )

    def _span(self, first: int, end: int) -> Span:
        return self._spans[first][0], self._spans[end - 1][1]

    def _stands_alone(self, index: int) -> bool:
        return bool(refusal_in(self._wording, *self._spans[index])) or self._pieces.is_background(
            index
        )

    def _best_runs(self) -> list[tuple[int, int]]:
        """The best grouping of pieces into runs, by dynamic programming.

        A refusal is its own run.
        """
        count, costs = len(self._spans), [0.0, *map(self._cost, range(1, len(self._spans)))]
        if count == 1:
            return [(0, 1)]
        alone = [*map(self._stands_alone, range(count))]
        singles = [_APART if alone[n] else self._worth(n, n + 1) for n in range(count)]
        if all(alone[n] or singles[n] - costs[n] >= _CONVINCING for n in range(count)):
            return [(n, n + 1) for n in range(count)]
        best: list[tuple[float, list[tuple[int, int]]]] = [(0.0, [])]
        for end in range(1, count + 1):
            worths = {end - 1: singles[end - 1]}
            for first in range(end - 1):
                if not any(alone[first:end]) and not _LONGEST_RUN < end - first < count:
                    worths[first] = self._worth(first, end)
            totals = {n: best[n][0] + worth - costs[n] for n, worth in worths.items()}
            first = max(totals, key=totals.__getitem__)
            best.append((totals[first], [*best[first][1], (first, end)]))
        return best[-1][1]

    def _cost(self, index: int) -> float:
        """The cost of the cut before a piece.

        It is higher if either side is probably just context.
        """
        cut, sides = self._pieces.cuts[index - 1], self._spans[index - 1 : index + 1]
        is_context = (not (self._pieces.is_a_request(e) or self._pieces.names_in(e)) for e in sides)
        is_promised = cut.retracts or self._wording.has(self._wording.phrasing.sequence, *cut[:2])
        return cut.cost + _BESIDE_CONTEXT * (any(is_context) and not is_promised)

    def _worth(self, first: int, end: int) -> float:
        span = self._span(first, end)
        part = self._skimmed(span)
        sureness = math.log(part.ranking[0].confidence + 1e-9) if part.ranking else 0
        if part.scope is None:
            worth = sureness + _A_REQUEST / 2
        else:
            worth = sureness / 2 + math.log(part.scope + 1e-9) + _A_REQUEST
        if end - first == 1 and self._is_foreign(first):
            return max(worth, _APART)
        earlier = self._pieces.names_in((0, span[0]))
        is_unfit = not any(
            self._pipeline.slot_usage.suits(name, part.intent_names) for name in earlier
        )
        refers_back = self._wording.refers_back(*span)
        worth -= _NO_REFERENT * (
            bool(earlier) and is_unfit and refers_back and not self._pieces.names_in(span)
        )
        return worth - _NO_VERB * (first > 0 and not self._pieces.has_verb(span))

    def _is_foreign(self, index: int) -> bool:
        """Whether the piece is an out-of-scope order, which must not join its neighbour."""
        piece, wording = self._spans[index], self._wording
        refers_back = wording.refers_back(*piece)
        is_order = index > 0 and wording.is_an_order(*piece) and not refers_back
        return is_order and not self._skimmed(piece).is_familiar

    def _is_one_request(self, earlier: tuple[int, int], later: tuple[int, int]) -> bool:
        """Two clauses with the same intent are one request, unless both fill the same slot."""
        if self._stands_alone(earlier[0]) or self._stands_alone(later[0]):
            return False
        spans = self._span(*earlier), self._span(*later)
        one, other = map(self._skimmed, spans)
        if one.intent_names[:1] != other.intent_names[:1] or not other.is_familiar:
            return False
        before, own = ({found.kind for found in self._read(span).spans} for span in spans)
        if before.isdisjoint(own):
            return True
        has_items = not own.isdisjoint(self._pipeline.items.names)
        return has_items or self._pieces.cuts[later[0] - 1].retracts

    def _by_values(self, span: Span) -> list[Draft]:
        """Divides "the hall to 20 and the office to 17", whose second half has no verb."""
        part, wording, pipeline = self._read(span), self._wording, self._pipeline
        if part.match is not None:
            return [part]
        inner = [cut for cut in self._pieces.all_cuts if span[0] < cut.first and cut.end < span[1]]
        offset = wording.word_at(span[0])

        def words(piece: Span) -> range:
            return range(*(wording.word_at(edge) - offset for edge in piece))

        def kinds(piece: Span) -> set[str]:
            return {found.kind for found in part.spans if found.first in words(piece)}

        # Even with no joining word, a second value of the first slot may start a new request.
        for before, found in pairwise(part.spans):
            if found.kind == part.spans[0].kind != before.kind and before.end == found.first:
                inner.append(Cut(start := wording.term_at(found.first + offset), start, 0))
        inner = sorted({cut.first: cut for cut in inner}.values())
        first, *later = pieces_between(inner, *span)
        runs = [first]
        for cut, piece in zip(inner, later, strict=True):
            again = kinds(runs[-1]) & kinds(piece)
            is_new = len(again) > 1 and not again <= {*pipeline.clause_usage.repeated}
            is_new = is_new and again.isdisjoint(pipeline.items.names) and not cut.retracts
            start = wording.end_of(wording.phrasing.lead_in, *piece)
            is_new = is_new and not wording.match(wording.phrasing.exclusion, min(start, piece[1]))
            runs[-1:] = [runs[-1], piece] if is_new else [(runs[-1][0], piece[1])]
        parts = [pipeline.read_as(part, words(run)) for run in runs] if runs[1:] else [part]
        for earlier, following in pairwise(parts):
            following.continues = earlier
        return parts


def _taken_back(later: Draft, earlier: Sequence[Draft], cut: Cut) -> Sequence[Draft]:
    """The earlier requests that `later` cancels, by refusing them or by following "no wait"."""
    if refusal_in(later.wording, 0, len(later.wording)) is None:
        return earlier[-1:] if cut.retracts and later.is_familiar else ()

    def values(part: Draft) -> set[str]:
        return {str(slot.value).casefold() for slot in part.slots}

    named, wording = values(later), later.wording
    is_dropped = cut.retracts or wording.has(wording.phrasing.dropping)
    alike = [each for each in earlier if each.intent_names == later.intent_names]
    if not is_dropped:
        return [each for each in alike if named and named == values(each)]
    if named:
        return [each for each in earlier if not named.isdisjoint(values(each))]
    return alike if alike and later.is_familiar else earlier[-1:]
