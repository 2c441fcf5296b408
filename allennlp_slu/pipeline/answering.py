"""The one loop that runs a pipeline around a network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from more_itertools import chunked

from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal, reported_at
from allennlp_slu.pipeline.evaluation import Answer
from allennlp_slu.pipeline.frame import Frame
from allennlp_slu.pipeline.network import Network, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.requests import Request, read_request
from allennlp_slu.pipeline.situation import situated
from allennlp_slu.syntax.forking import forks_postponed

# Among more utterances, more have the same length and so run together.
_ROWS_AT_ONCE = 512
_PARSED_TOGETHER = 64


@dataclass(frozen=True)
class Answerer:
    pipeline: Pipeline
    network: Network

    def prepare(self, utterance: Utterance) -> Utterance:
        """Gives the utterance its words, or refuses it. What passes can be scored."""
        with reported_at(utterance.place):
            utterance = self.pipeline.prepare(utterance)
            self.network.check(utterance)
        return utterance

    def scored(self, prepared: Sequence[Utterance]) -> Iterator[tuple[int, Utterance, Scores]]:
        """Each utterance's index, itself and its scores, in the order that suits the network.

        All is lazy, so that a network's threads work while this one parses and decodes.
        """
        indices = [index for index, each in enumerate(prepared) if each.words]
        batches = self.network.batches([prepared[index] for index in indices])
        order = [indices[position] for position in chain(*batches)]
        parsed = chain.from_iterable(
            self.pipeline.with_heads([prepared[index] for index in some])
            for some in chunked(order, _PARSED_TOGETHER)
        )
        scores = self.network.score([next(parsed) for _ in batch] for batch in batches)
        for index, row in zip(order, chain.from_iterable(scores), strict=True):
            yield index, prepared[index], row
        yield from ((i, each, Scores()) for i, each in enumerate(prepared) if not each.words)

    def _frames(self, prepared: Sequence[Request]) -> list[Frame]:
        frames = {}
        for index, utterance, scores in self.scored([each.utterance for each in prepared]):
            _, threshold, ignored, _ = prepared[index]
            frame = self.pipeline.decode(utterance, scores, threshold)
            frames[index] = replace(frame, ignored_keys=list(ignored)) if ignored else frame
        return [frames[index] for index in range(len(prepared))]

    @forks_postponed()
    def answer(self, inputs: Sequence[object]) -> list[Frame | Refusal]:
        """An input that is a `Refusal` already keeps its place."""
        prepared = [each if isinstance(each, Refusal) else self._request(each) for each in inputs]
        frames = iter(self._frames([each for each in prepared if isinstance(each, Request)]))
        return [each if isinstance(each, Refusal) else next(frames) for each in prepared]

    def _request(self, given: object) -> Request | Refusal:
        id = None
        try:
            request = read_request(given, self.pipeline.read_options)
            id = request.utterance.id
            utterance = self.prepare(request.utterance)
            if request.situation:
                utterance = situated(utterance, request.situation, self.pipeline)
            return request._replace(utterance=utterance)
        except Refusal as refusal:
            # A new one, since a traceback would keep this whole batch in memory.
            return Refusal(str(refusal), refusal.id if id is None else id)

    def answer_labelled(
        self, rows: Iterable[Utterance], threshold: float | None = None
    ) -> Iterator[Answer]:
        """The answers to rows of data, in order. A row that is refused is a `DataError`."""
        for window in chunked(rows, _ROWS_AT_ONCE):
            with forks_postponed():
                gold = [self.pipeline.labels.gold(self.prepare(row)) for row in window]
                for each in gold:
                    with reported_at(each.place):
                        tags_from_slots(each, report=True)
                frames = self._frames([Request(each, threshold) for each in gold])
            yield from map(Answer, gold, frames)
