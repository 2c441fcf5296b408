"""`allennlp_slu.load`: a trained model as a Python object."""

import importlib.util
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from more_itertools import chunked

from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.frames.frame import Frame

logger = logging.getLogger(__name__)

Input = str | Mapping[str, Any]
BATCH_SIZE = 32


class Answerer(Protocol):
    def answer(self, inputs: Sequence[Input]) -> list[Frame | Refusal]: ...


class LoadedModel:
    """What `load` returns. An input is a text, or a dict with `text` or `words`, and any `id`."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer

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

    threshold : The `scope` under which the model abstains. A model with no `scope` never does.
    device : `"cpu"`, `"cuda"`, `"cuda:1"` or a GPU's number. By default a GPU, if there is one.
    include_package : Packages that register components of your own.
    max_words, max_characters : Replace the limits that the model was trained with.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise SluError(f"The threshold must be between 0 and 1, not {threshold}.")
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
    if threshold:
        logger.warning("This model has no scope score, so it never abstains, at any threshold.")
    return LoadedModel(predictor)
