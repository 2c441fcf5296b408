"""Trains `init`'s defaults on benchmarks, and prints the test scores beside our targets.

    python benchmarks/accuracy.py atis clinc150

A finished run in runs/NAME is scored as it is. `xsid_zh` needs xSID's zh.test.conll and
zh.valid.conll in SLU_DATA_DIR's format_xsid/.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from default_runs import BIN, published_splits, trained

DATA = Path(os.environ.get("SLU_DATA_DIR", "."))
XSID = DATA / "format_xsid"


class Benchmark(NamedTuple):
    init_flags: list[str]
    test: str
    # The least of each score, but the most of an error.
    targets: dict[str, float]
    abstains: bool = False


def named(name: str, abstains: bool = False, **targets: float) -> Benchmark:
    return Benchmark(published_splits(name), f"slu://{name}/test", targets, abstains)


BENCHMARKS = {
    "atis": named("atis", slot_f1=0.953, intent_accuracy=0.975, overall_accuracy=0.875),
    "snips": named("snips", slot_f1=0.955, intent_accuracy=0.981, overall_accuracy=0.9),
    "mixatis": named("mixatis", overall_accuracy=0.52),
    "mixatis_apart": Benchmark(
        ["--train", "slu://mixatis/train"], "slu://mixatis/test", {"overall_accuracy": 0.52}
    ),
    "mixsnips": named("mixsnips", overall_accuracy=0.79),
    "clinc150": named(
        "clinc150",
        abstains=True,
        in_scope_accuracy=0.945,
        out_of_scope_recall=0.8,
        intent_calibration_error=0.02,
    ),
    # Of xSID's two Chinese evaluation files, the larger stands in for a training set.
    "xsid_zh": Benchmark(
        ["--train", f"{XSID}/zh.test.conll", "--language", "zh", "--method", "fine-tune"],
        f"{XSID}/zh.valid.conll",
        {},
    ),
}


def measure(name: str, benchmark: Benchmark) -> bool:
    run = trained(name, benchmark.init_flags)
    output = run / "test_scores.json"
    evaluate = ["evaluate", run, benchmark.test, "--output-file", output]
    evaluate += [] if benchmark.abstains else ["--threshold", "0"]
    subprocess.run([BIN / "allennlp", *evaluate], check=True, capture_output=True)
    scores, met = json.loads(output.read_text()), True
    for metric, score in scores.items():
        verdict = ""
        if (target := benchmark.targets.get(metric)) is not None:
            reached = score <= target if metric.endswith("error") else score >= target
            verdict, met = f"target {target}: {'met' if reached else 'MISSED'}", met and reached
        print(f"{name:12} {metric:26} {score:.4f}  {verdict}")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+", choices=BENCHMARKS)
    outcomes = [measure(name, BENCHMARKS[name]) for name in parser.parse_args().names]
    sys.exit(not all(outcomes))
