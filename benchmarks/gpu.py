"""Runs the GPU tests, trains a shipped config briefly, and times a step against `Trainer`.

    make test-gpu
    make test-gpu OPTIONS="--encoder tiny"

It uses the first GPU that CUDA_VISIBLE_DEVICES allows. With a tiny encoder or one in a folder, it
downloads nothing.
"""

import argparse
import contextlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import torch
from contenders.workload import BATCH_SIZE, LEARNING_RATE
from default_runs import BIN
from speed import measure

import allennlp_slu
from allennlp_slu.formats.sources import read_utterances

ROOT = Path(__file__).absolute().parent.parent
BUNDLED_DATA = "home-assistant"
# The first of the timed epochs only warms up.
TIMED_EPOCHS = 4
STEPS_IN_AN_EPOCH = 20
# A GPU and a CPU round differently, which may change an answer that was nearly a tie.
MOST_DIFFERENCES = 2


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def fields(**values: object) -> str:
    """Jsonnet that sets these hidden fields."""
    return "{" + ", ".join(f"{key}:: {json.dumps(each)}" for key, each in values.items()) + "}"


def tiny_parts() -> dict[str, object]:
    """The tests' encoder and parser, with random weights. LCLR needs more room than they have."""
    sys.path.append(str(ROOT))
    from tests import tiny

    return {
        "encoder": tiny.save_bert(Path("encoder").absolute(), max_pieces=512),
        "parser": {"type": "spacy", "model": tiny.save_parser(Path("parser").absolute())},
        "decoder": {"type": "lclr", "basis_dim": 160},
    }


def train_briefly(config: str) -> str:
    Path("brief.jsonnet").write_text(config + " + {test_data_path: null}")
    run(BIN / "allennlp", "train", "brief.jsonnet", "-s", "brief")
    metrics = json.loads(Path("brief/metrics.json").read_text())
    accuracy = metrics["best_validation_overall_accuracy"]
    return f"dev overall_accuracy {accuracy:.3f} after epoch {metrics['best_epoch'] + 1}."


def compare_answers(data: str, device: str) -> str:
    texts = [row.text for row in read_utterances(data)][:200]
    models = (allennlp_slu.load("brief", device=each) for each in (device, "cpu"))
    here, on_cpu = ([(e.intent, e.tags) for e in model.parse_many(texts)] for model in models)
    same = sum(first == second for first, second in zip(here, on_cpu, strict=True))
    agreement = f"Of {len(texts)} answers on {device}, a second copy on the CPU agrees with {same}."
    if len(texts) - same > MOST_DIFFERENCES:
        sys.exit(agreement)
    return agreement


def time_steps(data: str, parts: dict[str, object], device: str) -> list[str]:
    """Each contender learns the same rows' intents, in batches of like length."""
    rows = [row for row in read_utterances(data) if row.intents]
    lines = [json.dumps({"text": row.text, "label": row.intents[0]}) + "\n" for row in rows]
    lines = list(islice(cycle(lines), STEPS_IN_AN_EPOCH * BATCH_SIZE))
    Path("train.jsonl").write_text("".join(lines))
    Path("dev.jsonl").write_text("".join(lines[:BATCH_SIZE]))
    job = {"kind": "train", "encoder": parts["encoder"], "device": device, "epochs": TIMED_EPOCHS}
    results = {
        "transformers' `Trainer`": measure("through_transformers", model="hf", seed=1, **job)
    }
    for name, syntax in {"Ours": False, "Ours, with SAT": True}.items():
        own = {"syntax": syntax, "epochs": TIMED_EPOCHS, "decoder": "linear"}
        own |= {"batch_size": BATCH_SIZE, "encoder_learning_rate": LEARNING_RATE}
        Path("timed.jsonnet").write_text(
            f"""(import {json.dumps(str(ROOT / "training_configs/slu.libsonnet"))})
            + {fields(**parts | own)} + {{
              train_data_path: 'train.jsonl', validation_data_path: 'dev.jsonl',
              test_data_path: null,
            }}"""
        )
        results[name] = measure("through_allennlp", model="timed", config="timed.jsonnet", **job)
    precision = "mixed precision" if device == "cuda" else "float32"
    table = [f"| A step of {BATCH_SIZE} rows, in {precision} | Milliseconds |", "|---|---|"]
    for name, result in results.items():
        if result["device"] != device:
            sys.exit(f"{name} trained on {result['device']}, and not on {device}.")
        seconds = statistics.median(epoch["seconds"] for epoch in result["epochs"][1:])
        table.append(f"| {name} | {1000 * seconds / STEPS_IN_AN_EPOCH:.1f} |")
    return table


def require(device: str) -> None:
    # With several GPUs in sight, `Trainer` would use them all.
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    os.environ["CUDA_VISIBLE_DEVICES"] = first if device == "cuda" else ""
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit(
            f"torch {torch.__version__} finds no GPU, so nothing was run. It needs a CUDA build of "
            "torch and a driver that suits it. To try the same steps on the CPU, run: "
            'make test-gpu OPTIONS="--device cpu"'
        )
    if not importlib.util.find_spec("accelerate"):
        sys.exit("`Trainer` needs accelerate. Run: pip install -c constraints.txt accelerate")


def main(args: argparse.Namespace) -> None:
    started, config = time.monotonic(), args.config.absolute()
    require(args.device)
    if not config.is_file():
        sys.exit(f"There is no config {args.config}.")
    encoder, data = args.encoder, args.data
    if encoder == "tiny" or (encoder and Path(encoder).expanduser().is_dir()):
        encoder = encoder if encoder == "tiny" else str(Path(encoder).expanduser().absolute())
        data, os.environ["HF_HUB_OFFLINE"] = data or BUNDLED_DATA, "1"
    if folder := os.environ.get("SLU_DATA_DIR"):
        os.environ["SLU_DATA_DIR"] = str(Path(folder).absolute())
    run(sys.executable, "-m", "pytest", "-q", ROOT / "tests/gpu")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        parts = tiny_parts() if encoder == "tiny" else {"encoder": encoder} if encoder else {}
        brief = parts | {"epochs": args.epochs, "calibrate": True}
        brief |= {"data": data} if data else {}
        trained = train_briefly(f"(import {json.dumps(str(config))}) + {fields(**brief)}")
        stored = json.loads(Path("brief/config.json").read_text())
        agreement = compare_answers(stored["validation_data_path"], args.device)
        parts["encoder"] = stored["model"]["backbone"]["model_name"]
        table = time_steps(stored["train_data_path"], parts, args.device)
    on_gpu = args.device == "cuda"
    print(
        "",
        f"Device: {torch.cuda.get_device_name() if on_gpu else 'the CPU. No GPU was used'}.",
        f"torch {torch.__version__}, and the encoder {encoder or parts['encoder']}.",
        f"The GPU tests passed{'' if on_gpu else ' on their stand-in for a GPU'}.",
        f"{config.name}, on {stored['train_data_path']}: {trained}",
        agreement,
        "",
        *table,
        "",
        f"All this took {(time.monotonic() - started) / 60:.1f} minutes.",
        sep="\n",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries the steps with no GPU"
    )
    parser.add_argument(
        "--config",
        type=Path,
        default=ROOT / "training_configs/sat_lclr_atis.jsonnet",
        help="one that fine-tunes a transformer (default: sat_lclr_atis.jsonnet)",
    )
    parser.add_argument(
        "--encoder", help="tiny, a folder or a name on the Hub (default: the config's)"
    )
    parser.add_argument(
        "--data",
        help=f"the NAME in slu://NAME (default: the config's, or the bundled {BUNDLED_DATA} if the "
        "encoder is tiny or a folder)",
    )
    parser.add_argument(
        "--epochs", type=int, default=2, help="how long the config trains (default: 2)"
    )
    main(parser.parse_args())
