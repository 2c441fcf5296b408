"""Fits a calibration to pairs of an utterance and its scores."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import resources

import numpy
import scipy.optimize

from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.pipeline.answering import Answerer
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.scope import fit_midpoint, fit_scope
from allennlp_slu.pipeline.evaluation import has_gold_intents
from allennlp_slu.pipeline.intents import intent_probabilities
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.tag_chain import Floats, TagChain, Transitions
from allennlp_slu.syntax.words import folded

# How many training rows are run through the network again.
_MOST_ROWS = 6000
Scored = list[tuple[Utterance, Scores]]


def scored(answerer: Answerer, rows: Iterable[Utterance]) -> Scored:
    """The rows that have words, with the labels that the model is scored on."""
    gold = [answerer.pipeline.labels.gold(answerer.prepare(row)) for row in rows]
    return [(each, scores) for _, each, scores in answerer.scored(gold) if each.words]


def reference_rows(answerer: Answerer, training: Sequence[Utterance]) -> tuple[Scored, Scored]:
    """A sample of the training rows, in and out of scope, and the built-in unrelated ones."""
    outside = [each for each in training if each.intents == ()]
    outside = outside[:: len(outside) // _MOST_ROWS + 1]
    unrelated = []
    text = resources.files(__package__).joinpath("unrelated.txt").read_text("utf-8")
    for line in text.splitlines():
        with contextlib.suppress(Refusal):  # A model may have low limits, or no parser.
            unrelated += [] if line.startswith("#") else [answerer.prepare(Utterance(line))]
    return scored(answerer, [*_sample(training), *outside]), scored(answerer, unrelated)


def _sample(training: Sequence[Utterance]) -> Iterator[Utterance]:
    """Distinct in-scope texts, spread evenly through each set of intents."""
    groups: dict[frozenset[str], dict[str, Utterance]] = defaultdict(dict)
    for utterance in training:
        if utterance.intents != ():
            groups[frozenset(utterance.intents or ())].setdefault(folded(utterance.text), utterance)
    for group in groups.values():
        rows = list(group.values())
        count = min(len(rows), max(_MOST_ROWS // len(groups), 2))
        yield from (rows[index * len(rows) // count] for index in range(count))


def fit_calibration(
    labels: Labels, validation: Scored, training: Scored, unrelated: Scored, outside_share: float
) -> Calibration:
    """Training's out-of-scope rows count beside validation's, as they taught no intent.

    `outside_share` is that of out-of-scope utterances in real traffic.
    """
    tempered = Calibration(*_temperatures(labels, validation))
    if not (known := [row for row in training if row[0].intents != ()]):
        return tempered
    scope = fit_scope(
        numpy.array([scores.summary for _, scores in known]),
        [labels.indices_of(gold.intents or ()) for gold, _ in known],
        len(labels.intents),
        (word for gold, _ in known for word in gold.word_texts),
    )
    pipeline = Pipeline(labels=labels, calibration=tempered)

    def measured(rows: Scored) -> tuple[Floats, Floats]:
        """Each row's strangeness, and that of the rows whose intents the model gets right."""
        every, right = [], []
        for gold, scores in rows:
            assert scores.summary is not None
            frame = pipeline.decode(gold, scores._replace(slots=None))
            chosen = labels.indices_of(intent.name for intent in frame.intents)
            every.append(scope.strangeness(scores.summary, chosen, frame.words))
            right.append(gold.intents is None or has_gold_intents(gold, frame))
        return numpy.array(every), numpy.array(every)[right]

    midpoint = fit_midpoint(
        *measured([row for row in validation if row[0].intents != ()] or known),
        unrelated=measured(unrelated)[0],
        outside=measured([row for row in validation + training if row[0].intents == ()])[0],
        outside_share=outside_share,
    )
    return replace(tempered, scope=replace(scope, midpoint=midpoint), threshold=0.5)


def _temperatures(labels: Labels, validation: Scored) -> tuple[float, float]:
    """Rows with a label that training never saw are left out: no temperature makes them likely."""
    intents = [
        (scores.intents, gold.intents)
        for gold, scores in validation
        if gold.intents and (labels.multi or len(gold.intents) == 1)
    ]
    tags = [(s.slots, tags_from_slots(gold)) for gold, s in validation if gold.slots is not None]
    return (
        intent_temperature(_indexed(intents, labels.intents), labels.multi),
        slot_temperature(_indexed(tags, labels.tags), labels.chain, validation[0][1].transitions)
        if tags
        else 1.0,
    )


def _indexed(
    rows: Iterable[tuple[Floats | None, Sequence[str]]], labels: Sequence[str]
) -> list[tuple[Floats, list[int]]]:
    index = {label: number for number, label in enumerate(labels)}
    return [
        (logits, [index[label] for label in gold])
        for logits, gold in rows
        if logits is not None and index.keys() >= set(gold)
    ]


# The standard deviation of a normal prior on the temperature's logarithm. A few rows, all right,
# would otherwise drive the temperature to 0.
_PRIOR_WIDTH = 0.2


def _fit_temperature(log_likelihood: Callable[[float], float]) -> float:
    def cost(logarithm: float) -> float:
        return (logarithm / _PRIOR_WIDTH) ** 2 / 2 - log_likelihood(math.exp(logarithm))

    best = scipy.optimize.minimize_scalar(cost, bounds=(-2, 3), options={"xatol": 0.01})
    return math.exp(best.x)


def intent_temperature(rows: Sequence[tuple[Floats, Sequence[int]]], multi: bool) -> float:
    """Each row is `(num_voters, num_intents)` logits and the gold intents' indices."""

    def log_likelihood(temperature: float) -> float:
        total = 0.0
        for logits, gold in rows:
            chances = intent_probabilities(logits / temperature, multi)
            right = chances[list(gold)]
            if multi:
                right = numpy.concatenate([right, 1 - numpy.delete(chances, list(gold))])
            total += numpy.log(right.clip(min=1e-12)).sum()
        return total

    return _fit_temperature(log_likelihood) if rows else 1.0


def slot_temperature(
    rows: Sequence[tuple[Floats, Sequence[int]]], chain: TagChain, transitions: Transitions | None
) -> float:
    """Each row is `(num_words, num_tags)` logits and the gold tags' indices."""

    def log_likelihood(temperature: float) -> float:
        return sum(chain.log_probability(*row, transitions, temperature) for row in rows)

    return _fit_temperature(log_likelihood) if rows else 1.0
