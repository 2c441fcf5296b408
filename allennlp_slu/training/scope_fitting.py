"""Fits the scope score to training data, and its threshold to validation data."""

from collections.abc import Iterable, Sequence

import numpy
import scipy.special

from allennlp_slu.frames.scope import Scope, trigrams, unit
from allennlp_slu.frames.tag_chain import Scores

# With no out-of-scope examples, the share of in-scope validation rows to abstain on.
_ABSTAINED_SHARE = 0.02
# This many out-of-scope examples count as much as that rule does.
_EXAMPLES_TO_TRUST = 10
_SMOOTHING = 0.02


def fit_scope(
    summaries: Scores, intents: Sequence[Sequence[int]], num_intents: int, words: Iterable[str]
) -> Scope:
    """Takes each training row's summary vector and its intents' indices.

    A row with several intents is expected at the mean of their centres, so a combination that
    training never had is not strange for that alone.
    """
    vectors = unit(summaries.astype(numpy.float64))
    mean = vectors.mean(axis=0)
    shares = numpy.zeros((len(vectors), num_intents + 1))
    for row, indices in zip(shares, intents, strict=True):
        row[list(indices) or [-1]] = 1 / max(len(indices), 1)
    # An intent that no row has gets the overall mean.
    centres = mean + numpy.linalg.lstsq(shares, vectors - mean)[0]
    deviations = vectors - shares @ centres
    variances, directions = numpy.linalg.eigh(deviations.T @ deviations / len(vectors))
    # Little data leaves most directions with no variance, so each gets the mean one on top.
    whitening = directions / numpy.sqrt(variances + variances.mean() + 1e-9)
    known = frozenset(trigrams(words))
    return Scope(centres.astype(numpy.float32), whitening.astype(numpy.float32), known)


def fit_midpoint(
    inside: Scores, right: Scores, unrelated: Scores, outside: Scores, outside_share: float
) -> float:
    """The strangeness above which to abstain.

    The arrays hold that of in-scope rows, of those among them that the model gets right, of
    generic unrelated utterances, and of the data's own out-of-scope rows, which may be none.
    """
    midpoint = numpy.quantile(inside, 1 - _ABSTAINED_SHARE, method="higher")
    if len(right) and len(unrelated):
        # A few odd rows can make that so lax that anything passes. It then tightens until nine
        # in ten unrelated utterances are turned away, but gives up few right answers for that.
        affordable = numpy.quantile(right, 1 - min(_ABSTAINED_SHARE + 2 / len(right), 0.1))
        midpoint = min(midpoint, max(numpy.quantile(unrelated, 0.1), affordable))
    if len(outside):
        candidates = numpy.linspace(inside.min() - 0.1, max(inside.max(), outside.max()), 400)

        def answered(rows: Scores) -> Scores:
            return scipy.special.expit((candidates[:, None] - rows) / _SMOOTHING).sum(axis=1)

        accuracy = (1 - outside_share) * answered(right) / len(inside)
        accuracy -= outside_share * answered(outside) / len(outside)
        trust = len(outside) / (len(outside) + _EXAMPLES_TO_TRUST)
        midpoint += trust * (candidates[accuracy.argmax()] - midpoint)
    return float(midpoint) + 1e-4  # A row that is the quantile itself is answered.
