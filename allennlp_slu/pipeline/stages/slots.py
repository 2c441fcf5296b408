"""The steps from a network's scores to filled slots."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from typing import TYPE_CHECKING

import numpy

from allennlp_slu.corpus.tags import OUTSIDE
from allennlp_slu.pipeline.network import Labels
from allennlp_slu.pipeline.slots.compounds import with_unread_compounds
from allennlp_slu.pipeline.slots.corrections import verdicts_on, with_corrections
from allennlp_slu.pipeline.slots.edges import mended
from allennlp_slu.pipeline.slots.filled import plain_slot, typed_slot
from allennlp_slu.pipeline.slots.leftovers import with_leftovers
from allennlp_slu.pipeline.slots.proposals import proposals
from allennlp_slu.pipeline.slots.replies import is_bare, with_reply
from allennlp_slu.pipeline.slots.search import best_spans
from allennlp_slu.pipeline.slots.spans import Clues, Found, spans_in, tags_of
from allennlp_slu.pipeline.stages.draft import Draft
from allennlp_slu.pipeline.tag_chain import Floats
from allennlp_slu.values.anchors import anchor
from allennlp_slu.values.slot_types import Typed

if TYPE_CHECKING:
    from allennlp_slu.pipeline.pipeline import Pipeline

# Added to the logits of an expected slot, unless it has a closed type or training rows expect it.
EXPECTED_BONUS = 1.0
# Above this scope, an utterance keeps its meaning and is not read as a reply to `expect`.
_FAMILIAR = 0.85
# Added to the logits of a slot that the intent never has. If it is still found, it is rejected.
_OF_ANOTHER_INTENT = -3.0
_IMPOSSIBLE = -100.0
# The floor on the probability that no slot was missed. The network underrates it where a rule has
# removed a word from a slot.
_SURELY_MISSED = 0.4
# The factor on a value's confidence if a rival value was nearly as likely.
_CONTESTED = 0.6


def fill_slots(draft: Draft, pipeline: "Pipeline") -> None:
    utterance, labels, usage = draft.utterance, pipeline.labels, pipeline.slot_usage
    words, types = utterance.words or (), {**pipeline.slot_types.by_slot, **draft.situation.lists}
    # Each item of a request has its own value.
    types |= {name: types[name]._replace(once=False) for name in {*pipeline.items.names} & {*types}}
    if draft.scores.slots is None:
        draft.tags = [OUTSIDE] * len(words)
        return
    temperature, values = pipeline.calibration.slot_temperature, pipeline.slot_values
    expected = utterance.expect.slots if utterance.expect else ()
    logits = draft.scores.slots + temperature * _leanings(draft, pipeline, types)

    def decoded() -> tuple[list[Found], Floats]:
        tags, confidences, marginals = labels.chain.decode(
            logits, draft.scores.transitions, temperature, with_marginals=True
        )
        return mended(spans_in(tags, confidences), words, usage, pipeline.language), marginals

    spans, marginals = decoded()
    if not (types or expected):
        draft.spans, draft.tags = spans, tags_of(spans, len(words))
        draft.slots = [plain_slot(utterance, span, values) for span in spans]
        draft.none_missed = _none_missed(draft, marginals, labels)
        return
    now = draft.situation.now or anchor(timezone=None if pipeline.slot_types.specs else UTC)
    clues = Clues(
        utterance, types, usage, pipeline.language, now, draft.intent_names, labels.tags, marginals
    )
    # In "my name is April", "April" is no date. Forbid such tags, and decode again.
    if unfit := [s for s in spans if s.name in types and clues.is_no_value(s.name, *s[:2])]:
        for span in unfit:
            own = numpy.array(labels.tag_slots) == span.name
            logits[span.first : span.end] += _IMPOSSIBLE * own
        spans = decoded()[0]
    spans = best_spans(proposals(spans, clues), clues) if types else spans
    spans = with_reply(spans, clues, (draft.scope or 0) > _FAMILIAR) if expected else spans
    draft.spans = with_corrections(spans, clues)
    spans = with_unread_compounds(with_leftovers(draft.spans, clues), clues)
    verdicts = verdicts_on(spans, clues)
    # Drop unreadable strays, so that the value beside one can take its word: "Jean-Pierre".
    if unread := {e for e in verdicts.strays if not clues.resolved(e.name, e.first, e.end)}:
        spans = with_leftovers([span for span in spans if span not in unread], clues)
        verdicts = verdicts_on(spans, clues)
    said, spans = spans, [span for span in spans if span not in verdicts.strays]
    draft.tags = tags_of(spans, len(words))
    for span in spans:
        slot = plain_slot(utterance, span, values)
        if span.name in types:
            slot = typed_slot(span, said, draft.slots, clues, values)
        if span in verdicts.corrected:
            slot = replace(slot, reason="corrected")
        elif span in verdicts.in_doubt:
            slot = replace(slot, value=slot.text, resolved=None)
        elif span in verdicts.contested:
            slot = replace(slot, confidence=slot.confidence * _CONTESTED)
        draft.slots.append(slot)
    draft.none_missed = _none_missed(draft, clues.marginals, labels)
    if expected and is_bare(spans, clues):
        draft.replied = {span.name for span in spans} & {*expected}


def _none_missed(draft: Draft, marginals: Floats, labels: Labels) -> float:
    """The probability that no slot was missed. Errors are correlated, so it is the worst word's."""
    outside, common = marginals @ (numpy.array(labels.tags) == OUTSIDE), draft.language.common
    words = zip(draft.utterance.word_texts, draft.tags, strict=True)
    rest = [
        tag == OUTSIDE and word.isalnum() and word.casefold() not in common for word, tag in words
    ]
    return max(float(outside[rest].min(initial=1)), _SURELY_MISSED)


def _leanings(draft: Draft, pipeline: "Pipeline", types: Mapping[str, Typed]) -> Floats:
    """The bonus or penalty on each tag's log odds, from `expect` and from the intent."""
    expect, usage, names = draft.utterance.expect, pipeline.slot_usage, pipeline.labels.tag_slots
    expected = {*expect.slots} if expect else set()
    closed = {name for name in expected if name in types and types[name].type.is_closed}
    leanings = dict.fromkeys(expected - closed - {*usage.expected_slots}, EXPECTED_BONUS)
    if not pipeline.decoding.plain:
        intents = draft.intent_names
        foreign = (n for n in pipeline.labels.slots - expected if not usage.may_suit(n, intents))
        leanings |= dict.fromkeys(foreign, _OF_ANOTHER_INTENT)
    return numpy.array([leanings.get(name, 0.0) for name in names])
