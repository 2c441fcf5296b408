"""`allennlp_slu.load`: a trained model as a Python object."""

import importlib.util
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from more_itertools import chunked

from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.frames.calibration import check_threshold
from allennlp_slu.frames.frame import Frame

Input = str | Mapping[str, Any]
BATCH_SIZE = 32


class ModelCard(NamedTuple):
    """What the commands need to know about a model."""

    intents: frozenset[str]
    has_slots: bool
    threshold: float
    # How its training data was read.
    options: ReadOptions


class Answerer(Protocol):
    def card(self) -> ModelCard: ...

    def set_threshold(self, threshold: float) -> None: ...

    def answer(self, inputs: Sequence[Input]) -> list[Frame | Refusal]: ...


class LoadedModel:
    """What `load` returns. An input is a text, or a dict with `text` or `words`, and any `id`."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer

    @property
    def threshold(self) -> float:
        """The model abstains where `scope` is below this."""
        return self._answerer.card().threshold

    def parse(self, text: Input) -> Frame:
        """Answers one input, or raises a `Refusal`."""
        (answer,) = self._answerer.answer([text])
        if isinstance(answer, Refusal):
            raise answer
        return answer

    def parse_many(self, texts: Iterable[Input]) -> Iterator[Frame | Refusal]:
        """Answers lazily and in order. An input that is refused yields its `Refusal`."""
        if isinstance(texts, str | Mapping):
            raise TypeError("parse_many takes several inputs. Use parse for one.")
        batches = chunked(texts, BATCH_SIZE)
        return (answer for batch in batches for answer in self._answerer.answer(batch))


def load(
    model: str | os.PathLike[str],
    *,
    threshold: float | None = None,
    device: str | int | None = None,
    include_package: str | Iterable[str] | None = None,
    max_words: int | None = None,
    max_characters: int | None = None,
) -> LoadedModel:
    """Loads a `model.tar.gz` or a run folder. Load only models that you trust.

    # Parameters

    threshold : The `scope` under which the model abstains, in place of its own. At 0 it never does.
    device : `"cpu"`, `"cuda"`, `"cuda:1"` or a GPU's number. By default a GPU, if there is one.
    include_package : Packages that register components of your own.
    max_words, max_characters : Replace the limits that the model was trained with.
    """
    check_threshold(threshold)
    if importlib.util.find_spec("allennlp") is None:
        raise SluError("AllenNLP is not installed. Run: allennlp-slu setup")
    from allennlp_slu.predictors.opening import open_predictor

    packages = [include_package] if isinstance(include_package, str) else include_package or []
    limits = {"max_words": max_words, "max_characters": max_characters}
    predictor = open_predictor(
        os.fspath(model),
        device,
        packages,
        {f"dataset_reader.{key}": value for key, value in limits.items() if value is not None},
    )
    if threshold is not None:
        predictor.set_threshold(threshold)
    return LoadedModel(predictor)
