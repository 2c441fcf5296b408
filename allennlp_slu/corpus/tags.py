"""Between slots, which are character spans, and BIO tags, which label words."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from allennlp_slu.corpus.utterance import Slot, Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.syntax.words import Word

logger = logging.getLogger(__name__)


def slots_from_tags(tags: Sequence[str], words: Sequence[Word]) -> tuple[Slot, ...]:
    """Reads spans as CoNLL's scorer does: an `I-` that continues nothing opens a span."""
    if len(tags) != len(words):
        raise Refusal(
            f"found {len(tags)} tags for {len(words)} words. Give each word one tag, "
            "with O for a word outside any slot."
        )
    slots: list[Slot] = []
    open_name = None
    for tag, word in zip(tags, words, strict=True):
        if tag == "O":
            open_name = None
        elif tag[:2] not in ("B-", "I-") or not tag[2:].strip():
            raise Refusal(f"{tag!r} is not a tag. Write O, B-name or I-name.")
        elif tag[0] == "I" and tag[2:] == open_name:
            slots[-1] = replace(slots[-1], end=word.end)
        else:
            open_name = tag[2:]
            slots.append(Slot(open_name, word.start, word.end))
    return tuple(slots)


def tags_from_slots(utterance: Utterance, report: bool = True) -> list[str]:
    """One tag for each word. A span that cuts a word is widened to it, with a warning."""
    words = utterance.words or ()
    tags = ["O"] * len(words)
    for slot in utterance.slots or ():
        inside = [i for i, w in enumerate(words) if w.start < slot.end and w.end > slot.start]
        if not inside:
            raise Refusal(f"the slot {slot.name!r} at {slot.start} to {slot.end} holds no word.")
        start, end = words[inside[0]].start, words[inside[-1]].end
        if report and (start < slot.start or end > slot.end):
            logger.warning(
                "%s: the slot %r cuts a word, so it was widened from %r to %r.",
                utterance.place,
                slot.name,
                utterance.text[slot.start : slot.end],
                utterance.text[start:end],
            )
        for index in inside:
            if tags[index] != "O":
                raise Refusal(
                    f"the slots {tags[index][2:]!r} and {slot.name!r} share the word "
                    f"{words[index].text!r}."
                )
            tags[index] = f"{'B' if index == inside[0] else 'I'}-{slot.name}"
    return tags
