from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from more_itertools import chunked

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.data import SluReader
from allennlp_slu.models import JointSlu
from allennlp_slu.pipeline.answering import Answerer
from allennlp_slu.pipeline.network import Scores

_BATCH_SIZE = 64


@dataclass(frozen=True)
class TorchNetwork:
    """A model, with the reader that makes its tensors."""

    model: JointSlu
    reader: SluReader

    def check(self, utterance: Utterance) -> None:
        self.reader.check(utterance)

    def batches(self, utterances: Sequence[Utterance]) -> list[list[int]]:
        order = sorted(range(len(utterances)), key=lambda i: len(utterances[i].words or ()))
        return list(chunked(order, _BATCH_SIZE))

    def score(self, batches: Iterable[list[Utterance]]) -> Iterator[list[Scores]]:
        for batch in batches:
            instances = self.reader.make_instances(batch)
            for instance in instances:
                self.reader.apply_token_indexers(instance)
            yield self.model.scores_of(instances)


def answerer_of(model: JointSlu, reader: SluReader) -> Answerer:
    """The reader's config says how to prepare, and the model's gives labels and threshold."""
    labels, calibration = model.pipeline.labels, model.pipeline.calibration
    pipeline = replace(reader.pipeline, labels=labels, calibration=calibration)
    return Answerer(pipeline, TorchNetwork(model.eval(), reader))
