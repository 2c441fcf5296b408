"""The one way to run a config, for both `train` commands, for Python and for a grid's cells."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import allennlp.common.params
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data.data_loaders import WorkerError
from allennlp.training.util import create_serialization_dir
from more_itertools import collapse
from torch.multiprocessing import ProcessRaisedException

from allennlp_slu.compat import console, runs
from allennlp_slu.compat.archives import BadArchiveError
from allennlp_slu.errors import SluError
from allennlp_slu.run_folder import is_used

# An error in another process reaches us only as the text of its traceback.
_RELAYED = re.compile(r"^\s*allennlp(?:_slu\.errors|\.common\.checks)\.\w+: (.+)", re.MULTILINE)


def mistake_in(error: Exception) -> str | None:
    if isinstance(error, SluError | ConfigurationError | BadArchiveError | OSError):
        return str(error).strip()
    if isinstance(error, TypeError) and re.match(r"Expected \S+ to be ", str(error)):
        return f"In the config: {error}"
    if isinstance(error, WorkerError | ProcessRaisedException):
        return next(reversed(_RELAYED.findall(str(error))), None)
    return None


def evaluated(jsonnet: str) -> Params:
    return Params(json.loads(allennlp.common.params.evaluate_snippet("config", jsonnet)))


def run_config(
    params: Params,
    folder: Path,
    *,
    recover: bool = False,
    force: bool = False,
    config_file: str | None = None,
    files: Mapping[str, str] | None = None,
    archive: bool = True,
    **options: Any,
) -> None:
    """Trains in a folder that the caller has checked, and resumes from any checkpoint there.

    `recover` first checks that the config is the run's own. `force` first empties the folder,
    except for the `config_file` and data. `files` are written into a new run. The `options` are
    those of AllenNLP's `train_model`.
    """
    inputs = _inputs_in(folder, params, config_file)
    removable = (force or not is_used(folder)) and not inputs
    if recover:
        create_serialization_dir(params, folder, recover=True, force=False)
    for entry in set(folder.glob("*")) - inputs if force else ():
        (shutil.rmtree if entry.is_dir() and not entry.is_symlink() else Path.unlink)(entry)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (files or {}).items():
        content = text.encode(errors="backslashreplace")
        if not recover:
            (folder / name).write_bytes(content)
        elif name.endswith(".jsonl") and (folder / name).read_bytes() != content:
            raise SluError(f"The rows are not those in {folder / name}, so the run cannot resume.")
    try:
        with console.quiet(), runs.in_prepared_folder(archive):
            train_model(params, str(folder), recover=recover, return_model=False, **options)
    except Exception as error:
        # A mistake in the config or data leaves no folder behind to block the corrected command.
        if removable and mistake_in(error) is not None and not any(folder.glob("*.th")):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _inputs_in(folder: Path, params: Params, config_file: str | None) -> set[Path]:
    """The folder's entries that hold the config or the data."""
    given = [params.params.get(f"{split}_data_path") for split in ("train", "validation", "test")]
    names = [name for name in collapse([config_file, given]) if isinstance(name, str)]
    paths = [
        Path(name).expanduser().resolve()
        for each in names
        for name in (each, each.partition("#")[0])
    ]
    return {
        entry for entry in folder.glob("*") if any(p.is_relative_to(entry.resolve()) for p in paths)
    }
