"""The forms of a clause that may ask for nothing: a refusal, a report and a quotation."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import category

from allennlp_slu.pipeline.clauses.wording import Wording
from allennlp_slu.values.slot_type import Span

# The head of a refusal that has no verb of its own, as in "I don't need the alarm".
A_THING = "a thing"
# Keys of `Phrasing.reports`. Those in the tuple count even if the clause has words that ask.
OTHERS, PAST = "others", "past"
_ASKING_BY_FORM = (
    "asked_past",
    "knowing",
    "question",
    "wondering",
    "musing",
    "stopping",
    "sparing",
)
QUESTION, WONDERING = QUESTIONS = "question", "wondering"


class Refused(NamedTuple):
    # The words that refuse.
    span: Span
    # The verb that is refused, or `A_THING`.
    head: str
    # Whether it is a negation inside the clause, which has words of its own on both sides.
    is_inner: bool = False


class Report(NamedTuple):
    form: str
    # The plain forms that its verb may have.
    verbs: set[str]


def quoted_from(wording: Wording, first: int = 0, end: int | None = None) -> int:
    """The first term of a quoted message or reminder, or `end` if there is none."""
    last = len(wording) if end is None else end
    return next((stop for _, stop in wording.matches(wording.phrasing.quotation, first, end)), last)


def negations(wording: Wording, first: int, end: int, with_idioms: bool = False) -> list[int]:
    """The positions of the negations in the main clause."""
    phrasing = wording.phrasing
    if not (found := [start for start, _ in wording.matches(phrasing.negation, first, end)]):
        return []
    limit = min(_main_clause_end(wording, first, end), quoted_from(wording, first, end))
    idioms = [] if with_idioms else [*wording.matches(phrasing.idiom, first, end)]
    return [at for at in found if at < limit and not any(a <= at < b for a, b in idioms)]


def _main_clause_end(wording: Wording, first: int, end: int) -> int:
    start = min(wording.end_of(wording.phrasing.lead_in, first, end) + 1, end)
    return next((at for at, _ in wording.matches(wording.phrasing.subordinator, start, end)), end)


def refusal_at(wording: Wording, start: int, end: int) -> Refused | None:
    phrasing = wording.phrasing
    if (stop := wording.end_of(phrasing.refusal, start, end)) == start:
        return None
    if any(
        a < stop and start < b for a, b in wording.matches(phrasing.idiom, max(start - 1, 0), end)
    ):
        return None
    following = wording.terms[stop] if stop < end else ""
    is_thing = following in phrasing.after_a_verb or not following.isalpha()
    return Refused((start, stop), A_THING if is_thing else following)


def refusal_in(wording: Wording, first: int, end: int) -> Refused | None:
    """A refusal at the start of the clause, after its object, or in its middle."""
    if not wording.may_refuse:
        return None
    phrasing = wording.phrasing
    begins = wording.end_of(phrasing.lead_in, first, end)
    for start in range(first, min(begins + 1, end)):
        if refused := refusal_at(wording, start, end):
            return refused
    limit = min(_main_clause_end(wording, first, end), quoted_from(wording, first, end))
    for span in wording.matches(phrasing.late_refusal, first, end):
        if begins < span[0] < limit and not wording.is_question(first, end):
            return Refused(span, A_THING)
    inner = inner_refusals(wording, first, end)
    return inner_refusal(wording, inner[0], first, end) if inner else None


def inner_refusal(wording: Wording, span: Span, first: int, end: int) -> Refused:
    said = wording.terms[slice(*clause_around(wording, span, first, end))]
    return Refused(span, next(filter(wording.language.verbs.__contains__, said), A_THING), True)


def inner_refusals(wording: Wording, first: int, end: int, with_stated: bool = False) -> list[Span]:
    """Negations in mid-clause. `with_stated` includes those that only seem to state a fact."""
    phrasing = wording.phrasing
    found = [*wording.matches(phrasing.inner_refusal, first, end)] if wording.may_refuse else []
    if not found:
        return []
    harmless = [*wording.matches(phrasing.idiom, first, end)]
    harmless += () if with_stated else wording.matches(phrasing.stating, first, end)
    quoted = quoted_from(wording, first, end)
    return [e for e in found if e[0] < quoted and not any(a <= e[0] < b for a, b in harmless)]


def clause_around(wording: Wording, span: Span, first: int, end: int) -> Span:
    """The span between the joiners before and after `span`."""
    joiners = [*wording.matches(wording.phrasing.joiner, first, end)]
    start = max((stop for _, stop in joiners if stop <= span[0]), default=first)
    return start, min((at for at, _ in joiners if at >= span[1]), default=end)


def report_in(wording: Wording, first: int, end: int) -> Report | None:
    """The clause's report, if it only tells or wonders, and asks for no action."""
    start = wording.end_of(wording.phrasing.lead_in, first, end)
    for form, pattern in wording.phrasing.reports.items():
        if (match := wording.match(pattern, start, end)) is None:
            continue
        is_told = form in _ASKING_BY_FORM or not wording.has(wording.phrasing.asking, start, end)
        verbs = _verbs_of(form, match, wording, (start, end)) if is_told else None
        if verbs and not _has_an_order(wording, wording.span_of(match)[1], end):
            return Report(form, verbs)
    return None


def _verbs_of(form: str, match: re.Match[str], wording: Wording, clause: Span) -> set[str]:
    """The plain forms of a report's verb. There are none where the pattern matched by chance."""
    language, phrasing, groups = wording.language, wording.phrasing, match.groupdict()
    verb, stems = groups["verb"], phrasing.stems(groups["verb"])
    if form in QUESTIONS:
        later = wording.terms[wording.span_of(match)[1] : clause[1]]
        return {verb} | ({*later}.union(*map(phrasing.stems, later)) & language.verbs)
    if "subject" in groups:
        return (
            set() if groups["subject"] in language.verbs or wording.is_question(*clause) else {verb}
        )
    if "name" in groups:
        is_a_name = groups["name"] not in language.common | language.verbs
        if not is_a_name or (groups.get("object") and not _tells_of_an_amount(match, wording)):
            return set()
        return ({verb} if groups["plan"] else stems) & language.verbs
    # In "kids bedroom light off", "kids" is not a subject.
    is_a_verb = verb in phrasing.irregular or verb.endswith(phrasing.past_endings)
    is_a_verb = is_a_verb or not language.verbs.isdisjoint({verb, *stems})
    if form == OTHERS and not is_a_verb and wording.terms[clause[0]] not in phrasing.subjects:
        return set()
    return stems if form == PAST else {verb, *stems}


def _tells_of_an_amount(match: re.Match[str], wording: Wording) -> bool:
    """Whether a short clause is like "Ines paid me $40", and unlike "alarm set 7 am"."""
    language, verb = wording.language, wording.span_of(match, "verb")[0]
    is_past = wording.is_past(verb) and match["verb"] not in language.verbs
    has_a_sum = any(category(each) == "Sc" for each in match["object"])
    return bool(is_past or match["plan"]) and (has_a_sum or language.has_numeral(match["object"]))


def _has_an_order(wording: Wording, first: int, end: int) -> bool:
    """Whether a later clause is an order or a question: "he left it on, turn it off"."""
    phrasing, verbs = wording.phrasing, wording.language.verbs
    for start, stop in wording.matches(phrasing.joiner, first, end):
        if stop < end and wording.is_question(stop, end):
            return True
        if stop < end and wording.terms[stop] in verbs:
            # In "he came in and put the heater on", "put" is past tense and no order.
            is_told = wording.is_past(stop) and wording.has(phrasing.conjunction, start, stop)
            if not is_told:
                return True
    for verb in range(first + 1, end - 1):
        follows_a_clause = (
            wording.terms[verb - 1] not in wording.language.common | phrasing.subjects | verbs
        )
        is_plain = wording.terms[verb] in verbs and not wording.is_past(verb)
        if (
            follows_a_clause
            and is_plain
            and wording.terms[verb + 1] in phrasing.after_a_verb
            and not wording.is_question(0)
        ):
            return True
    opened = (stop for _, stop in wording.matches(phrasing.opener, first, end) if stop < end)
    return any(wording.terms[stop] in verbs for stop in opened)


def steps_among(amounts: Sequence[Span], wording: Wording) -> list[Span]:
    """The amounts that are relative changes ("up two"), and not targets ("up to twenty")."""
    if not amounts or not wording.has(wording.phrasing.shifting, 0, quoted_from(wording)):
        return []
    targets = [*wording.matches(wording.phrasing.target)]
    return [span for span in amounts if not any(a <= span[0] <= b for a, b in targets)]
