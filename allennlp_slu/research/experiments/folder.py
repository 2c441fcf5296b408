"""What an experiment keeps on disk, and how a later start finds what is done."""

import functools
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common import Params

from allennlp_slu.errors import SluError
from allennlp_slu.research.experiments.grid import Cell
from allennlp_slu.research.experiments.own_code import OwnCode
from allennlp_slu.storage.privacy import keep_private
from allennlp_slu.storage.run_folder import DATA_RECORD
from allennlp_slu.storage.whole_files import write_whole
from allennlp_slu.storage.whole_folders import locked
from allennlp_slu.training import data_record

EXPERIMENT_VERSION = 1
_MARK = "experiment.json"
_SPLITS = ("train", "validation", "test")


def write_json(path: Path, content: Any) -> None:
    write_whole(path, json.dumps(content, indent=1).encode() + b"\n")


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise SluError(f"{path} is damaged ({error}). Delete it to run that part again.") from None


@contextmanager
def opened(folder: Path) -> Iterator[None]:
    """Claims a new folder, or one that an experiment left."""
    if re.search(r"[\[*?]", str(folder)):
        raise SluError(f"AllenNLP reads {folder} as a pattern. Give -o a name without [, * or ?.")
    mark = _read_json(folder / _MARK) if folder.is_dir() else None
    version = mark.get("slu_experiment_version") if isinstance(mark, dict) else None
    if not isinstance(version, int):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise SluError(f"{folder} exists and is not an experiment. Give -o another name.")
        write_json(folder / _MARK, {"slu_experiment_version": EXPERIMENT_VERSION})
    elif version > EXPERIMENT_VERSION:
        raise SluError(f"{folder} was written by a newer release. Upgrade allennlp-slu.")
    with locked(folder, "experiment"):
        yield


def _folder_name(name: str) -> str:
    return re.sub(r"^\.|[^\w.+=,-]", lambda match: f"%{match.group().encode().hex().upper()}", name)


def cell_folders(
    experiment: Path, cells: Iterable[Cell], packages: Iterable[str] = ()
) -> list["CellFolder"]:
    @functools.cache
    def record_of(reading: str) -> data_record.Record | None:
        try:
            return data_record.record_of(Params(json.loads(reading)).params, _SPLITS)
        except (SluError, OSError):
            return None  # The cell will fail with that error.

    def reading(cell: Cell) -> str:
        keys = [key for key in cell.config if key.endswith(("dataset_reader", "_data_path"))]
        return json.dumps({key: cell.config[key] for key in keys})

    code = OwnCode(packages)
    return [
        CellFolder(experiment, cell, record_of(reading(cell)), code.hashes(cell.config))
        for cell in cells
    ]


class CellFolder:
    def __init__(
        self, experiment: Path, cell: Cell, data: data_record.Record | None, code: dict[str, str]
    ) -> None:
        """`data` is the record of the cell's data as it is now, or `None` if that is unreadable.

        `code` has a hash for each module of the user's that the cell depends on.
        """
        self.cell = cell
        names = map(_folder_name, (cell.data, cell.method))
        self.path = Path(experiment, "cells", *names, f"seed-{cell.seed}")
        # AllenNLP's run folder, with the weights. It lasts only until the cell has its scores.
        self.run = self.path / "run"
        self.log = self.path / "log.txt"
        self.predictions = self.path / "predictions.jsonl"
        self._config = self.path / "config.json"
        self._scores = self.path / "scores.json"
        self._record = self.path / DATA_RECORD
        self._data = data
        self._code_record = self.path / "code.json"
        self._code = code

    def _is_current(self) -> bool:
        """What an earlier release kept no record of, the data or the code, is taken on trust."""
        # A module that is not loaded now is no change: a forgotten flag must not cost the scores.
        code = _read_json(self._code_record)
        if code is not None and any(code.get(name) != now for name, now in self._code.items()):
            return False
        earlier = data_record.read_record(self._record)
        return _read_json(self._config) == self.cell.config and earlier in (None, self._data)

    def scores(self) -> dict[str, Any] | None:
        """The stored scores, if this same config, data and code have run to the end."""
        return _read_json(self._scores) if self._is_current() else None

    def begin(self) -> None:
        """Keeps the checkpoint of this config, data and code, and nothing of another."""
        if self._data is not None and not self._is_current():
            # The scores go first, so that a kill never leaves them beside the new config.
            self._scores.unlink(missing_ok=True)
            self.predictions.unlink(missing_ok=True)
            self.log.unlink(missing_ok=True)
            self.discard_run()
            write_whole(self._record, data_record.to_bytes(self._data))
            write_json(self._code_record, self._code)
            write_json(self._config, self.cell.config)
        self.path.mkdir(parents=True, exist_ok=True)
        self.log.touch()
        keep_private(self.path, self.log)

    def adopt_code(self) -> None:
        """For a cell of an earlier release, so that later edits are noticed."""
        if self._code and not self._code_record.exists():
            write_json(self._code_record, self._code)

    def finish(self, scores: dict[str, Any]) -> None:
        write_json(self._scores, scores)
        self.discard_run()

    def discard_run(self) -> None:
        if self.run.exists():
            shutil.rmtree(self.run)
