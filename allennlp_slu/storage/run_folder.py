"""What a run's folder holds, and whether a new run may use it."""

import itertools
import shlex
from pathlib import Path

from allennlp_slu.errors import SluError
from allennlp_slu.storage.whole_files import PARTIAL_FILES
from allennlp_slu.storage.whole_folders import INCOMING, LOCK, REPLACEMENT, locked, newest

ARCHIVE = "model.tar.gz"
# The first file that a run writes.
DATA_RECORD = "data_record.json"


def is_used(folder: Path) -> bool:
    if not folder.is_dir():
        return folder.exists()
    ignored = (entry.name == LOCK or entry.match(PARTIAL_FILES) for entry in folder.iterdir())
    return not all(ignored)


def is_finished(folder: Path) -> bool:
    return all(newest(folder, name).is_file() for name in ("metrics.json", ARCHIVE))


def whole_model(path: Path) -> Path:
    """The path itself or, for a run whose files are half replaced, its archive."""
    return newest(path, ARCHIVE) if (path / INCOMING).is_dir() else path


def _is_run(folder: Path) -> bool:
    names = [[DATA_RECORD], ["config.json", "meta.json"]]
    return any(all((folder / name).is_file() for name in each) for each in names)


def check_usable(folder: Path, recover: bool, force: bool, flag: str | None) -> None:
    """Raises, with what to do instead, unless training may write to `folder`.

    `flag` is the option that names the folder, or `None` for a caller in Python.
    """
    resume, replace = ("--recover", "--force") if flag else ("recover=True", "force=True")
    if recover and force:
        raise SluError(f"Give {resume} or {replace}, not both.")
    if any(character in str(folder) for character in "[*?"):
        raise SluError(
            f"AllenNLP reads {folder} as a pattern, and would not find its checkpoints there. "
            "Choose a folder without [, * or ?."
        )
    if (folder / LOCK).is_file():
        with locked(folder, "training"):
            pass
    if not is_used(folder):
        if recover:
            raise SluError(f"There is no run in {folder} to recover. Leave out {resume}.")
        return
    names = (Path(f"{folder}-{number}") for number in itertools.count(2))
    free = str(next(name for name in names if not is_used(name)))
    elsewhere = f"{flag} {shlex.quote(free)}" if flag else f"output={free!r}"
    if not _is_run(folder):
        raise SluError(
            f"{folder} exists and is not a training run, so it is left alone. "
            f"Choose another folder, as with {elsewhere}"
        )
    if recover or force:
        return
    state = "a finished run" if is_finished(folder) else "an unfinished run"
    choices = [
        f"To keep it and train again, use {elsewhere}",
        f"To replace it, add {replace}",
    ]
    if _is_run(folder / REPLACEMENT):
        choices.insert(0, f"To resume the stopped run that was to replace it, add {resume}")
    elif not is_finished(folder):
        choices.insert(0, f"To resume it, add {resume}")
    raise SluError("\n  ".join([f"{folder} already exists, and holds {state}.", *choices]))
