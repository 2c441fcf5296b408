"""`allennlp-slu predict`: one JSON line for each input line."""

import argparse
import contextlib
import shutil
import sys
from pathlib import Path
from typing import Any

from tqdm import tqdm

from allennlp_slu.commands.options import add_examples_option, add_model_options, load_model
from allennlp_slu.corpus.formats.parsing.json_rows import json_line
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.pipeline.requests import arriving_lines, request_from_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Writes one JSON line for each input line, and exits with 1 if any failed."
    add_model_options(parser)
    add_examples_option(parser)
    parser.add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="UTF-8 text (default: standard input)"
    )


def run(args: argparse.Namespace) -> int:
    failed = total = 0
    with _open(args.file) as stream:
        model = load_model(args)
        with _progress(stream) as bar:
            for lines in arriving_lines(stream):
                requests: list[Any] = [request_from_line(line) for line in lines]
                for answer in model.parse_many(requests):
                    total += 1
                    failed += isinstance(answer, Refusal)
                    sys.stdout.buffer.write(json_line(answer.to_json()))
                    bar.update()
                sys.stdout.buffer.flush()
    if failed:
        print(f"{failed} of {total} lines failed. Each has an error in its place.", file=sys.stderr)
    return 1 if failed else 0


def _open(file: str) -> Any:
    try:
        return contextlib.nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb")
    except OSError as error:
        raise SluError(f"Cannot read {file}: {error.strerror}.") from error


def _progress(stream: Any) -> tqdm:
    """A bar on stderr, if that is a terminal on which no lines are typed or answered."""
    shown = sys.stderr.isatty() and not (stream.isatty() or sys.stdout.isatty())
    total = None
    if shown and stream.seekable():
        start = stream.tell()
        total = sum(map(len, arriving_lines(stream)))
        stream.seek(start)
    # A terminal that does not say its size would get no bar.
    columns, rows = shutil.get_terminal_size()
    return tqdm(total=total, unit="line", disable=not shown, ncols=columns, nrows=rows)
