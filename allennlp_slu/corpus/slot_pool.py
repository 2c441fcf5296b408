"""Makes new training utterances by swapping slots' texts between the given ones."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from allennlp_slu.corpus.tags import OUTSIDE, slots_from_tags, tags_from_slots
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.syntax.words import locate


def _runs(utterance: Utterance) -> list[tuple[str | None, tuple[str, ...]]]:
    """The words in order, grouped by slot. Each outside word stands alone, with no kind."""
    runs: list[tuple[str | None, tuple[str, ...]]] = []
    for word, tag in zip(utterance.word_texts, tags_from_slots(utterance), strict=True):
        if tag[0] == "I":
            runs[-1] = runs[-1][0], (*runs[-1][1], word)
        else:
            runs.append((None if tag == OUTSIDE else tag[2:], (word,)))
    return runs


class SlotPool:
    """The distinct texts of each slot and role, by intent.

    A slot's text can decide the intent ("find the *album*", "find the *cinema*"), so texts move
    only between utterances that share one. The utterances must have their words.
    """

    def __init__(self, utterances: Iterable[Utterance]) -> None:
        seen: dict[tuple[str, str | None], set[tuple[str, ...]]] = defaultdict(set)
        for utterance in utterances:
            for kind, words in _runs(utterance):
                if kind is not None:
                    for intent in utterance.intents or [None]:
                        seen[kind, intent].add(words)
        self._texts = {key: sorted(texts) for key, texts in seen.items()}

    def swapped(self, utterance: Utterance, probability: float) -> Utterance:
        """One of the pool's utterances, with each slot's text drawn anew with this probability.

        If anything changed, it has no `heads`, and its text is the words joined by spaces.
        """
        words: list[str] = []
        tags: list[str] = []
        for kind, run in _runs(utterance):
            if kind is not None and random.random() < probability:
                run = random.choice(self._texts[kind, random.choice(utterance.intents or [None])])
            words += run
            tags += [OUTSIDE] if kind is None else [f"B-{kind}"] + [f"I-{kind}"] * (len(run) - 1)
        if words == utterance.word_texts:
            return utterance
        text = " ".join(words)
        located = locate(words, text)
        slots = slots_from_tags(tags, located)
        return replace(utterance, text=text, words=located, slots=slots, heads=None)
