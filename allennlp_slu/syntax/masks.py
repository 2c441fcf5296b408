"""From dependency heads to attention masks.

Heads are numbered as in CoNLL-U: `heads[i]` is the position of word `i`'s head counting from 1,
or 0 for a root. In a mask, `mask[i, j]` is true when word `i` may attend to word `j`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from allennlp_slu.errors import Refusal, SluError

KINDS = ("ancestors", "ancestors_and_children", "full")


def heads_first(heads: Sequence[int]) -> list[int]:
    """Word indices with every head before its dependents. Refuses what is not a forest."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for index, head in enumerate(heads):
        if not 0 <= head <= len(heads):
            raise Refusal(
                f"word {index + 1} has head {head}, but heads count from 1 to {len(heads)}, "
                "with 0 for a root."
            )
        children[head].append(index)
    order = children[0]
    for index in order:
        order.extend(children[index + 1])
    if len(order) < len(heads):
        lost = min(set(range(len(heads))) - set(order))
        raise Refusal(
            f"the heads form a cycle: word {lost + 1} never reaches a root. "
            "Heads count from 1, with 0 for a root."
        )
    return order


@dataclass(frozen=True)
class MaskRule:
    """Which words a word sees.

    `ancestors` is SAT's equation 1: the word itself and every word on its path to the root.
    `ancestors_and_children` adds its `max_children` nearest children, the earlier one on a tie.
    `full` is plain attention, and needs no parse.
    """

    kind: str = "ancestors"
    max_children: int = 2

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise SluError(f"Unknown mask {self.kind!r}. Choose from: {', '.join(KINDS)}.")
        if self.max_children < 0:
            raise SluError(f"max_children must be 0 or more, not {self.max_children}.")

    @property
    def needs_heads(self) -> bool:
        return self.kind != "full"

    def build(self, num_words: int, heads: Sequence[int] | None) -> NDArray[numpy.bool_]:
        if not self.needs_heads:
            return numpy.ones((num_words, num_words), dtype=bool)
        if heads is None or len(heads) != num_words:
            raise SluError(f"The {self.kind} mask needs one head for each of {num_words} words.")
        mask = numpy.eye(num_words, dtype=bool)
        children: dict[int, list[int]] = {}
        for index in heads_first(heads):
            if heads[index]:
                mask[index] |= mask[heads[index] - 1]
                children.setdefault(heads[index] - 1, []).append(index)
        if self.kind == "ancestors_and_children":
            for head, dependents in children.items():
                by_distance = sorted((abs(child - head), child) for child in dependents)
                for _, child in by_distance[: self.max_children]:
                    mask[head, child] = True
        return mask
