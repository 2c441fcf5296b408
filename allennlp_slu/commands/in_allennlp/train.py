"""`allennlp train`, with `-s` optional and a run that is pleasant to watch."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.commands.subcommand import Subcommand
from allennlp.commands.train import Train, train_model
from allennlp.common import Params
from allennlp.common.util import SigTermReceived

from allennlp_slu.compat import console
from allennlp_slu.storage.run_folder import check_usable

logger = logging.getLogger(__name__)


@Subcommand.register("train", exist_ok=True)
class SluTrain(Train):
    def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        folder = subparser._option_string_actions["--serialization-dir"]
        folder.required = False
        folder.help += " (default: runs/NAME, after the config file)"
        subparser.set_defaults(func=_train)
        return subparser


def _train(args: argparse.Namespace) -> None:
    try:
        params = Params.from_file(args.param_path, args.overrides)
    except (RuntimeError, OSError, ValueError) as error:
        raise SystemExit(f"Error: Cannot read {args.param_path}: {str(error).strip()}") from None
    folder = args.serialization_dir or str(Path("runs", Path(args.param_path).stem))
    options = {
        name: getattr(args, name)
        for name in ("node_rank", "include_package", "dry_run", "file_friendly_logging")
    }
    if params.params.get("type") != "slu":
        train_model(params, folder, recover=args.recover, force=args.force, **options)
        return
    with quiet_with_short_errors():
        check_usable(Path(folder), args.recover, args.force, "-s")
    train_on_the_console(params, Path(folder), args, config_file=args.param_path, **options)


def train_on_the_console(
    params: Params, folder: Path, args: argparse.Namespace, **options: Any
) -> None:
    # Importing AllenNLP's commands imports this module, and `running` imports those.
    from allennlp_slu.training.running import run_config

    try:
        with quiet_with_short_errors():
            folder = run_config(params, folder, recover=args.recover, force=args.force, **options)
    except (KeyboardInterrupt, SigTermReceived):
        flags = "--recover in place of --force" if args.force else "--recover"
        raise SystemExit(f"\nStopped. To resume, run the same command with {flags}.") from None
    if options.get("dry_run"):
        print(f"The config and data are in order. The vocabulary and log are in {folder}.")
    else:
        print(f"The model is in {folder / 'model.tar.gz'}")


@contextmanager
def quiet_with_short_errors() -> Iterator[None]:
    from allennlp_slu.training.running import mistake_in

    console.escape_what_cannot_be_shown()
    with console.quiet():
        try:
            yield
        except Exception as error:
            if (mistake := mistake_in(error)) is None:
                raise
            logger.info("Stopped by this error:", exc_info=True)
            raise SystemExit(f"Error: {mistake}") from None
