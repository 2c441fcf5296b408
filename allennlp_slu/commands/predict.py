"""`allennlp-slu predict`: one JSON line for each input line."""

import argparse
import contextlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp_slu.corpus.requests import arriving_lines, request_from_line
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.frames.frame import Frame
from allennlp_slu.loading import LoadedModel, load

# Some readers take these for line breaks, and lone surrogates have no UTF-8.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="answer lines of text or JSON",
        description="Writes one JSON line for each input line, and exits with 1 if any failed.",
    )
    parser.add_argument("model", metavar="MODEL", help="a model.tar.gz or a run folder")
    parser.add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="UTF-8 text (default: standard input)"
    )
    parser.add_argument("--threshold", type=float, help="abstain when `scope` is below this")
    parser.add_argument("--device", help="cpu, cuda or cuda:NUMBER (default: a GPU if present)")
    for unit in ("words", "characters"):
        parser.add_argument(
            f"--max-{unit}", type=int, metavar="N", help=f"refuse utterances of more {unit}"
        )
    parser.add_argument(
        "--include-package",
        action="append",
        metavar="PACKAGE",
        help="a package with components of your own",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    failed = total = 0
    with _open(args.file) as stream:
        with contextlib.redirect_stdout(sys.stderr):  # A user's package may print.
            model = load(
                args.model,
                threshold=args.threshold,
                device=args.device,
                include_package=args.include_package,
                max_words=args.max_words,
                max_characters=args.max_characters,
            )
        for lines in arriving_lines(stream):
            for answer in _answers(model, lines):
                total += 1
                failed += isinstance(answer, Refusal)
                line = json.dumps(answer.to_json(), ensure_ascii=False)
                line = _ESCAPED.sub(lambda match: f"\\u{ord(match.group()):04x}", line)
                sys.stdout.buffer.write(line.encode() + b"\n")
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
