"""Keeps allennlp-models off the network while it is imported."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NoReturn

from allennlp_slu.compat.registry import around, attributes, stand_in_modules


class _Rouge:
    def __init__(self, **options: Any) -> None:
        pass

    def get_scores(self, *texts: Any) -> NoReturn:
        raise RuntimeError("NarrativeQA's scoring needs py-rouge, which no longer imports.")


@around("allennlp_models.rc.tools.narrativeqa")
def no_downloads(module: Any) -> Iterator[None]:
    import nltk

    with (
        attributes(nltk, download=lambda *args, **kwargs: False),
        stand_in_modules({"rouge": SimpleNamespace(Rouge=_Rouge)}),
    ):
        yield
