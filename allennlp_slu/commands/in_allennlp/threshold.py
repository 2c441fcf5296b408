"""`--threshold` for `allennlp evaluate` and `allennlp predict`."""

import argparse
import json

from allennlp.common.params import parse_overrides


def add_threshold(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold", type=float, help="for a joint_slu model: abstain when `scope` is below this"
    )


def apply_threshold(args: argparse.Namespace) -> None:
    if args.threshold is not None:
        overrides = {**parse_overrides(args.overrides), "model.threshold": args.threshold}
        args.overrides = json.dumps(overrides)
