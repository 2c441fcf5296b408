"""Gives an utterance its words, within the limits on length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from allennlp_slu.corpus.formats.parsing.lines import NOT_TEXT
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.syntax.words import Splitter


@dataclass(frozen=True)
class Limits:
    max_words: int = 256
    max_characters: int = 2000

    def __post_init__(self) -> None:
        if min(self.max_words, self.max_characters) < 1:
            raise SluError("max_words and max_characters must be at least 1.")


def with_words(utterance: Utterance, splitter: Splitter, limits: Limits) -> Utterance:
    """Splits the text, unless its words were given. Refuses what is too long or is not text."""
    text = utterance.text
    if len(text) > limits.max_characters:
        raise Refusal(
            f"the utterance has {len(text)} characters, and the limit (max_characters) is "
            f"{limits.max_characters}."
        )
    if NOT_TEXT.search(text):
        raise Refusal("the utterance is not UTF-8 text: it has a NUL or an undecodable character.")
    utterance = utterance.located()
    words = splitter.split(text) if utterance.words is None else utterance.words
    if len(words) > limits.max_words:
        raise Refusal(
            f"the utterance has {len(words)} words, and the limit (max_words) is "
            f"{limits.max_words}."
        )
    if utterance.heads is not None and len(utterance.heads) != len(words):
        raise Refusal(f"found {len(utterance.heads)} heads for {len(words)} words.")
    return replace(utterance, words=words)


def transcript_of(utterance: Utterance, splitter: Splitter, limits: Limits) -> Utterance:
    """The clean text as an utterance of its own, with its words."""
    if utterance.transcript is None:
        raise Refusal("this model needs the clean text too. Give `transcript`.")
    try:
        return with_words(Utterance(utterance.transcript), splitter, limits)
    except Refusal as refusal:
        raise Refusal(f"in `transcript`, {refusal}") from None


def fit_splitter(training: Sequence[Utterance]) -> Splitter:
    """The splitter that cuts new text as this data was cut.

    When at least half the rows give their words, it only splits off punctuation. Rows that merely
    repeat the standard split of their text, as corrected predictions do, are text and not words.
    """
    standard = Splitter()
    given = [
        utterance
        for utterance in training
        if utterance.words_given_alone
        or (utterance.words is not None and utterance.words != standard.split(utterance.text))
    ]
    words = (word for utterance in given for word in utterance.word_texts)
    return Splitter.fit(words, edge_punctuation_only=2 * len(given) >= max(len(training), 1))
