"""From a model's scores for one utterance to its `Frame`."""

from collections.abc import Sequence

from allennlp_slu.corpus.tags import OUTSIDE, slots_from_tags, without_role
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frames.frame import FilledSlot, Frame, Intent
from allennlp_slu.frames.intents import decode_intents
from allennlp_slu.frames.slot_values import SlotValues
from allennlp_slu.frames.tag_chain import Scores, TagChain, Transitions


class FrameDecoder:
    """Holds what decoding needs beside the scores. A task that the model lacks has no labels."""

    def __init__(
        self, intent_labels: Sequence[str], multi: bool, tags: Sequence[str], values: SlotValues
    ) -> None:
        self._intent_labels = intent_labels
        self._multi = multi
        self._chain = TagChain(tags or [OUTSIDE])
        self._values = values

    def decode(
        self,
        utterance: Utterance,
        intent_logits: Scores | None,
        slot_logits: Scores | None,
        transitions: Transitions | None = None,
    ) -> Frame:
        """The logits are `(num_voters, num_intents)` and `(num_words, num_tags)`, unpadded.

        Blank text has no intent, whatever they are.
        """
        words = utterance.words or ()
        intents: list[Intent] = []
        ranking: list[Intent] = []
        tags, slots = [OUTSIDE] * len(words), []
        if words and intent_logits is not None:
            intents, ranking = decode_intents(intent_logits, self._intent_labels, self._multi)
        if words and slot_logits is not None:
            tags, confidences = self._chain.decode(slot_logits, transitions)
            for slot, confidence in zip(slots_from_tags(tags, words), confidences, strict=True):
                text = utterance.text[slot.start : slot.end]
                value = self._values.value_of(slot.name, text)
                slots.append(
                    FilledSlot(slot.name, value, text, slot.start, slot.end, confidence, slot.role)
                )
        return Frame(
            text=utterance.text,
            words=utterance.word_texts,
            tags=[without_role(tag) for tag in tags],
            intents=intents,
            ranking=ranking,
            slots=slots,
            id=utterance.id,
        )
