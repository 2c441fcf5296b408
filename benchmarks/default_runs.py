"""Trains what `init` writes, through the commands that a user runs."""

import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent


def published_splits(name: str) -> list[str]:
    """`init`'s flags for a named benchmark."""
    return ["--train", f"slu://{name}/train", "--validation", f"slu://{name}/dev"]


def trained(name: str, init_flags: list[str], fields: str = "") -> Path:
    """runs/NAME, which is left as it is if it has finished. `fields` are added to its config."""
    run, config = Path("runs", name), Path("runs", f"{name}.jsonnet")
    if not (run / "model.tar.gz").exists():
        init = ["init", *init_flags, "-o", config, "--force"]
        subprocess.run([BIN / "allennlp-slu", *init], check=True)
        config.write_text(f"{config.read_text('utf-8')} + {{{fields}}}\n", "utf-8")
        started = time.monotonic()
        subprocess.run([BIN / "allennlp", "train", config], check=True)
        print(f"{name}: trained in {(time.monotonic() - started) / 60:.1f} min")
    return run
