"""TREC question classification: `COARSE:fine question` on each line, in Latin-1."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from allennlp_slu.corpus.lines import read_lines
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError

_LINE = re.compile(r"(?P<fine>(?P<coarse>[\w-]+):[\w-]+)\s+(?P<question>.+)", re.ASCII)
_UTF8_MARK = codecs.BOM_UTF8.decode("latin-1")


def read(path: Path, encoding: str | None, coarse: bool = False) -> Iterator[Utterance]:
    """The intent is the whole label or, with `coarse`, the part before the colon."""
    for place, line in read_lines(path, encoding or "latin-1"):
        if not line.strip():
            continue
        if line.startswith(_UTF8_MARK):
            raise DataError(
                f"{place}: the file starts with UTF-8's byte-order mark, but TREC files are read "
                'as Latin-1. Set the reader\'s `encoding` option to "utf-8".'
            )
        match = _LINE.fullmatch(line.strip(" \t"))
        if match is None:
            raise DataError(f"{place}: expected a label and a question, as in `LOC:city Where?`.")
        label = match["coarse" if coarse else "fine"]
        yield Utterance(match["question"], intents=(label,), place=place)
