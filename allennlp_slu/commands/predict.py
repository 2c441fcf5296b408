"""`allennlp-slu predict`: one JSON line for each input line."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp_slu.commands.options import add_model_options, load_model
from allennlp_slu.commands.output import json_line
from allennlp_slu.corpus.requests import arriving_lines, request_from_line
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.frames.frame import Frame
from allennlp_slu.loading import LoadedModel


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="answer lines of text or JSON",
        description="Writes one JSON line for each input line, and exits with 1 if any failed.",
    )
    add_model_options(parser)
    parser.add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="UTF-8 text (default: standard input)"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    failed = total = 0
    with _open(args.file) as stream:
        model = load_model(args)
        for lines in arriving_lines(stream):
            for answer in _answers(model, lines):
                total += 1
                failed += isinstance(answer, Refusal)
                sys.stdout.buffer.write(json_line(answer.to_json()))
            sys.stdout.buffer.flush()
    if failed:
        print(f"{failed} of {total} lines failed. Each has an error in its place.", file=sys.stderr)
    return 1 if failed else 0


def _open(file: str) -> Any:
    try:
        return contextlib.nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb")
    except OSError as error:
        raise SluError(f"Cannot read {file}: {error.strerror}.") from error


def _answers(model: LoadedModel, lines: list[str]) -> Iterator[Frame | Refusal]:
    requests: list[dict[str, Any] | Refusal] = []
    for line in lines:
        try:
            requests.append(request_from_line(line))
        except Refusal as refusal:
            requests.append(refusal)
    answers = model.parse_many(each for each in requests if not isinstance(each, Refusal))
    return (each if isinstance(each, Refusal) else next(answers) for each in requests)
