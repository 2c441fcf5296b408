import math
import random

import numpy
import pytest
from sklearn.metrics import precision_recall_fscore_support

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frames.counts import FrameCounts
from allennlp_slu.frames.decoding import rank_intents
from allennlp_slu.frames.frame import Frame, Intent


def count(rows):
    counts = FrameCounts()
    for gold, predicted, confidence in rows:
        ranking = [] if predicted is None else [Intent(predicted, confidence)]
        counts.add(Utterance("", gold), Frame("", [], [], ranking, ranking, []))
    return counts


def test_hand_worked_scores():
    rows = [
        (("a",), "a", 0.9),
        (("a",), "b", 0.92),
        (("unseen",), "b", 0.5),
        ((), None, None),
        ((), "a", 0.7),
        (None, "a", 0.1),
    ]
    assert count(rows).scores() == pytest.approx(
        {
            "overall_accuracy": 2 / 5,
            "intent_accuracy": 2 / 5,
            "intent_macro_f1": 0.5 / 3,
            "intent_macro_precision": 0.5 / 3,
            "intent_macro_recall": 0.5 / 3,
            "in_scope_accuracy": 1 / 3,
            "out_of_scope_recall": 1 / 2,
            # One bin holds 0.9 and 0.92 and is half right. Another holds 0.5 and is wrong.
            "intent_calibration_error": 2 / 3 * 0.41 + 1 / 3 * 0.5,
        }
    )


def test_what_does_not_apply_is_left_out():
    assert count([(None, "a", 1.0)]).scores() == {}
    assert "out_of_scope_recall" not in count([(("a",), "a", 1.0)]).scores()


@pytest.mark.parametrize("seed", range(5))
def test_merged_counts_match_scikit_learn(seed):
    rng = random.Random(seed)
    gold, predicted = rng.choices("abcde", k=40), rng.choices("abcfg", k=40)
    rows = [((g,), p, rng.random()) for g, p in zip(gold, predicted, strict=True)]
    counts = count(rows[:15])
    counts.merge(count(rows[15:]))
    scores = counts.scores()
    expected = precision_recall_fscore_support(gold, predicted, average="macro", zero_division=0)
    found = [scores[f"intent_macro_{name}"] for name in ("precision", "recall", "f1")]
    assert found == pytest.approx(expected[:3])
    assert scores == pytest.approx(count(rows).scores())


def test_the_ranking_is_the_ten_likeliest():
    weights = numpy.arange(1, 13)
    ranking = rank_intents(numpy.log(weights) + 1000, "abcdefghijkl")
    assert "".join(intent.name for intent in ranking) == "lkjihgfedc"
    assert math.isclose(ranking[0].confidence, 12 / 78)
