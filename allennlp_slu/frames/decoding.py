"""From a model's scores for one utterance to its `Frame`."""

from collections.abc import Sequence

import numpy
from numpy.typing import NDArray

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frames.frame import Frame, Intent

RANKING_LENGTH = 10


def rank_intents(logits: NDArray[numpy.floating], labels: Sequence[str]) -> list[Intent]:
    """The likeliest intents with their softmax probabilities, best first."""
    weights = numpy.exp(logits.astype(numpy.float64) - logits.max())
    probabilities = weights / weights.sum()
    best = numpy.argsort(-probabilities, kind="stable")[:RANKING_LENGTH]
    return [Intent(labels[index], float(probabilities[index])) for index in best]


def decode_frame(
    utterance: Utterance, intent_logits: NDArray[numpy.floating], intent_labels: Sequence[str]
) -> Frame:
    """`intent_logits` has shape `(num_intents,)`. Blank text has no intent, whatever they are."""
    words = utterance.word_texts
    ranking = rank_intents(intent_logits, intent_labels) if words else []
    return Frame(
        text=utterance.text,
        words=words,
        tags=["O"] * len(words),
        intents=ranking[:1],
        ranking=ranking,
        slots=[],
        id=utterance.id,
    )
