"""Times learning from examples: after an edit, on export, for one answer, and at each size.

python benchmarks/quick_loop.py edit answer sizes
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

from small_data import DATA, Rows, rows, sample

import allennlp_slu

COMMAND = Path(sys.executable).with_name("allennlp-slu")
USERS_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
ROUNDS = 3


def command(*arguments: str, stdin: bytes = b"") -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    started = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([COMMAND, *arguments], stdin=subprocess.PIPE, **quiet) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.monotonic() - started, usage.ru_maxrss / 1024


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def write(every: Rows) -> str:
    Path("data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in every))
    return "data.jsonl"


def edit() -> None:
    data, spare = rows("slu://home-assistant/train"), iter(rows("slu://home-assistant/dev"))

    def edited() -> str:
        data[:2] = next(spare), next(spare)
        return write(data)

    print(f"The first training: {command('train', edited(), '-o', 'run')[0]:.1f} s")
    first = command("export", "run", "-o", "exported")[0]
    times = [
        (
            command("train", edited(), "-o", "run", "--force")[0],
            command("predict", "run/model.tar.gz", stdin=b"lights off")[0],
            command("export", "run", "-o", "exported", "--force")[0],
        )
        for _ in range(ROUNDS)
    ]
    train, predict, export = map(statistics.median, zip(*times, strict=True))
    print(f"After an edit: {train:.1f} s, {train / predict:.2f}x predict's {predict:.1f} s")
    print(f"Its export: {export:.1f} s, {first / export:.1f}x as fast as the first, {first:.1f} s")
    allennlp_slu.train(edited(), "run", force=True)
    quick = statistics.median(
        timed(allennlp_slu.train, edited(), "run", force=True) for _ in range(ROUNDS)
    )
    slow = timed(allennlp_slu.train, edited(), "tuned", method="fine-tune")
    print(f"In Python: {quick:.1f} s, {slow / quick:.1f}x as fast as fine-tune's {slow:.1f} s")


def answer() -> None:
    """Against fine-tuned exports with one encoder, whose time does not depend on their training."""
    for name in "clinc150", "snips":
        data = write(sample(rows(f"slu://{name}/train"), 2000))
        models = []
        for flags in ["--method", "examples"], ["--epochs", "1"]:
            command("train", data, "-o", "run", "--force", *flags)
            command("export", "run", "-o", folder := f"{name}{flags[0]}")
            models.append(allennlp_slu.load(folder))
        texts = [row.get("text") or " ".join(row["words"]) for row in rows(f"slu://{name}/dev")]
        times = [[timed(model.parse, text) for model in models] for text in texts[:700]]
        ours, tuned = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        print(f"{name}: {ours:.2f} ms, {ours / tuned:.2f}x the fine-tuned export's {tuned:.2f} ms")


def sizes() -> None:
    for name in "clinc150", "snips":
        distinct = [*{json.dumps(row): row for row in rows(f"slu://{name}/train")}.values()]
        for size in 300, 3000, 10_000:
            os.environ["XDG_CACHE_HOME"] = str(Path(f"cache-{name}-{size}").absolute())
            train = ["train", write(sample(distinct, size)), "-o", "run", "--method", "examples"]
            (first, memory), (again, _) = (command(*train, "--force") for _ in range(2))
            stored = sum(each.stat().st_size for each in Path("run/slu").glob("*.npz")) / 1e6
            print(
                f"{name}, {size} rows: {first:.0f} s, again {again:.0f} s, peak {memory:.0f} MB, "
                f"{stored:.0f} MB beside the encoder",
                flush=True,
            )


PARTS = {part.__name__: part for part in (edit, answer, sizes)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=PARTS)
    os.environ["SLU_DATA_DIR"] = str(DATA)
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            # The encoders stay where they are, and the cache of results starts empty.
            os.environ.setdefault("HF_HOME", str(USERS_CACHE / "huggingface"))
            os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
            PARTS[part]()
