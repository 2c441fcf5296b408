"""Sets part of some training data aside for validation."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from allennlp_slu.corpus.synonyms import mappings
from allennlp_slu.corpus.utterance import Corpus, Utterance, folded

SHARE = 0.1
MOST_ROWS = 2000


def _labels(rows: Sequence[Utterance]) -> set[Hashable]:
    """What training could lose. A slot of several words has a tag that a one-word slot lacks."""
    labels: set[Hashable] = {intent for row in rows for intent in row.intents or ()}
    for row in rows:
        for slot in row.slots or ():
            labels.add((slot.name, slot.role, row.text[slot.start : slot.end].isalpha()))
    return labels


def held_out(utterances: Sequence[Utterance]) -> list[bool]:
    """Marks a tenth of each intent's rows, or a smaller share if that is over `MOST_ROWS` in all.

    Rows with the same text stay together. Every intent and slot keeps two texts for training or,
    if that leaves nothing to hold out, one. The choice does not depend on the order of the rows.
    """
    by_text: dict[str, list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        by_text[folded(utterance.text)].append(utterance)
    by_text.pop("", None)

    def order(text: str) -> tuple[list[str], bytes]:
        intents = sorted({intent for row in by_text[text] for intent in row.intents or ()})
        return intents, hashlib.sha256(text.encode(errors="replace")).digest()

    labels = {text: _labels(by_text[text]) for text in sorted(by_text, key=order)}
    share = min(SHARE, MOST_ROWS / max(len(utterances), 1))
    chosen = _choose(labels, share, keep=2) or _choose(labels, share, keep=1)
    return [folded(utterance.text) in chosen for utterance in utterances]


def divided(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """The held-out part and the rest, which keeps the slot values that only the former gives."""
    marks = list(zip(corpus.utterances, held_out(corpus.utterances), strict=True))
    held = Corpus([row for row, mark in marks if mark], corpus.synonyms)
    return held, Corpus([row for row, mark in marks if not mark], mappings(held))


def _choose(labels: dict[str, set[Hashable]], share: float, keep: int) -> set[str]:
    left = Counter(label for each in labels.values() for label in each)
    chosen, due = set(), 0.5
    for text, own in labels.items():
        # What a rare intent cannot give is not taken from the next one.
        due = min(due, 1) + share
        if due >= 1 and all(left[label] > keep for label in own):
            chosen.add(text)
            left.subtract(own)
            due -= 1
    return chosen
