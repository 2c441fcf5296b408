"""What a run was trained on, so that nothing resumes or is reused on other data."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from more_itertools import collapse

from allennlp_slu.corpus import named_data
from allennlp_slu.corpus.checks import text_key
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Corpus, Utterance
from allennlp_slu.errors import SluError
from allennlp_slu.formats.sources import read_corpus, read_data
from allennlp_slu.storage.privacy import note_source
from allennlp_slu.training.configs import our_readers

RECORD_VERSION = 1
# By split and then by file: a hash of what was read there.
Record = dict[str, dict[str, str]]


def record_of(config: Mapping[str, Any], splits: Sequence[str]) -> Record:
    """For our reader the rows count, so saving a file again changes nothing. Else the bytes do."""
    record: Record = {}
    for split in splits:
        _, path = _reader_and_path(config, split)
        hashes: dict[str, Any] = defaultdict(hashlib.sha256)
        for options, source in (ours := sources_of(config, split)):
            for name, content in _contents(options, source):
                hashes[name].update(content)
        for file in () if ours else _files(path):
            note_source(file)
            with file.open("rb") as opened:
                hashes[str(file)] = hashlib.file_digest(opened, "sha256")
        record[split] = {name: each.hexdigest() for name, each in hashes.items()}
    return record


def corpus_of(config: Mapping[str, Any], split: str) -> Corpus:
    """For a config whose reader is ours. A split that it lacks is empty."""
    reader, path = _reader_and_path(config, split)
    return read_data(path, ReadOptions.of_reader(reader)) if path else Corpus([], [])


def rows_of(config: Mapping[str, Any], split: str) -> list[Utterance] | None:
    """The rows that a run reads for the split, or `None` if no reader of ours reads them."""
    if not (ours := sources_of(config, split)):
        return None
    rows = [row for options, name in ours for row in read_corpus(name, options).utterances]
    return rows[: row_limit(config, split)]


def sources_of(config: Mapping[str, Any], split: str) -> list[tuple[ReadOptions, str]]:
    """Those that a reader of ours reads."""
    return [
        (ReadOptions.of_reader(reader), source)
        for reader, sources in our_readers(*_reader_and_path(config, split))
        for source in collapse([sources])
        if isinstance(source, str)
    ]


def row_limit(config: Mapping[str, Any], split: str) -> int | None:
    reader, _ = _reader_and_path(config, split)
    return reader.get("max_instances") if isinstance(reader, dict) else None


def overlap_of(config: Mapping[str, Any]) -> dict[str, int] | None:
    """How many `test` rows there are, and how many of them `train` and `validation` also have."""
    if not (test := rows_of(config, "test")):
        return None
    keys, counts = [key for key in map(text_key, test) if key], {"test": len(test)}
    for split in ("train", "validation"):
        seen = {*map(text_key, rows_of(config, split) or ())}
        counts[split] = sum(key in seen for key in keys)
    return counts


def _reader_and_path(config: Mapping[str, Any], split: str) -> tuple[Any, Any]:
    other = split != "train" and config.get("validation_dataset_reader")
    return other or config.get("dataset_reader"), config.get(f"{split}_data_path")


def _contents(options: ReadOptions, source: str) -> Iterator[tuple[str, bytes]]:
    corpus = read_corpus(source, options)
    items: list[Any] = [(row.place, row.to_json()) for row in corpus.utterances]
    items += [(each.place, [each.text, each.value, each.slot]) for each in corpus.synonyms]
    if corpus.templates is not None:
        items.append((corpus.utterances[0].place, corpus.templates.to_bytes().decode()))
    for place, content in items:
        # Where named data lies differs from one machine to the next.
        name = source if source.startswith(named_data.SCHEME) or not place else place.file
        # The rows may have been read by a relative name, before the config made it absolute.
        name = str(Path(name).absolute()) if Path(source).is_absolute() else name
        yield name, json.dumps(content, default=str).encode()


def _files(path: Any) -> Iterator[Path]:
    for name in collapse([list(path.values()) if isinstance(path, dict) else path]):
        if isinstance(name, str) and name:
            entry = Path(name).expanduser()
            yield from (each for each in (entry, *sorted(entry.rglob("*"))) if each.is_file())


def changed_files(earlier: Record, now: Record) -> list[str]:
    """The files that were edited, added or removed."""
    pairs = ((earlier.get(split, {}), now[split]) for split in now)
    return sorted({name for old, new in pairs for name, _ in old.items() ^ new.items()})


def to_bytes(record: Record) -> bytes:
    return json.dumps({"version": RECORD_VERSION, "splits": record}, indent=1).encode()


def read_record(file: Path) -> Record | None:
    """`None` for a run that has none, as those of release 0.1.0."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > RECORD_VERSION:
            raise SluError(f"{file} was written by a newer release. Upgrade allennlp-slu.")
        return stored["splits"]
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise SluError(f"{file} is damaged, so the run's data cannot be checked.") from None
