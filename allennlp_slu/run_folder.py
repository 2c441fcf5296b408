"""Keeps a new run from harming an earlier one."""

import itertools
import shlex
from pathlib import Path

from allennlp_slu.errors import SluError


def is_used(folder: Path) -> bool:
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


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
    if not is_used(folder):
        if recover:
            raise SluError(f"There is no run in {folder} to recover. Leave out {resume}.")
        return
    names = (Path(f"{folder}-{number}") for number in itertools.count(2))
    free = str(next(name for name in names if not is_used(name)))
    elsewhere = f"{flag} {shlex.quote(free)}" if flag else f"output={free!r}"
    if not ((folder / "config.json").is_file() and (folder / "meta.json").is_file()):
        raise SluError(
            f"{folder} exists and is not a training run, so it is left alone. "
            f"Choose another folder, as with {elsewhere}"
        )
    if recover or force:
        return
    finished = (folder / "metrics.json").exists() and (folder / "model.tar.gz").exists()
    choices = [
        *([] if finished else [f"To resume it, if it is no longer running, add {resume}"]),
        f"To keep it and train again, use {elsewhere}",
        f"To delete it and train again, add {replace}",
    ]
    state = "a finished" if finished else "an unfinished"
    raise SluError("\n  ".join([f"{folder} already exists, and holds {state} run.", *choices]))
