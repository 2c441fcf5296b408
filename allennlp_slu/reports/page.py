"""The report as one HTML file that loads nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import NamedTuple

import jinja2

from allennlp_slu.corpus.utterance import Slot
from allennlp_slu.pipeline.evaluation import (
    CALIBRATION_BINS,
    Answer,
    FrameCounts,
    gold_slots,
    has_gold_intents,
    span_of,
)
from allennlp_slu.pipeline.frame import FilledSlot, at_threshold
from allennlp_slu.reports import analysis

MARK = b'<meta name="generator" content="allennlp-slu">'
MOST_ERRORS = 5000
_WORST_PAIRS = 20


class Stretch(NamedTuple):
    """Part of a text. A slot is `agreed` if gold and prediction both have it."""

    text: str
    slot: str | None = None
    agreed: bool = True


class Mistake(NamedTuple):
    answer: Answer
    wrong_intents: bool
    wrong_slots: bool
    gold_text: list[Stretch]
    predicted_text: list[Stretch]


def _stretches(
    text: str, slots: Sequence[Slot | FilledSlot], others: Iterable[Slot | FilledSlot]
) -> Iterator[Stretch]:
    position, spans = 0, set(map(span_of, others))
    for slot in slots:
        yield Stretch(text[position : slot.start])
        title = analysis.slot_title(slot.name, slot.role)
        yield Stretch(text[slot.start : slot.end], title, span_of(slot) in spans)
        position = slot.end
    yield Stretch(text[position:])


def _mistakes(answers: Iterable[Answer]) -> list[Mistake]:
    """Confident wrong intents first, since those often are wrong labels."""
    mistakes = []
    for answer in answers:
        gold, frame = answer
        slots = frame.slots if gold.slots is None else gold_slots(gold)
        wrong_intents = gold.intents is not None and not has_gold_intents(gold, frame)
        wrong_slots = set(map(span_of, slots)) != set(map(span_of, frame.slots))
        if wrong_intents or wrong_slots:
            texts = (
                list(_stretches(gold.text, [] if gold.slots is None else slots, frame.slots)),
                list(_stretches(gold.text, frame.slots, slots)),
            )
            mistakes.append(Mistake(answer, wrong_intents, wrong_slots, *texts))

    def confidence(mistake: Mistake) -> float:
        intents = mistake.answer.frame.intents
        return intents[0].confidence if intents else 0

    return sorted(mistakes, key=lambda each: (not each.wrong_intents, -confidence(each)))


def render(
    unabstained: Sequence[Answer],
    threshold: float,
    model: str,
    data: str,
    caveat: str | None = None,
) -> str:
    """`unabstained` are the answers at a threshold of 0. The `caveat` stands above the scores."""
    answers = [Answer(gold, at_threshold(frame, threshold)) for gold, frame in unabstained]
    counts = FrameCounts.of(answers)
    pairs = analysis.confusions(answers)
    labels = sorted({name for pair in pairs for name in pair}, key=lambda n: (n is None, n or ""))
    totals: Counter[str | None] = Counter()
    for (gold, _), count in pairs.items():
        totals[gold] += count
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["percent"] = lambda share: "–" if share is None else f"{100 * share:.1f}"
    template = resources.files(__package__).joinpath("report.html.j2").read_text("utf-8")
    steps = [step / 100 for step in range(101)]
    return environment.from_string(template).render(
        model=model,
        data=data,
        caveat=caveat,
        rows=len(answers),
        threshold=threshold,
        scores=counts.scores(),
        intents=analysis.intent_rows(counts),
        slots=analysis.slot_rows(answers),
        pairs=pairs,
        totals=totals,
        position={name: index for index, name in enumerate(labels)},
        worst=[each for each in pairs.most_common() if each[0][0] != each[0][1]][:_WORST_PAIRS],
        bins=analysis.reliability(answers),
        num_bins=CALIBRATION_BINS,
        curve=list(analysis.trade_off(unabstained, steps)),
        stops=list(analysis.trade_off(unabstained, sorted({*steps[:-1:10], threshold}))),
        mistakes=_mistakes(answers),
        most_errors=MOST_ERRORS,
    )
