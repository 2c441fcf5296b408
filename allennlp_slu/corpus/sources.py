"""From the name of some data, a path or `slu://NAME/SPLIT`, to its utterances."""

import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from allennlp_slu.corpus import benchmarks
from allennlp_slu.corpus.formats import jsonl, mixatis, phoneme_bert, seq_folder, trec
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError

FORMATS: dict[str, Callable[[Path, str | None], Iterator[Utterance]]] = {
    "jsonl": jsonl.read,
    "mixatis": mixatis.read,
    "phoneme_bert": phoneme_bert.read,
    "seq": seq_folder.read,
    "trec": trec.read,
    "trec_coarse": functools.partial(trec.read, coarse=True),
}
_SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".label": "trec",
    ".txt": "mixatis",
}
_SPLIT_NAMES = {"train": ["train"], "dev": ["dev", "valid"], "test": ["test"]}


def read_utterances(
    source: str | os.PathLike[str], format: str | None = None, encoding: str | None = None
) -> list[Utterance]:
    """Reads all of `source`. `format` and `encoding` apply to paths, not to named data."""
    name = os.fspath(source)
    if format is not None and format not in FORMATS:
        raise DataError(f"Unknown format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if name.startswith(benchmarks.SCHEME):
        split = benchmarks.find(name)
        rows = enumerate(FORMATS[split.format](split.path, None))
        utterances = [utterance for index, utterance in rows if split.has_row(index)]
    else:
        path = _path_of(name)
        utterances = list(FORMATS[format or _format_of(path)](path, encoding))
    if not utterances:
        raise DataError(f"{name} holds no utterances.")
    return utterances


def _path_of(name: str) -> Path:
    path = Path(name).expanduser()
    if path.exists():
        return path
    whole, _, split = name.rpartition("#")
    if not whole or not (path := Path(whole).expanduser()).exists():
        raise DataError(f"{name} does not exist.")
    for stem in _SPLIT_NAMES.get(split, [split] if split else []):
        for candidate in (path / stem, path / f"{stem}.txt"):
            if candidate.exists():
                return candidate
    raise DataError(f"{whole} has no split named {split!r}.")


def _format_of(path: Path) -> str:
    if not path.is_dir():
        if path.suffix.lower() in _SUFFIXES:
            return _SUFFIXES[path.suffix.lower()]
    elif (path / phoneme_bert.TEXTS).exists() or (path / phoneme_bert.LABELS).exists():
        return "phoneme_bert"
    elif (path / seq_folder.WORDS).exists():
        return "seq"
    elif (path / "train").is_dir() or (path / "train.txt").exists():
        raise DataError(f"{path} holds several splits. Name one, as in {path}#train.")
    raise DataError(
        f"Cannot tell the format of {path} from its name. Set the reader's `format` to one of: "
        f"{', '.join(FORMATS)}."
    )
