"""`allennlp predict`, with an answer for every line of the input."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.commands.predict import Predict, _get_predictor, _predict, _PredictManager
from allennlp.commands.subcommand import Subcommand
from allennlp.common import JsonDict
from allennlp.common.file_utils import cached_path, open_compressed

from allennlp_slu.commands.in_allennlp.manners import holds_our_model, our_manners
from allennlp_slu.commands.in_allennlp.threshold import add_threshold, apply_threshold
from allennlp_slu.corpus.requests import arriving_lines
from allennlp_slu.errors import SluError


@Subcommand.register("predict", exist_ok=True)
class SluPredict(Predict):
    def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        add_threshold(subparser)
        subparser.set_defaults(func=_run)
        return subparser


class _EveryLine(_PredictManager):
    """The stock manager drops blank lines, and stops at the first byte that it cannot decode."""

    def _get_json_data(self) -> Iterator[JsonDict]:
        piped = self._input_file == "-"
        source: Any = (
            contextlib.nullcontext(sys.stdin.buffer)
            if piped
            else open_compressed(self._input_file, "rb", encoding=None)
        )
        with source as stream:
            for lines in arriving_lines(stream):
                yield from map(self._predictor.load_line, lines)


def _run(args: argparse.Namespace) -> None:
    apply_threshold(args)
    if not holds_our_model(args.archive_file, needs_weights=not args.weights_file):
        return _predict(args)
    with our_manners():
        if args.silent and not args.output_file:
            raise SluError("--silent needs --output-file, or nothing would come out.")
        # The output is opened, and so emptied, before the input is read.
        if args.input_file != "-" and not args.use_dataset_reader:
            cached_path(args.input_file)
        if args.output_file and Path(args.output_file).resolve() == Path(args.input_file).resolve():
            raise SluError("--output-file is the input file, which it would erase.")
        _EveryLine(
            _get_predictor(args),
            args.input_file,
            args.output_file,
            args.batch_size,
            not args.silent,
            args.use_dataset_reader,
            args.multitask_head,
        ).run()
