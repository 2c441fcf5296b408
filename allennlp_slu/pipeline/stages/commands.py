"""Turns the parts of an utterance into commands."""

from dataclasses import replace
from typing import TYPE_CHECKING

from allennlp_slu.corpus.tags import OUTSIDE
from allennlp_slu.frame import Command, Intent, TypedSlot, Unanswered, beside_no_intent
from allennlp_slu.pipeline.calibration.confidence import features_of
from allennlp_slu.pipeline.stages.draft import Draft

if TYPE_CHECKING:
    from allennlp_slu.pipeline.pipeline import Pipeline


def make_commands(draft: Draft, pipeline: "Pipeline") -> None:
    if not draft.utterance.words:
        return
    answered = [part for part in draft.parts if part.reason is None]
    for part in draft.parts:
        words = part.utterance.words or ()
        part.slots.sort(key=lambda slot: slot.start)
        if part.reason is not None:
            draft.unanswered.append(Unanswered(words[0].start, words[-1].end, part.reason))
        else:
            draft.commands += [_command(part, each, draft, pipeline) for each in part.asked]
    if draft.divided:
        _gather(draft, answered, pipeline)
    if not answered:
        said = [slot for part in draft.parts for slot in part.slots]
        draft.intents, draft.slots = [], beside_no_intent(said)


def _command(part: Draft, intent: Intent | None, whole: Draft, pipeline: "Pipeline") -> Command:
    """Where a part has several intents, each gets the slots that it has in the data."""
    words, name = part.utterance.words or (), None if intent is None else intent.name
    slots = part.standing
    if len(part.intents) > 1:
        usage, own = pipeline.slot_usage, [name or ""]
        slots = [
            each
            for each in slots
            if usage.suits(each.name, own)
            or (usage.may_suit(each.name, own) and not usage.suits(each.name, part.intent_names))
        ]
    filled = {each.name for each in slots if each.resolved or not isinstance(each, TypedSlot)}
    missing = [each for each in pipeline.required_by(name) if each not in filled]
    missing = [*dict.fromkeys([*missing, *part.missing])]
    confidence = pipeline.confidence.of(features_of(part, intent, len(whole.parts)))
    made = Command(name, confidence, words[0].start, words[-1].end, slots, part.rejected, missing)
    if (template := part.template) is None:
        return made
    return replace(made, response=template.response, from_context=[*template.from_context])


def _gather(draft: Draft, answered: list[Draft], pipeline: "Pipeline") -> None:
    """Copies the parts' tags and intents, and the first command's slots, to the whole draft."""
    tags = {
        word: tag
        for part in draft.parts
        for word, tag in zip(part.utterance.words or (), part.tags, strict=True)
    }
    scopes = [part.scope for part in draft.parts if part.reason in (None, "out_of_scope")]
    draft.scope = max((each for each in scopes if each is not None), default=draft.scope)
    if pipeline.labels.multi and len(answered) == len(draft.parts):
        return
    draft.tags = [tags.get(word, OUTSIDE) for word in draft.utterance.words or ()]
    draft.intents = [*{each.name: each for part in answered for each in part.intents}.values()]
    holders = answered if pipeline.labels.multi else answered[:1]
    slots = {(s.start, s.name, str(s.value)): s for part in holders for s in part.slots}
    draft.slots = [slots[key] for key in sorted(slots)]
