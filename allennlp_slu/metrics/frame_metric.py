import logging
from collections.abc import Collection, Iterable
from typing import Any

import torch.distributed
from allennlp.common.util import is_distributed, is_global_primary
from allennlp.training.metrics import Metric

from allennlp_slu.corpus.tags import ROLE_MARK
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.frames.counts import FrameCounts, as_gold
from allennlp_slu.frames.frame import Frame

logger = logging.getLogger(__name__)


class FrameMetric(Metric):
    """Scores final answers against gold utterances, for the tasks that have labels.

    Under `distributed`, the ranks pool their counts when the metric is reset, which they all do
    together at the end of an epoch. Until then each reports its own.
    """

    def __init__(self, intent_labels: Collection[str], tags: Collection[str]) -> None:
        self._intent_labels = set(intent_labels)
        self._tags = set(tags)
        self._last_report = ""
        self._counts = FrameCounts()

    def __call__(self, frames: Iterable[Frame], utterances: Iterable[Utterance]) -> None:
        for frame, utterance in zip(frames, utterances, strict=True):
            self._counts.add(as_gold(utterance, self._intent_labels, bool(self._tags)), frame)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        counts = self._counts
        if reset:
            self.reset()
        if reset and is_distributed():
            gathered: list[Any] = [None] * torch.distributed.get_world_size()
            torch.distributed.all_gather_object(gathered, counts)
            counts = FrameCounts()
            for share in gathered:
                counts.merge(share)
        if reset and is_global_primary():
            self._report_unseen(counts)
        return counts.scores()

    def _report_unseen(self, counts: FrameCounts) -> None:
        unseen = [
            f"{kind} {label.replace(ROLE_MARK, ' in the role ')} ({gold[label]} times)"
            for kind, gold, known in (
                ("intent", counts.gold, self._intent_labels),
                ("tag", counts.gold_tags, self._tags),
            )
            for label in sorted(gold.keys() - known)
        ]
        report = "\n  ".join(unseen).replace("(1 times)", "(once)")
        if report not in ("", self._last_report):  # Every epoch's validation finds the same ones.
            logger.warning(
                "Training never saw these gold labels, so they are errors:\n  %s", report
            )
            self._last_report = report

    def reset(self) -> None:
        self._counts = FrameCounts()
