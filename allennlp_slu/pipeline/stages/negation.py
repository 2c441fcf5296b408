"""Whether a negation takes a request back, turns a yes into a no, or belongs to the request."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frame import Intent
from allennlp_slu.pipeline.clauses.cuts import cuts_in
from allennlp_slu.pipeline.clauses.exclusions import only_excludes
from allennlp_slu.pipeline.clauses.forms import (
    Refused,
    clause_around,
    inner_refusal,
    inner_refusals,
    negations,
    quoted_from,
    refusal_in,
)
from allennlp_slu.pipeline.clauses.usage import CLAIM, NEGATION, REFUSAL, UNDOING
from allennlp_slu.pipeline.stages.draft import Draft
from allennlp_slu.text.words import Word
from allennlp_slu.values.slot_type import Span
from allennlp_slu.values.slot_types import quantity_in

if TYPE_CHECKING:
    from allennlp_slu.pipeline.pipeline import Pipeline

# The factor on the confidence for a negation or a statement, if the intent's examples have none.
UNEXPLAINED = 0.5
# The confidence of an intent that a rule chose.
BY_RULE = 0.9


def judge_negation(part: Draft, pipeline: "Pipeline") -> None:
    wording, usage, intents = part.wording, pipeline.clause_usage, part.intent_names or [""]
    if not wording.may_refuse:
        return
    phrasing, expect = wording.phrasing, part.utterance.expect
    refused = _refusal_of(part, pipeline)
    # With no comma, "no table for tomorrow" may be a refusal or a reply.
    if (
        wording.terms[:1] == [phrasing.no]
        and wording.terms[1:]
        and not usage.has(intents, NEGATION)
    ):
        noun = wording.terms[1]
        is_a_noun = noun.isalpha() and noun not in part.language.common | part.language.verbs
        part.trust *= UNEXPLAINED if is_a_noun and not (refused or _is_in_a_slot(part, 1)) else 1
    found = [term for term in negations(wording, 0, len(wording)) if not _is_in_a_slot(part, term)]
    if not (refused or found or wording.has(phrasing.unsure) or wording.has(phrasing.assent)):
        return
    yes, no = (_intent_of(text, part, pipeline) for text in (phrasing.yes, phrasing.no))
    yes, no = (None, None) if yes == no else (yes, no)
    is_a_reply = expect is not None and no in expect.intents and _is_first(part)
    is_misread = intents[0] == no and wording.has(phrasing.assent)
    if is_misread or (intents[0] in (yes, no) and wording.has(phrasing.unsure)):
        part.reason = "not_a_request"
    elif intents[0] == no:
        part.reason = (
            "negated"
            if refused and not is_a_reply and _names_a_deed(refused, part, pipeline)
            else None
        )
    elif no and is_a_reply and (refused or (found and intents[0] == yes)):
        _become(part, no)
    elif refused:
        part.reason = None if _is_a_request(refused, part, pipeline) else "negated"
    elif found and not usage.has(intents, NEGATION) and not _excludes(part, found):
        part.reason = (
            "negated" if intents[0] == yes or _denies_the_deed(part, found, pipeline) else None
        )
        part.trust *= UNEXPLAINED


def judge_reversal(part: Draft, pipeline: "Pipeline") -> None:
    """Rejects "cancel the payment" and "ask Pete for $5" if they were read as making a payment."""
    wording, usage, intents = part.wording, pipeline.clause_usage, part.intent_names
    phrasing, expect = wording.phrasing, part.utterance.expect
    if not (intents and usage.verbs) or (expect is not None and intents[0] in expect.intents):
        return

    def is_foreign(pattern: re.Pattern[str], form: str) -> bool:
        return not usage.has(intents, form) and any(
            not (_is_in_a_slot(part, at) or usage.asks_for(intents, [wording.terms[at]]))
            for at, _ in wording.matches(pattern, 0, quoted_from(wording))
            if not any(a <= at < b for a, b in wording.matches(phrasing.second_thoughts))
        )

    if is_foreign(phrasing.claiming, CLAIM) and _has_money(part, pipeline):
        part.reason = "negated"
        return
    is_reversed = is_foreign(phrasing.undoing, UNDOING)
    if not (is_reversed or is_foreign(phrasing.removing, UNDOING)):
        return
    if intents[0] == _intent_of(phrasing.no, part, pipeline) and not part.standing:
        return
    # With no value to act on, the intent may be a question about undoing.
    if is_reversed and (part.standing or wording.is_an_order(0, len(wording))):
        part.reason = "negated"
    else:
        part.trust *= UNEXPLAINED


def _has_money(part: Draft, pipeline: "Pipeline") -> bool:
    """Whether a slot has the type `money`, or the text has a sum with its currency."""
    if any(each.resolved and each.resolved["kind"] == "money" for each in part.standing):
        return True
    words, language = part.utterance.word_texts, pipeline.slot_types.language
    sums = (quantity_in(" ".join(pair), "money", language) for pair in pairwise(words))
    return any(each and each["currency"] for each in sums)


def _is_in_a_slot(part: Draft, term: int) -> bool:
    """Whether the term is part of a name, as in "play Don't Stop Me Now".

    No request starts with one.
    """
    spans = zip(part.slots, part.wording.spans_of(part.slots), strict=True)
    start = part.wording.end_of(part.wording.phrasing.lead_in, 0)
    return any(a <= term < b and (slot.resolved or a > start + 1) for slot, (a, b) in spans)


def _refusal_of(part: Draft, pipeline: "Pipeline") -> Refused | None:
    """The part's refusal, if any.

    A negation that is in a value, or excludes one, does not count.
    """
    wording, end = part.wording, len(part.wording)
    if (refused := refusal_in(wording, 0, end)) and not refused.is_inner:
        return None if _is_in_a_slot(part, refused.span[1] - 1) else refused
    if not (spans := inner_refusals(wording, 0, end, with_stated=True)):
        return None
    plain, known = (
        inner_refusals(wording, 0, end),
        wording.spans_of(s for s in part.slots if s.resolved),
    )
    rejected = [slot for slot in part.slots if slot.reason in ("excluded", "corrected")]
    others = [slot for slot in part.slots if slot not in rejected]
    for span in spans:
        if any(a <= span[0] < b for a, b in known) or only_excludes(
            span, wording, rejected, others
        ):
            continue
        if span in plain or _is_about_the_deed(span, part, pipeline):
            return inner_refusal(wording, span, 0, end)
    return None


def _is_about_the_deed(negation: Span, part: Draft, pipeline: "Pipeline") -> bool:
    """Whether a negated statement has a verb of the request: "no es hora de apagarlo"."""
    wording, usage, intents = part.wording, pipeline.clause_usage, part.intent_names
    start, end = clause_around(wording, negation, 0, len(wording))
    # An order may follow with no comma: "no tengo tiempo apaga el horno".
    later = (cut.first for cut in cuts_in(wording, (), ()) if cut.first >= negation[1])
    said = wording.terms[start : min([end, *later])]
    verbs = {*said}.union(*map(wording.phrasing.stems, said)) & part.language.verbs
    is_its_own = usage.is_only_asked_for(intents) or usage.asks_for(intents, verbs)
    return bool(verbs) and is_its_own and not usage.has(intents, NEGATION)


def _names_a_deed(refused: Refused, part: Draft, pipeline: "Pipeline") -> bool:
    """Whether a refusal names an action, as "don't unlock it" does.

    "Don't do that" is a plain no.
    """
    usage = pipeline.clause_usage
    others = usage.verbs.keys() - {*part.intent_names}
    is_usual = refused.is_inner and usage.refuses(part.intent_names, refused.head)
    return bool(part.slots) or (not is_usual and usage.asks_for(others, [refused.head]))


def _denies_the_deed(part: Draft, found: list[int], pipeline: "Pipeline") -> bool:
    """Whether a statement negates the intent's own verb: "the door is not to be unlocked"."""
    wording = part.wording
    following = []
    for term in found:
        # Look only as far as the first content word, such as "see" in "I can't see turn it on".
        words = wording.terms[term + 1 : term + 4]
        following += words[: 1 + len([*takewhile(wording.language.common.__contains__, words)])]
    verbs = {*following}.union(*map(wording.phrasing.stems, following)) & wording.language.verbs
    verbs -= wording.language.common
    asks = wording.asks(0, len(wording))
    return not (asks or pipeline.clause_usage.is_terse) and pipeline.clause_usage.asks_for(
        part.intent_names, verbs
    )


def _is_first(part: Draft) -> bool:
    words = part.utterance.words or ()
    return not any(map(str.isalnum, part.utterance.text[: words[0].start]))


def _excludes(part: Draft, found: list[int]) -> bool:
    """Whether each negation stands just before a value that was rejected for it."""
    spans = part.wording.spans_of(part.rejected)
    return all(any(-4 < first - term < 5 for first, _ in spans) for term in found)


def _is_a_request(refused: Refused, part: Draft, pipeline: "Pipeline") -> bool:
    """Whether a refusal is itself a request, as "don't wake me" is for removing an alarm."""
    usage, intents = pipeline.clause_usage, part.intent_names or [""]
    if not usage.has(intents, REFUSAL):
        return False
    later = range(refused.span[1], len(part.wording))
    done = [part.wording.terms[term] for term in later if part.wording.is_past(term)]
    if any(usage.asks_for(intents, part.wording.phrasing.stems(word)) for word in done):
        return False
    if usage.refuses(intents, refused.head):
        return True
    if usage.asks_for(intents, [refused.head]):
        return False
    rest = [
        term for term in range(len(part.wording)) if not refused.span[0] <= term < refused.span[1]
    ]
    positive = skimmed(part, rest, pipeline)
    return positive is None or positive.intent_names != part.intent_names


def skimmed(part: Draft, terms: list[int], pipeline: "Pipeline") -> Draft | None:
    """A draft of only these terms, with intents and scope but no slots."""
    words = part.wording.words_of(terms)
    return pipeline.skim(part.rescored(words)) if part.scorer and words else None


def _intent_of(text: str, part: Draft, pipeline: "Pipeline") -> str | None:
    """The intent that the model gives a plain yes or no, if it has one for that."""
    if text not in pipeline.plain_replies and part.scorer is not None:
        said = Utterance(text, words=(Word(text, 0, len(text)),), heads=(0,))
        said = replace(said, transcript=part.utterance.transcript and text)
        if part.utterance.phonemes is not None:
            return None
        read = pipeline.skim(part.beside(said, part.scorer([said])[0]))
        is_sure = read.intents and read.intents[0].confidence > 0.5 and read.is_familiar
        pipeline.plain_replies[text] = read.intent_names[0] if is_sure else None
    return pipeline.plain_replies.get(text)


def _become(part: Draft, intent: str) -> None:
    part.intents = [Intent(intent, BY_RULE)]
    part.scope = part.scope if part.scope is None else max(part.scope, BY_RULE)
    part.slots = [slot if slot.reason else replace(slot, reason="no_intent") for slot in part.slots]
