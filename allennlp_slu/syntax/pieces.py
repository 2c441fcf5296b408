"""Cuts words into an encoder's word pieces."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from allennlp_slu.errors import Refusal


class Pieces(NamedTuple):
    ids: list[int]
    # For each piece, its word's position counting from 1, or 0 for a special piece such as [CLS].
    word_numbers: list[int]


def check_room(num_pieces: int, max_pieces: int) -> None:
    if num_pieces > max_pieces:
        raise Refusal(
            f"the utterance is too long for the encoder: it makes {num_pieces} word pieces, "
            f"and the encoder takes {max_pieces}."
        )


class PieceTokenizer:
    """A tokenizer, with what else is needed to use it, rebuilt from one JSON document.

    The document holds `tokenizer` (in the format of the tokenizers library), the ids of the
    special pieces at the `start` and `end`, the `padding` and `unknown` ids, and `max_pieces`.
    """

    def __init__(self, document: bytes) -> None:
        self._document = document
        stored = json.loads(document)
        self._definition = json.dumps(stored["tokenizer"], sort_keys=True)
        self._start: list[int] = stored["start"]
        self._end: list[int] = stored["end"]
        self._unknown: int = stored["unknown"]
        self._max_pieces: int = stored["max_pieces"]
        self.padding_id: int = stored["padding"]
        self.has_start_piece = bool(self._start)
        # Equal for two tokenizers that cut alike, under whatever names they were loaded.
        self.fingerprint = int(hashlib.sha256(self._definition.encode()).hexdigest()[:15], 16)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._document,)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self._definition)
        tokenizer.encode_special_tokens = True  # A user who types "[SEP]" has typed text.
        return tokenizer

    def get_vocab(self) -> dict[str, int]:
        return self._tokenizer.get_vocab()

    def encode(self, words: Sequence[str]) -> Pieces:
        """Gives every word at least one piece. Refuses what the encoder has no room for."""
        encoding: Any = self._tokenizer.encode(
            list(words), is_pretokenized=True, add_special_tokens=False
        )
        by_word: list[list[int]] = [[] for _ in words]
        for piece, index in zip(encoding.ids, encoding.word_ids, strict=True):
            by_word[index].append(piece)
        ids, numbers = list(self._start), [0] * len(self._start)
        for number, pieces in enumerate(by_word, start=1):
            ids += pieces or [self._unknown]
            numbers += [number] * (len(pieces) or 1)
        ids += self._end
        check_room(len(ids), self._max_pieces)
        return Pieces(ids, numbers + [0] * len(self._end))
