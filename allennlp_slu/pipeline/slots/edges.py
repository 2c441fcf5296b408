"""Repairs slot boundaries that no training data would have."""

from collections.abc import Sequence
from itertools import takewhile

from allennlp_slu.lang.language import Language
from allennlp_slu.pipeline.slots.spans import Found
from allennlp_slu.pipeline.slots.usage import EMOJI, MARKS, SlotUsage
from allennlp_slu.text.words import Word
from allennlp_slu.values.slot_types import quantity_in


def mended(
    spans: Sequence[Found], words: Sequence[Word], usage: SlotUsage, language: Language
) -> list[Found]:
    """Keeps a number, or a name with an apostrophe, in one slot. Drops a stray mark at an edge."""
    if not usage.words:
        return list(spans)
    done: list[Found] = []
    for span in (_with_its_noun(each, spans, words, usage, language) for each in spans):
        first, end = span.first, span.end
        kept = [index for index in range(first, end) if not _is_stray(words[index], span, usage)]
        first, end = (kept[0], kept[-1] + 1) if kept else (0, 0)
        for mark in () if usage.elides or not end else range(first - 2, end + 2):
            if first - 1 <= mark <= end and _joins(words, mark, language):
                first, end = min(first, mark - 1), max(end, mark + 2)
        is_the_rest = bool(done) and _is_one_number(done[-1], span, words, language)
        if done and (first < done[-1].end <= end or (is_the_rest and end)):
            done[-1] = max(done[-1], span, key=lambda e: e.confidence)._replace(
                first=done[-1].first, end=end
            )
        elif end > (done[-1].end if done else 0):
            done.append(span._replace(first=first, end=end))
    return done


def _with_its_noun(
    span: Found, spans: Sequence[Found], words: Sequence[Word], usage: SlotUsage, language: Language
) -> Found:
    """Extends a span such as "me and my" by its noun, if the slot's examples have such words."""
    last, longer = words[span.end - 1].text.casefold(), span._replace(end=span.end + 1)
    is_cut = last in language.possessives and span.end - span.first > 1
    if not is_cut or span.end == len(words) or any(each.first == span.end for each in spans):
        return span
    return (
        longer if words[span.end].text.isalpha() and span.name in usage.slots_with(last) else span
    )


def _is_one_number(one: Found, other: Found, words: Sequence[Word], language: Language) -> bool:
    """Whether two values of a slot are halves of a number, as "two thousand" and "five" are."""
    if one.name != other.name or one.end != other.first:
        return False

    def numerals(said: Sequence[Word]) -> list[str]:
        return [*takewhile(language.numeral.fullmatch, (word.text for word in said))]

    before = numerals(words[one.first : one.end][::-1])[::-1]
    after = numerals(words[other.first : other.end])
    return bool(before and after and quantity_in(" ".join(before + after), "number", language.code))


def _is_stray(word: Word, span: Found, usage: SlotUsage) -> bool:
    if word.text in MARKS:
        return word.text not in usage.edge_marks
    return EMOJI.match(word.text) is not None and span.name not in usage.with_emoji


def _joins(words: Sequence[Word], index: int, language: Language) -> bool:
    """Whether it is an apostrophe inside a name, as in O'Brien."""
    if not 0 < index < len(words) - 1 or words[index].text not in ("'", "’"):
        return False
    before, mark, after = words[index - 1 : index + 2]
    touches = before.end == mark.start and mark.end == after.start
    return (
        touches
        and (before.text + after.text).isalpha()
        and after.text.casefold() not in language.clitics
        and before.text.casefold() not in language.phrasing.elisions
    )
