"""Our word splitter, for readers that are not ours."""

from typing import Optional

from allennlp.data import Token, Tokenizer

from allennlp_slu.pipeline.stored_files import StoredFiles
from allennlp_slu.syntax.words import Splitter


@Tokenizer.register("slu")
class WordTokenizer(Tokenizer):
    """Unlike the `spacy` tokenizer, it needs no installed pipeline when an archive loads."""

    def __init__(self, serialization_dir: Optional[str] = None) -> None:
        self._splitter = Splitter.from_bytes(
            StoredFiles(serialization_dir).read_or_fetch("word_tokenizer.json", Splitter().to_bytes)
        )

    def tokenize(self, text: str) -> list[Token]:
        return [Token(*word) for word in self._splitter.split(text)]
