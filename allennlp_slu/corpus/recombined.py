"""Data whose rows with several intents are its other rows joined, as in MixATIS."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from allennlp_slu.corpus.utterance import Utterance

Sentence = tuple[str, ...]
_WORD = re.compile(r"\w+")
# No word is empty, so this key of a trie can hold the intents of the sentences that end there.
_END = ""


def sentences_in(utterances: Sequence[Utterance]) -> list[list[Sentence]]:
    """For each row, the words of the rows with one intent that it holds, or else its own."""
    words = [tuple(_WORD.findall(row.text.casefold())) for row in utterances]
    trie: dict[str, Any] = {}
    for row, own in zip(utterances, words, strict=True):
        if own and row.intents and len(row.intents) == 1:
            node = trie
            for word in own:
                node = node.setdefault(word, {})
            node.setdefault(_END, set()).update(row.intents)
    return [
        [*_longest_matches(own, trie, row.intents)] or [own]
        if row.intents and len(row.intents) > 1
        else [own]
        for row, own in zip(utterances, words, strict=True)
    ]


def _longest_matches(
    words: Sentence, trie: dict[str, Any], intents: Sequence[str]
) -> Iterator[Sentence]:
    start = 0
    while start < len(words):
        node, end = trie, start
        for position in range(start, len(words)):
            if words[position] not in node:
                break
            node = node[words[position]]
            if not node.get(_END, set()).isdisjoint(intents):
                end = position + 1
        if end > start:
            yield words[start:end]
        start = max(end, start + 1)


def is_recombined(utterances: Sequence[Utterance]) -> bool:
    """Whether over a quarter of the rows are made of several others."""
    if 4 * sum(len(row.intents or ()) > 1 for row in utterances) <= len(utterances):
        return False
    return 4 * sum(len(each) > 1 for each in sentences_in(utterances)) > len(utterances)
