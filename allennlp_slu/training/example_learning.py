"""Gives a model its examples: as all that it knows, or for its scope alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.data import SluReader
from allennlp_slu.models import SluExamples, SluModel
from allennlp_slu.pipeline.calibration.fitting import Scored, admitted
from allennlp_slu.pipeline.examples.fitting import added_rows, fit_examples
from allennlp_slu.pipeline.examples.limits import distinct
from allennlp_slu.predictors.torch_network import TorchNetwork, answerer_of
from allennlp_slu.training.embedding import embedded

# With this many in scope, the user's validation rows are all that calibration reads. They may be
# real traffic, which left-out rows are not.
_ENOUGH_VALIDATION = 50


def learnable(model: SluModel, reader: SluReader, rows: Iterable[Utterance]) -> list[Utterance]:
    """The distinct rows that have words, with the labels that the model has."""
    labels = model.pipeline.labels
    known = {*labels.intents}, {*labels.tags}
    return distinct(
        replace(
            row,
            intents=row.intents if known[0] >= {*(row.intents or ())} else None,
            slots=row.slots if known[1] >= {*tags_from_slots(row)} else None,
        )
        for row in (labels.gold(reader.prepare(each)) for each in rows)
        if row.words
    )


def learn_examples(model: SluModel, reader: SluReader, rows: Sequence[Utterance]) -> Scored:
    """Takes `learnable` rows, and returns their left-out scores."""
    labels, scope_only = model.pipeline.labels, not isinstance(model, SluExamples)
    added = admitted(answerer_of(model, reader), added_rows(labels.intents, rows))
    every = embedded(TorchNetwork(model, reader), [*rows, *added])
    examples, left_out = fit_examples(
        labels, every[: len(rows)], every[len(rows) :], reader.pipeline.slot_usage, scope_only
    )
    model.pipeline = replace(model.pipeline, examples=examples)
    return left_out


def for_calibration(left_out: Scored, validation: Scored) -> Scored:
    """The training data's out-of-scope rows always count, since they are few."""
    if sum(row.intents != () for row, _ in validation) >= _ENOUGH_VALIDATION:
        left_out = [each for each in left_out if each[0].intents == ()]
    return [*validation, *left_out]
