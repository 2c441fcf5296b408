"""The likeliest valid BIO sequence, and how sure each of its spans is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

Scores = NDArray[numpy.floating]

# A tag this far below a word's best is as good as impossible. The floor keeps sums above zero.
_FLOOR = -200.0


class Transitions(NamedTuple):
    """A CRF's learned scores. `between[i, j]` is for tag `j` after tag `i`."""

    between: Scores
    start: Scores
    end: Scores


class TagChain:
    """A distribution over valid BIO sequences: an `I-` follows only its own `B-` or `I-`.

    A sequence's score is the sum of its words' logits and, for a CRF, of its transitions.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self._inside = numpy.array([label[0] == "I" for label in labels])
        kinds = numpy.unique([label[2:] for label in labels], return_inverse=True)[1]
        # Shape: (num_tags, num_tags). True where the column's tag goes on with the row's span.
        self._continues = (kinds[:, None] == kinds) & self._inside
        self._allowed = self._continues | ~self._inside

    def decode(
        self, logits: Scores, transitions: Transitions | None = None
    ) -> tuple[list[str], list[float]]:
        """The best tags for `(num_words, num_tags)` logits, and each span's probability.

        That is the probability of exactly this span: its kind, its start and its end.
        """
        scores = logits.astype(numpy.float64)
        if transitions is not None:
            scores[0] += transitions.start
            scores[-1] += transitions.end
        scores[0, self._inside] = -numpy.inf
        path = scores.argmax(axis=1).tolist()
        if transitions is not None or not self._allowed[path[:-1], path[1:]].all():
            between = 0.0 if transitions is None else transitions.between
            path = _viterbi(scores, numpy.where(self._allowed, between, -numpy.inf))
        steps = self._allowed * (1.0 if transitions is None else numpy.exp(transitions.between))
        weights = numpy.exp(numpy.maximum(scores - scores.max(axis=1, keepdims=True), _FLOOR))
        weights[0, self._inside] = 0
        confidences = self._span_probabilities(path, weights, steps.astype(numpy.float64))
        return [self.labels[tag] for tag in path], confidences

    def _span_probabilities(self, path: list[int], weights: Scores, steps: Scores) -> list[float]:
        # The forward-backward algorithm. `weights` is rescaled so that each forward row sums to 1.
        forward, backward = numpy.empty_like(weights), numpy.ones_like(weights)
        for word in range(len(path)):
            reaching = forward[word - 1] @ steps if word else 1.0
            weights[word] /= (reaching * weights[word]).sum()
            forward[word] = reaching * weights[word]
        for word in range(len(path) - 2, -1, -1):
            backward[word] = steps @ (weights[word + 1] * backward[word + 1])

        probabilities = []
        for word, tag in enumerate(path):
            if self.labels[tag][0] == "B":
                probabilities.append(forward[word, tag])
            elif self._inside[tag]:
                probabilities[-1] *= steps[path[word - 1], tag] * weights[word, tag]
            else:
                continue
            if word + 1 < len(path) and not self._inside[path[word + 1]]:
                leaving = steps[tag] * ~self._continues[tag]
                probabilities[-1] *= leaving @ (weights[word + 1] * backward[word + 1])
        return [min(float(probability), 1.0) for probability in probabilities]


def _viterbi(scores: Scores, between: Scores) -> list[int]:
    into = numpy.ascontiguousarray(between.T)
    best = [scores[0]]
    for word_scores in scores[1:]:
        best.append((into + best[-1]).max(axis=1) + word_scores)
    path = [int(best[-1].argmax())]
    for earlier in reversed(best[:-1]):
        path.append(int((into[path[-1]] + earlier).argmax()))
    return path[::-1]
