"""`allennlp-slu train`: from data to a model, as `init` and then `allennlp train` would go."""

import argparse
import shlex
from pathlib import Path

from allennlp_slu.api import check_allennlp
from allennlp_slu.commands.options import add_training_options, planned
from allennlp_slu.compat import console
from allennlp_slu.recipes.planning import KEPT_CONFIG
from allennlp_slu.storage.run_folder import check_usable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        f"Checks the data, chooses settings and trains. The config is kept as RUN/{KEPT_CONFIG}."
    )
    parser.add_argument("train", metavar="DATA", nargs="+", help="the training data")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="RUN", help="a folder")
    parser.add_argument("--force", action="store_true", help="replace the run that is in RUN")
    parser.add_argument("--recover", action="store_true", help="resume the run that is in RUN")
    add_training_options(parser)


def run(args: argparse.Namespace) -> int:
    check_allennlp("train")
    check_usable(folder := args.output.expanduser(), args.recover, args.force, "-o")
    with console.quiet():
        plan = planned(args)
        print(f"Chose the {plan.summary}", flush=True)
        from allennlp_slu.commands.in_allennlp.train import train_on_the_console
        from allennlp_slu.training.running import evaluated

        train_on_the_console(evaluated(plan.config), folder, args, files={KEPT_CONFIG: plan.config})
    print(f"\nTry it:\n  echo 'your utterance' | allennlp-slu predict {shlex.quote(str(folder))}")
    return 0
