"""Dependency parsers that a config can name."""

import random
from collections.abc import Sequence
from typing import Optional

from allennlp.common import Registrable

from allennlp_slu.pipeline.stored_files import StoredFiles, name_for
from allennlp_slu.syntax.spacy_heads import SpacyHeads, pack_pipeline


class DependencyParser(Registrable):
    """Gives heads to words that are already split. It never changes the words."""

    default_implementation = "spacy"

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """For each word of each sentence, its head's position counting from 1, or 0 for a root."""
        raise NotImplementedError


@DependencyParser.register("spacy")
class SpacyParser(DependencyParser):
    """`model` is an installed spaCy pipeline or a folder. Its parser is stored in the archive."""

    def __init__(
        self, model: str = "en_core_web_sm", serialization_dir: Optional[str] = None
    ) -> None:
        packed = StoredFiles(serialization_dir).read_or_fetch(
            name_for("parser", model, "zip"), lambda: pack_pipeline(model)
        )
        self.heads = SpacyHeads.from_bytes(packed)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        return self.heads.parse(sentences)


@DependencyParser.register("random")
class RandomParser(DependencyParser):
    """A control: trees that know no syntax. The same words and `seed` always give the same tree.

    The words are taken in random order, and each hangs from one that came before it.
    """

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        return [self._tree(words) for words in sentences]

    def _tree(self, words: Sequence[str]) -> list[int]:
        draws = random.Random(f"{self._seed} {' '.join(words)}")
        order = draws.sample(range(len(words)), len(words))
        heads = [0] * len(words)
        for count, index in enumerate(order[1:], start=1):
            heads[index] = order[draws.randrange(count)] + 1
        return heads
