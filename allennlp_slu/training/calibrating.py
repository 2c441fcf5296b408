"""Fits a trained model's calibration to its validation data."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import resources

import numpy
from more_itertools import chunked

from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.utterance import Utterance, folded
from allennlp_slu.data import SluReader
from allennlp_slu.errors import Refusal
from allennlp_slu.frames.calibration import Calibration
from allennlp_slu.frames.counts import as_gold, has_gold_intents
from allennlp_slu.frames.scores import RowScores
from allennlp_slu.frames.tag_chain import Scores, TagChain
from allennlp_slu.models import JointSlu
from allennlp_slu.training.scope_fitting import fit_midpoint, fit_scope
from allennlp_slu.training.temperature import intent_temperature, slot_temperature

_BATCH_SIZE = 64
# How many training rows are run through the model again.
_MOST_ROWS = 6000
Scored = list[tuple[Utterance, RowScores]]


def scored(model: JointSlu, reader: SluReader, utterances: Iterable[Utterance]) -> Scored:
    """The utterances that have words, as the model is scored on them, with its scores."""
    intents = set(model.intents.labels if model.intents else ())
    rows: Scored = []
    for batch in chunked(utterances, _BATCH_SIZE):
        instances = reader.make_instances([reader.prepare(each) for each in batch])
        for instance in instances:
            reader.apply_token_indexers(instance)
        for instance, scores in zip(instances, model.scores_of(instances), strict=True):
            gold = as_gold(instance["metadata"]["utterance"], intents, model.slots is not None)
            rows += [(gold, scores)] if gold.words else []
    return rows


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


def _unrelated(reader: SluReader) -> Iterator[Utterance]:
    for line in resources.files(__package__).joinpath("unrelated.txt").read_text().splitlines():
        with contextlib.suppress(Refusal):  # A reader may have low limits, or no parser.
            if not line.startswith("#"):
                yield reader.prepare(Utterance(line))


def fit_calibration(
    model: JointSlu,
    reader: SluReader,
    training: Sequence[Utterance],
    validation: Scored,
    share: float,
) -> Calibration:
    """Training's out-of-scope rows count beside validation's, as they taught no intent.

    `share` is that of out-of-scope utterances in real traffic.
    """
    decoder = model.frame_decoder
    decoder.calibration = Calibration(*_temperatures(model, validation))
    if not (known := scored(model, reader, _sample(training))):
        return decoder.calibration
    scope = fit_scope(
        numpy.array([scores.summary for _, scores in known]),
        [decoder.indices_of(gold.intents or ()) for gold, _ in known],
        len(model.intents.labels if model.intents else ()),
        (word for gold, _ in known for word in gold.word_texts),
    )

    def measured(rows: Scored) -> tuple[Scores, Scores]:
        """Each row's strangeness, and that of the rows whose intents the model gets right."""
        every, right = [], []
        for gold, scores in rows:
            assert scores.summary is not None
            frame = decoder.decode(gold, scores._replace(slots=None))
            chosen = decoder.indices_of(intent.name for intent in frame.intents)
            every.append(scope.strangeness(scores.summary, chosen, frame.words))
            right.append(gold.intents is None or has_gold_intents(gold, frame))
        return numpy.array(every), numpy.array(every)[right]

    outside = [each for each in training if each.intents == ()]
    outside = outside[:: len(outside) // _MOST_ROWS + 1]
    marked = [row for row in validation if row[0].intents == ()]
    midpoint = fit_midpoint(
        *measured([row for row in validation if row[0].intents != ()] or known),
        unrelated=measured(scored(model, reader, _unrelated(reader)))[0],
        outside=measured(marked + scored(model, reader, outside))[0],
        outside_share=share,
    )
    return replace(decoder.calibration, scope=replace(scope, midpoint=midpoint), threshold=0.5)


def _temperatures(model: JointSlu, validation: Scored) -> tuple[float, float]:
    """Rows with a label that training never saw are left out: no temperature makes them likely."""
    intents = slots = 1.0
    if (task := model.intents) is not None:
        rows = [
            (scores.intents, gold.intents)
            for gold, scores in validation
            if gold.intents and (task.multi or len(gold.intents) == 1)
        ]
        intents = intent_temperature(_indexed(rows, task.labels), task.multi)
    if model.slots is not None:
        tagged = [
            (s.slots, tags_from_slots(gold)) for gold, s in validation if gold.slots is not None
        ]
        chain = TagChain(model.slots.labels)
        slots = slot_temperature(_indexed(tagged, chain.labels), chain, model.slots.transitions())
    return intents, slots


def _indexed(
    rows: Iterable[tuple[Scores | None, Sequence[str]]], labels: Sequence[str]
) -> list[tuple[Scores, list[int]]]:
    index = {label: number for number, label in enumerate(labels)}
    return [
        (logits, [index[label] for label in gold])
        for logits, gold in rows
        if logits is not None and index.keys() >= set(gold)
    ]
