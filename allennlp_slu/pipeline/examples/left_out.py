"""Each training row's scores as if it had been left out, so that a report on them is fair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Any

import numpy

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.pipeline.arrays import packed, unpacked
from allennlp_slu.pipeline.network import Network, Scores
from allennlp_slu.pipeline.tag_chain import Transitions
from allennlp_slu.pipeline.training_texts import text_hash


def _key(utterance: Utterance) -> int:
    return int.from_bytes(
        text_hash(f"{len(utterance.word_texts)} {utterance.text} {utterance.expect or ''}"),
        signed=True,
    )


# Each has its rows end to end, in half precision: a large model has many.
_LOGITS = ("intents", "slots", "intent_count")


@dataclass(frozen=True)
class LeftOut:
    """Stays packed until it is asked for."""

    content: bytes

    @classmethod
    def of(cls, rows: Sequence[tuple[Utterance, Scores]]) -> "LeftOut":
        arrays: dict[str, Any] = {
            "keys": numpy.array([_key(row) for row, _ in rows], numpy.int64),
            "familiarities": numpy.array([scores.familiarity for _, scores in rows], float),
        }
        for name in _LOGITS:
            logits = [getattr(scores, name) for _, scores in rows]
            if logits and logits[0] is not None:
                arrays[name] = numpy.concatenate(logits, dtype=numpy.float16)
                arrays[f"{name}_ends"] = numpy.cumsum([*map(len, logits)])
        if rows and (transitions := rows[0][1].transitions) is not None:
            arrays |= transitions._asdict()
        return cls(packed(**arrays))

    def by_key(self) -> dict[int, Scores]:
        with unpacked(self.content, "file of left-out scores") as arrays:
            logits: dict[str, Any] = {
                name: numpy.split(arrays[name].astype(numpy.float32), arrays[f"{name}_ends"])
                for name in _LOGITS
                if name in arrays
            }
            links = [arrays[name] for name in Transitions._fields if name in arrays]
            rows = zip(arrays["keys"].tolist(), arrays["familiarities"].tolist(), strict=True)
        shared = Scores(transitions=Transitions(*links) if links else None)
        return {
            key: shared._replace(familiarity=familiarity, **{n: logits[n][row] for n in logits})
            for row, (key, familiarity) in enumerate(rows)
        }

    def to_bytes(self) -> bytes:
        return self.content

    @classmethod
    def from_bytes(cls, content: bytes) -> "LeftOut":
        return cls(content)


class LeavingOut:
    """A network that gives a training row its left-out scores."""

    def __init__(self, network: Network, left_out: LeftOut) -> None:
        self._network, self._known = network, left_out.by_key()

    def has(self, prepared: Utterance) -> bool:
        return _key(prepared) in self._known

    def check(self, utterance: Utterance) -> None:
        self._network.check(utterance)

    def batches(self, utterances: Sequence[Utterance]) -> list[list[int]]:
        return self._network.batches(utterances)

    def score(self, batches: Iterable[list[Utterance]]) -> Iterator[list[Scores]]:
        given, passed_on = tee(batches)
        for batch, scores in zip(given, self._network.score(passed_on), strict=True):
            yield [self._known.get(_key(row), own) for row, own in zip(batch, scores, strict=True)]
