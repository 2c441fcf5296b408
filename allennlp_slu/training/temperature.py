"""Temperature scaling: one number that makes a task's confidences fit validation data."""

import math
from collections.abc import Callable, Sequence

import numpy
import scipy.optimize

from allennlp_slu.frames.intents import intent_probabilities
from allennlp_slu.frames.tag_chain import Scores, TagChain, Transitions

# The standard deviation of a normal prior on the temperature's logarithm. A few rows, all right,
# would otherwise drive the temperature to 0.
_PRIOR_WIDTH = 0.2


def _fit(log_likelihood: Callable[[float], float]) -> float:
    def cost(logarithm: float) -> float:
        return (logarithm / _PRIOR_WIDTH) ** 2 / 2 - log_likelihood(math.exp(logarithm))

    best = scipy.optimize.minimize_scalar(cost, bounds=(-2, 3), options={"xatol": 0.01})
    return math.exp(best.x)


def intent_temperature(rows: Sequence[tuple[Scores, Sequence[int]]], multi: bool) -> float:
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

    return _fit(log_likelihood) if rows else 1.0


def slot_temperature(
    rows: Sequence[tuple[Scores, Sequence[int]]], chain: TagChain, transitions: Transitions | None
) -> float:
    """Each row is `(num_words, num_tags)` logits and the gold tags' indices."""

    def log_likelihood(temperature: float) -> float:
        return sum(chain.log_probability(*row, transitions, temperature) for row in rows)

    return _fit(log_likelihood) if rows else 1.0
