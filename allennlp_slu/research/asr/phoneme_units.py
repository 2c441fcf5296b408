"""Cuts a phoneme string into units that byte-pair encoding has learned."""

import json
from collections.abc import Iterable

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from allennlp_slu.errors import ArchiveError, DataError

STORED_NAME = "phoneme_units.json"
_VERSION = 1
# The library merges characters, so each phoneme is written as one, from here on.
_FIRST_CHARACTER = 0x4E00
_UNKNOWN = "?"


def _words(phonemes: str) -> list[list[str]]:
    """Spaces part the words, and dots the phonemes: `W.AH.T. .IH.Z.`"""
    return [
        symbols for word in phonemes.upper().split() if (symbols := word.replace(".", " ").split())
    ]


class PhonemeUnits:
    def __init__(self, symbols: list[str], tokenizer: Tokenizer) -> None:
        self._characters = {each: chr(_FIRST_CHARACTER + i) for i, each in enumerate(symbols)}
        self._tokenizer = tokenizer

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def _spelled(self, phonemes: str) -> str:
        words = _words(phonemes)
        return " ".join("".join(self._characters.get(each, _UNKNOWN) for each in w) for w in words)

    def encode(self, phonemes: str) -> list[int]:
        """A phoneme that training never had is unit 0."""
        return self._tokenizer.encode(self._spelled(phonemes)).ids

    @classmethod
    def fit(cls, strings: Iterable[str], most_units: int) -> "PhonemeUnits":
        strings = list(strings)
        symbols = sorted({each for string in strings for word in _words(string) for each in word})
        if len(symbols) + 2 > most_units:
            raise DataError(
                f"The data has {len(symbols)} different phonemes, too many for {most_units} units. "
                "Join a word's phonemes with dots, as in W.AH.T, or raise `num_units`."
            )
        tokenizer = Tokenizer(models.BPE(unk_token=_UNKNOWN))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        units = cls(symbols, tokenizer)
        trainer = trainers.BpeTrainer(
            vocab_size=most_units, special_tokens=[_UNKNOWN], show_progress=False
        )
        tokenizer.train_from_iterator(map(units._spelled, strings), trainer)
        return units

    def to_bytes(self) -> bytes:
        tokenizer = json.loads(self._tokenizer.to_str())
        stored = {"version": _VERSION, "symbols": list(self._characters), "tokenizer": tokenizer}
        return json.dumps(stored).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "PhonemeUnits":
        stored = json.loads(content)
        if stored.get("version") != _VERSION:
            raise ArchiveError(f"This release reads {STORED_NAME} of version {_VERSION} alone.")
        return cls(stored["symbols"], Tokenizer.from_str(json.dumps(stored["tokenizer"])))
