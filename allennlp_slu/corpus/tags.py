"""Between slots, which are character spans, and BIO tags, which label words."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from allennlp_slu.corpus.utterance import Slot, Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.syntax.words import Word

logger = logging.getLogger(__name__)

OUTSIDE = "O"
# A model learns a slot with a role as a kind of its own: `B-city`, this mark, `destination`.
ROLE_MARK = "\x1f"


def check_tag(tag: str) -> None:
    if tag != OUTSIDE and (tag[:2] not in ("B-", "I-") or not tag[2:].strip()):
        raise Refusal(f"{tag!r} is not a tag. Write O, B-name or I-name.")


def without_role(tag: str) -> str:
    return tag.partition(ROLE_MARK)[0]


def slots_from_tags(tags: Sequence[str], words: Sequence[Word]) -> tuple[Slot, ...]:
    """Reads spans as CoNLL's scorer does: an `I-` that continues nothing opens a span."""
    if len(tags) != len(words):
        raise Refusal(
            f"found {len(tags)} tags for {len(words)} words. Give each word one tag, "
            "with O for a word outside any slot."
        )
    slots: list[Slot] = []
    previous = OUTSIDE
    for tag, word in zip(tags, words, strict=True):
        check_tag(tag)
        if tag[0] == "I" and tag[2:] == previous[2:]:
            slots[-1] = replace(slots[-1], end=word.end)
        elif tag != OUTSIDE:
            name, _, role = tag[2:].partition(ROLE_MARK)
            slots.append(Slot(name, word.start, word.end, role=role or None))
        previous = tag
    return tuple(slots)


def tags_from_slots(utterance: Utterance, report: bool = False) -> list[str]:
    """One tag for each word. A span that cuts a word is widened, with a warning if `report`."""
    words = utterance.words or ()
    tags = [OUTSIDE] * len(words)
    for slot in utterance.slots or ():
        inside = range(
            bisect_right(words, slot.start, key=lambda word: word.end),
            bisect_left(words, slot.end, key=lambda word: word.start),
        )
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
        kind = f"{slot.name}{ROLE_MARK}{slot.role}" if slot.role else slot.name
        for index in inside:
            if tags[index] != OUTSIDE:
                raise Refusal(
                    f"the slots {without_role(tags[index])[2:]!r} and {slot.name!r} share the "
                    f"word {words[index].text!r}."
                )
            tags[index] = f"{'B' if index == inside[0] else 'I'}-{kind}"
    return tags
