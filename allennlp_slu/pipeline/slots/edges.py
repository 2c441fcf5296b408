"""Mends the edges that no training data would have."""

from collections.abc import Sequence

from allennlp_slu.pipeline.slots.spans import Found
from allennlp_slu.pipeline.slots.usage import EMOJI, MARKS, SlotUsage
from allennlp_slu.syntax.words import Word

_CLITICS = {"s", "t", "d", "m", "ll", "re", "ve"}


def mended(spans: Sequence[Found], words: Sequence[Word], usage: SlotUsage) -> list[Found]:
    """A name with an apostrophe is one slot, and an emoji or a comma at an edge is in none."""
    if not usage.words:
        return list(spans)
    done: list[Found] = []
    for span in spans:
        first, end = span.first, span.end
        kept = [index for index in range(first, end) if not _is_stray(words[index], span, usage)]
        first, end = (kept[0], kept[-1] + 1) if kept else (0, 0)
        for mark in () if usage.elides or not end else range(first - 2, end + 2):
            if first - 1 <= mark <= end and _joins(words, mark):
                first, end = min(first, mark - 1), max(end, mark + 2)
        if done and first < done[-1].end <= end:
            done[-1] = max(done[-1], span, key=lambda e: e.confidence)._replace(
                first=done[-1].first, end=end
            )
        elif end > (done[-1].end if done else 0):
            done.append(span._replace(first=first, end=end))
    return done


def _is_stray(word: Word, span: Found, usage: SlotUsage) -> bool:
    if word.text in MARKS:
        return word.text not in usage.edge_marks
    return EMOJI.match(word.text) is not None and span.name not in usage.with_emoji


def _joins(words: Sequence[Word], index: int) -> bool:
    """Whether it is an apostrophe inside a name, as in O'Brien."""
    if not 0 < index < len(words) - 1 or words[index].text not in ("'", "’"):
        return False
    before, mark, after = words[index - 1 : index + 2]
    touches = before.end == mark.start and mark.end == after.start
    return (
        touches and (before.text + after.text).isalpha() and after.text.casefold() not in _CLITICS
    )
