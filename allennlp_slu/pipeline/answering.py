"""The one loop that runs a pipeline around a network."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from more_itertools import chunked

from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.tokenizing import with_words
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal, reported_at
from allennlp_slu.pipeline.evaluation import Answer
from allennlp_slu.pipeline.frame import Frame
from allennlp_slu.pipeline.hearing.alternatives import Alternative
from allennlp_slu.pipeline.hearing.choosing import best_of
from allennlp_slu.pipeline.hearing.hypotheses import MOST_HYPOTHESES, read_hypotheses
from allennlp_slu.pipeline.network import Network, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.requests import Request, read_request
from allennlp_slu.pipeline.situation import situated
from allennlp_slu.speech.audio import samples_of
from allennlp_slu.speech.extra import CannotHear
from allennlp_slu.speech.lazy_whisper import LazyWhisper
from allennlp_slu.speech.recognizer import Hypothesis, Recognizer
from allennlp_slu.syntax.forking import forks_postponed

# Among more utterances, more have the same length and so run together.
_ROWS_AT_ONCE = 512
_PARSED_TOGETHER = 64


class _Prepared(NamedTuple):
    # One, or one for each alternative.
    requests: list[Request]
    alternatives: Sequence[Alternative] = ()


@dataclass(frozen=True)
class Answerer:
    pipeline: Pipeline
    network: Network
    # Without one, a request's `audio` is refused unread.
    recognizer: Recognizer | None = field(default_factory=LazyWhisper)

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
            _, threshold, ignored, *_ = prepared[index]
            frame = self.pipeline.decode(utterance, scores, threshold)
            frames[index] = replace(frame, ignored_keys=list(ignored)) if ignored else frame
        return [frames[index] for index in range(len(prepared))]

    @forks_postponed()
    def answer(self, inputs: Sequence[object]) -> list[Frame | Refusal]:
        """An input that is a `Refusal` already keeps its place."""
        prepared = [each if isinstance(each, Refusal) else self._request(each) for each in inputs]
        requests = [r for each in prepared if isinstance(each, _Prepared) for r in each.requests]
        frames = iter(self._frames(requests))
        return [each if isinstance(each, Refusal) else self._one(each, frames) for each in prepared]

    def _one(self, prepared: _Prepared, frames: Iterator[Frame]) -> Frame:
        (first, *_), alternatives = prepared
        if not alternatives:
            return next(frames)
        own, heard = [*islice(frames, len(alternatives))], [e.hypothesis for e in alternatives]
        best = best_of(heard, own, first.utterance.expect, self.pipeline.phrasebook)
        return replace(alternatives[best].as_written(own[best]), hypothesis=best)

    def _request(self, given: object) -> _Prepared | Refusal:
        id = None
        try:
            request = read_request(given, self.pipeline.read_options)
            id = request.utterance.id
            if not request.is_spoken:
                utterance = self._situated(self.prepare(request.utterance), request)
                return _Prepared([request._replace(utterance=utterance)])
            blank = self._situated(request.utterance, request)
            first, *rest = request.hypotheses or self.hear(request)
            alternatives = [self._alternative(blank, first)]
            # A recogniser's runner-up may repeat a word until it is past the model's limits.
            # The list ends there, so that those before it keep their indices.
            with nullcontext() if request.audio is None else suppress(Refusal):
                for each in rest:
                    alternatives.append(self._alternative(blank, each))
            return _Prepared(
                [request._replace(utterance=e.restyled) for e in alternatives], alternatives
            )
        except (Refusal, CannotHear) as refusal:
            # A new one, since a traceback would keep this whole batch in memory.
            return Refusal(str(refusal), getattr(refusal, "id", None) if id is None else id)

    def _situated(self, utterance: Utterance, request: Request) -> Utterance:
        return (
            situated(utterance, request.situation, self.pipeline)
            if request.situation
            else utterance
        )

    def hear(self, request: Request) -> list[Hypothesis]:
        """Those of its `audio`. It uses no network, so another thread may run it meanwhile."""
        if self.recognizer is None:
            raise Refusal("`audio` is not read here. Send the file as the body of /parse/audio.")
        expect = self._situated(request.utterance, request).expect
        hints = self.pipeline.steering.hints(expect, (request.situation or {}).get("lists", {}))
        heard = list(self.recognizer.recognize(samples_of(request.audio), hints))
        return read_hypotheses(heard[:MOST_HYPOTHESES] or [""])

    def _alternative(self, blank: Utterance, hypothesis: Hypothesis) -> Alternative:
        pipeline = self.pipeline
        written = with_words(
            replace(blank, text=hypothesis.text), pipeline.splitter, pipeline.limits
        )
        text, origins = pipeline.steering.restyled(written.text)
        return Alternative(hypothesis, written, self.prepare(replace(blank, text=text)), origins)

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
