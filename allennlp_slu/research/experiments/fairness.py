"""Checks, before any training, that a grid's methods can be compared."""

import copy
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from more_itertools import collapse

from allennlp_slu.compat import console
from allennlp_slu.corpus import named_data
from allennlp_slu.errors import SluError
from allennlp_slu.formats.sources import read_corpus, reading_once
from allennlp_slu.recipes.auto import settle_method
from allennlp_slu.research.experiments.grid import Cell, Grid
from allennlp_slu.training.data_record import overlap_of, row_limit, rows_of, sources_of

Config = dict[str, Any]
# For each data set and method: its optional keys in results.json.
Notes = Mapping[tuple[str, str], dict[str, Any]]
_SCORED = {"dev": "validation", "test": "test"}


def check_grid(grid: Grid) -> Notes:
    """Refuses unreadable data, equal methods, and paths that score methods on different rows."""
    cells = [cell for cell in grid.cells() if cell.seed == grid.seeds[0]]
    notes: dict[tuple[str, str], dict[str, Any]] = {}
    with reading_once():
        for cell in cells:
            _check_sources(cell)
        for data in grid.data:
            configs = {cell.method: cell.config for cell in cells if cell.data == data}
            settled = {method: _settled(config) for method, config in configs.items()}
            _check_distinct(data, {m: c for m, c in settled.items() if m not in grid.repeats})
            first = next(iter(configs))  # The baseline, if there is one.
            for method, config in settled.items():
                note = notes[data, method] = {}
                with _unless_unreadable():
                    note |= {"overlap": overlap} if (overlap := overlap_of(config)) else {}
                for shown, split in _SCORED.items():
                    paths = [configs[each].get(f"{split}_data_path") for each in (first, method)]
                    if not _scored_on_other_rows(settled[first], config, split):
                        continue
                    if all(paths) and _files(paths[0]) != _files(paths[1]):
                        raise SluError(
                            f"In the data set {data}, {first} and {method} have different {split} "
                            f"data: {paths[0]} and {paths[1]}. Their scores cannot be compared. "
                            "Give them the same, or put them under different names in `data`."
                        )
                    note.setdefault("other_rows", []).append(shown)
    return notes


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """What cannot be downloaded fails its own cells, and the others still run."""
    with suppress(SluError, OSError), console.quiet(silent=True):
        yield


def _check_sources(cell: Cell) -> None:
    """It downloads nothing."""
    for split in ("train", "validation", "test"):
        for options, source in sources_of(cell.config, split):
            try:
                if source.startswith(named_data.SCHEME):
                    named_data.name_and_split(source.partition("#")[0])
                else:
                    read_corpus(source, options)
            except (SluError, OSError) as error:
                raise SluError(f"{cell.data} / {cell.method}: {error}") from None


def _settled(config: Config) -> Config:
    """As it will be trained: `method:: "auto"` may drop all the settings for fine-tuning."""
    settled = copy.deepcopy(config)
    with _unless_unreadable():
        settle_method(settled)
        if _from_examples(settled) and isinstance(settled.get("dataset_reader"), dict):
            # Such a model uses neither a parse nor the loader's batches.
            settled["dataset_reader"] |= {"mask": None, "parser": None}
            settled["data_loader"] = None
        return settled
    return config


def _check_distinct(data: str, configs: Mapping[str, Config]) -> None:
    for config in configs.values():
        if len(equal := [method for method in configs if configs[method] == config]) > 1:
            raise SluError(
                f"In the data set {data}, {' and '.join(equal)} would train equal configs, so what "
                f'sets them apart has no effect. If that is meant, add `repeats: ["{equal[-1]}"]` '
                "to the grid."
            )


def _files(path: Any) -> list[str]:
    names = collapse([list(path.values()) if isinstance(path, dict) else path])
    return sorted(os.path.realpath(Path(str(name)).expanduser()) for name in names)


def _scored_on_other_rows(one: Config, other: Config, split: str) -> bool:
    """By the rows themselves where our reader reads both, and otherwise by the paths."""
    sides = [(config, _scored_split(config, split)) for config in (one, other)]
    paths = [config.get(f"{each}_data_path") for config, each in sides]
    if not all(paths) or one is other:
        return False
    with _unless_unreadable():
        if all(read := [rows_of(*side) for side in sides]):
            counts = [Counter(repr((r.text, r.intents, r.slots)) for r in e or ()) for e in read]
            return counts[0] != counts[1]
    return _files(paths[0]) != _files(paths[1]) or row_limit(*sides[0]) != row_limit(*sides[1])


def _scored_split(config: Config, split: str) -> str:
    """Without validation data, a model of examples validates on each training row in turn."""
    leaves_out = _from_examples(config) and not config.get("validation_data_path")
    return "train" if leaves_out and split == "validation" else split


def _from_examples(config: Config) -> bool:
    return isinstance(model := config.get("model"), dict) and model.get("type") == "slu_examples"
