"""Counts right answers. Labels are compared as strings, so an unseen one is simply wrong."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from statistics import fmean

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frames.frame import Frame

_CALIBRATION_BINS = 15


@dataclass
class FrameCounts:
    """Tallies that add up across batches and processes."""

    # By whether the row is in scope.
    rows: Counter[bool] = field(default_factory=Counter)
    right_rows: Counter[bool] = field(default_factory=Counter)
    # By label.
    gold: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)
    # By confidence bin: the rows, and the sum over them of confidence minus correctness.
    binned: Counter[int] = field(default_factory=Counter)
    overconfidence: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, utterance: Utterance, frame: Frame) -> None:
        if utterance.intents is None:
            return
        gold, predicted = set(utterance.intents), {intent.name for intent in frame.intents}
        self.rows[bool(gold)] += 1
        self.right_rows[bool(gold)] += gold == predicted
        self.gold.update(gold)
        self.predicted.update(predicted)
        self.matched.update(gold & predicted)
        if gold and frame.ranking:
            top = frame.ranking[0]
            index = min(int(top.confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
            self.binned[index] += 1
            self.overconfidence[index] += top.confidence - (top.name in gold)

    def merge(self, other: "FrameCounts") -> None:
        for tally in fields(self):
            for key, amount in getattr(other, tally.name).items():
                getattr(self, tally.name)[key] += amount

    def scores(self) -> dict[str, float]:
        """Fractions in [0, 1]. A metric that does not apply is left out."""
        if not self.rows:
            return {}
        accuracy = self.right_rows.total() / self.rows.total()
        scores = {"overall_accuracy": accuracy, "intent_accuracy": accuracy}
        if labels := sorted(self.gold.keys() | self.predicted.keys()):
            tallies = [(self.matched[x], self.predicted[x], self.gold[x]) for x in labels]
            scores["intent_macro_f1"] = fmean(2 * m / (p + g) for m, p, g in tallies)
            scores["intent_macro_precision"] = fmean(m / (p or 1) for m, p, _ in tallies)
            scores["intent_macro_recall"] = fmean(m / (g or 1) for m, _, g in tallies)
        for name, in_scope in (("in_scope_accuracy", True), ("out_of_scope_recall", False)):
            if self.rows[in_scope]:
                scores[name] = self.right_rows[in_scope] / self.rows[in_scope]
        if self.binned:
            gaps = sum(abs(gap) for gap in self.overconfidence.values())
            scores["intent_calibration_error"] = gaps / self.binned.total()
        return scores
