"""Rejects corrected, excluded and foreign values, and groups the rest into items."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from allennlp_slu.corpus.tags import ROLE_MARK, kind_of, tags_from_slots, without_role
from allennlp_slu.corpus.utterance import Slot
from allennlp_slu.frame import FilledSlot
from allennlp_slu.pipeline.clauses.exclusions import excluded_among
from allennlp_slu.pipeline.clauses.forms import quoted_from, steps_among
from allennlp_slu.pipeline.clauses.usage import STEP
from allennlp_slu.pipeline.slots.filled import CLOCK_GRAINS, plain_slot
from allennlp_slu.pipeline.slots.spans import Found
from allennlp_slu.pipeline.stages.draft import Draft
from allennlp_slu.values.anchors import anchor

if TYPE_CHECKING:
    from allennlp_slu.pipeline.pipeline import Pipeline

# The confidence of a slot that a phrase such as "remind me to" introduces.
_QUOTED = 0.85
# How many words may stand between a value and the "no" that corrects it.
_MOST_WORDS_TO_END = 2
_AMOUNTS = ("number", "percent", "money", "duration")


def fill_quotation(draft: Draft, pipeline: "Pipeline") -> None:
    """The text of a reminder or a message is one slot, whatever values or requests it holds."""
    kinds = (pipeline.clause_usage.quoting.get(name) for name in draft.intent_names)
    if (kind := next(filter(None, kinds), None)) is None or draft.scores.slots is None:
        return
    wording, name = draft.wording, without_role(kind)
    first, end = quoted_from(wording), len(wording)
    if first == end or name in pipeline.slot_types.by_slot or name in draft.situation.lists:
        return
    # A typed value at the end, such as a time, belongs to the reminder and not to its text.
    spans = dict(zip(wording.spans_of(draft.slots), draft.slots, strict=True))
    own = {
        b: a
        for (a, b), slot in spans.items()
        if slot.resolved and slot.resolved["kind"] != "list" and a > first
        if pipeline.slot_usage.suits(slot.name, draft.intent_names)
    }
    while end > first + 1 and (end in own or wording.terms[end - 1] in wording.phrasing.sign_off):
        is_framed = end in own and wording.terms[own[end] - 1] in draft.language.prepositions
        end = max(own.get(end, end - 1) - is_framed, first + 1)
    held = [slot for (a, b), slot in spans.items() if a < end and first < b]
    span = Found(wording.word_at(first), wording.sources[end - 1][1], kind, _QUOTED)
    slot = plain_slot(draft.utterance, span, pipeline.slot_values)
    if [(kind_of(e), e.start, e.end) for e in held] != [(kind, slot.start, slot.end)]:
        draft.slots = sorted(
            [slot, *(e for e in draft.slots if e not in held)], key=lambda e: e.start
        )
        marked = tuple(Slot(each.name, each.start, each.end) for each in draft.slots)
        draft.tags = tags_from_slots(replace(draft.utterance, slots=marked))
        draft.none_missed = 1.0


def reject_corrected(draft: Draft, pipeline: "Pipeline") -> None:
    """After "no wait" or the like, a value replaces the slot's last one, even without `once`."""
    if len(draft.slots) < 2:
        return
    wording, slots = draft.wording, draft.slots
    spans, retraction = wording.spans_of(slots), wording.phrasing.retraction
    for index, (one, other) in enumerate(pairwise(spans)):
        is_alike = kind_of(slots[index]) == kind_of(slots[index + 1]) and not slots[index].reason
        # The request may end first, as in "the kitchen lights on, no, the hall".
        starts = range(one[1], min(one[1] + _MOST_WORDS_TO_END + 1, other[0]))
        if is_alike and any(
            wording.is_all(wording.phrasing.repair, start, other[0])
            and not wording.has(wording.phrasing.conjunction, one[1], start)
            for start in starts
        ):
            slots[index] = replace(slots[index], reason="corrected")
    for first, end in wording.matches(retraction):
        if wording.has(wording.phrasing.addition, first) or any(a <= first < b for a, b in spans):
            continue
        later = [s for s, span in zip(slots, spans, strict=True) if span[0] >= end and not s.reason]
        for kind in {*map(kind_of, later)}:
            own = [n for n, s in enumerate(slots) if kind_of(s) == kind and spans[n][1] <= first]
            if own and not slots[own[-1]].reason:
                slots[own[-1]] = replace(slots[own[-1]], reason="corrected")


def reject_excluded(draft: Draft, pipeline: "Pipeline") -> None:
    """Rejects excluded values or, if the data has a slot for such values, moves them to it."""
    if not draft.slots:
        return
    usage = pipeline.clause_usage
    marking = [
        kind for name in draft.intent_names or [""] for kind in usage.excluding.get(name, ())
    ]
    for index in excluded_among(draft.slots, draft.wording):
        slot = draft.slots[index]
        if slot.reason or kind_of(slot) in marking or _is_a_reply(slot, draft):
            continue
        if (kind := _counterpart(slot, marking, pipeline)) is None:
            draft.slots[index] = replace(slot, reason="excluded")
        else:
            name, _, role = kind.partition(ROLE_MARK)
            draft.slots[index] = replace(slot, name=name, role=role or None)
            draft.tags = _retagged(draft, slot, name)
    _null_partial_values(draft, pipeline)


def _null_partial_values(draft: Draft, pipeline: "Pipeline") -> None:
    """Sets to null a relative change ("up two"), and a day whose time was rejected."""
    amounts = [e for e in draft.slots if e.resolved and e.resolved["kind"] in _AMOUNTS]
    spans = draft.wording.spans_of(amounts)
    is_usual = draft.replied or pipeline.clause_usage.has(draft.intent_names or [""], STEP)
    steps = [] if is_usual else steps_among(spans, draft.wording)
    partial = [slot for slot, span in zip(amounts, spans, strict=True) if span in steps]
    for index, slot in enumerate(draft.slots):
        if slot in partial or _has_lost_its_time(slot, draft, pipeline):
            draft.slots[index] = replace(slot, value=slot.text, resolved=None)


def _has_lost_its_time(slot: FilledSlot, draft: Draft, pipeline: "Pipeline") -> bool:
    """Whether it is a day whose time was rejected, as in "tomorrow, not at seven"."""
    value = slot.resolved or {}
    if slot.reason or value.get("kind") != "datetime" or value.get("grain") in CLOCK_GRAINS:
        return False
    type, now = pipeline.slot_types.by_slot[slot.name].type, draft.situation.now or anchor()
    return any(
        type.is_completed_by(slot.text, other.text, now)
        or (other.start > slot.start and "value" not in (other.resolved or {}))
        for other in draft.slots
        if other.reason in ("corrected", "excluded") and kind_of(other) == kind_of(slot)
    )


def _is_a_reply(slot: FilledSlot, draft: Draft) -> bool:
    """Whether "no friday" means "no, friday". After "no", a day or a number is not excluded."""
    language, expect = draft.language, draft.utterance.expect
    is_counted = slot.resolved is not None and slot.resolved["kind"] in language.types
    before, no = draft.utterance.text[: slot.start].casefold().split(), language.phrasing.no
    if not language.phrasing.negation.fullmatch(no):
        return is_counted and before[-1:] == [no]
    # If the word also means "not", it must start a reply or follow a corrected value.
    said = [word for word in before if word not in language.articles | language.prepositions]
    is_asked = expect is not None and slot.name in expect.slots and said == [no]
    is_last = not any(each.name == slot.name and each.start > slot.start for each in draft.slots)
    has_corrected = any(each.superseded and each.name == slot.name for each in draft.slots)
    return is_counted and is_last and said[-1:] == [no] and (is_asked or has_corrected)


def _counterpart(slot: FilledSlot, marking: list[str], pipeline: "Pipeline") -> str | None:
    """The slot in `marking` that shares most of this slot's training words, if that is half."""
    words, own = pipeline.slot_usage.words, {*pipeline.slot_usage.words.get(slot.name, ())}

    def shared(kind: str) -> float:
        other = words.get(without_role(kind), ())
        return len(own.intersection(other)) / max(min(len(own), len(other)), 1)

    best = max(marking, key=shared, default=None)
    return best if best and shared(best) >= 0.5 else None


def _retagged(draft: Draft, slot: FilledSlot, name: str) -> list[str]:
    pairs = zip(draft.utterance.words or (), draft.tags, strict=True)
    return [tag[:2] + name if slot.start <= word.start < slot.end else tag for word, tag in pairs]


def reject_foreign(draft: Draft, pipeline: "Pipeline") -> None:
    """Rejects a slot that the intent never has in the data, unless it is expected."""
    expect, intents = draft.utterance.expect, draft.intent_names
    for index, slot in enumerate(draft.slots):
        is_asked = expect is not None and slot.name in expect.slots
        if not (slot.reason or is_asked or pipeline.slot_usage.may_suit(slot.name, intents)):
            draft.slots[index] = replace(slot, reason="other_intent")


def group_items(draft: Draft, pipeline: "Pipeline") -> None:
    if pipeline.items.names:
        groups = pipeline.items.groups(draft.slots, draft.utterance.text, draft.language)
        draft.slots = [replace(s, group=n) for s, n in zip(draft.slots, groups, strict=True)]
