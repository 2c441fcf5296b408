"""`allennlp evaluate`, printing the scores and little else."""

import argparse
import json
from typing import Any

from allennlp.commands.evaluate import Evaluate, evaluate_from_args
from allennlp.commands.subcommand import Subcommand

from allennlp_slu.commands.in_allennlp.manners import holds_our_model, our_manners
from allennlp_slu.commands.in_allennlp.threshold import add_threshold, apply_threshold
from allennlp_slu.errors import DataError


@Subcommand.register("evaluate", exist_ok=True)
class SluEvaluate(Evaluate):
    def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        add_threshold(subparser)
        subparser.set_defaults(func=_run)
        return subparser


def _run(args: argparse.Namespace) -> dict[str, Any]:
    apply_threshold(args)
    if not holds_our_model(args.archive_file, needs_weights=not args.weights_file):
        return evaluate_from_args(args)
    with our_manners():
        scores = evaluate_from_args(args)
        if not scores:
            raise DataError(f"{args.input_file} has no labels that this model can be scored on.")
    print(json.dumps(scores, indent=2))
    return scores
