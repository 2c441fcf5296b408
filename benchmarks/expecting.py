"""Trains the defaults on RESTAURANTS-8K, with and without `expect`, and prints slot F1.

    python benchmarks/expecting.py 64 256 1024 [--dev]

`--dev` scores the rows of the largest training file that the smaller ones lack, in place of test.
"""

import argparse
import tempfile
import time

from small_data import Rows, rows

import allennlp_slu

FILES = {64: "train_7", 256: "train_5", 1024: "train_3"}
TARGETS = {64: 77, 256: 89, 1024: 93}


def without_expect(every: Rows) -> Rows:
    return [{key: value for key, value in row.items() if key != "expect"} for row in every]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="+", type=int, choices=FILES)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--only-with", action="store_true", help="skip the runs without expect")
    args = parser.parse_args()
    data = {size: rows(f"restaurants8k/{name}.json") for size, name in FILES.items()}
    dev = [row for row in data[1024] if row not in data[256] + data[64]]
    test = dev if args.dev else rows("restaurants8k/test.json")
    for size in args.sizes:
        for name, given in [("with", list), ("without", without_expect)][: 2 - args.only_with]:
            with tempfile.TemporaryDirectory() as folder:
                started = time.monotonic()
                model = allennlp_slu.train(given(data[size]), folder, method=args.method)
                seconds = time.monotonic() - started
            score = 100 * model.evaluate(given(test))["slot_f1"]
            target = f" (target {TARGETS[size]})" * (name == "with")
            print(
                f"{size:5} rows, {name:7} expect: {score:.1f}{target}, {seconds:.0f} s", flush=True
            )
