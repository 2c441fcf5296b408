"""`allennlp-slu explain`: a picture of where a model attends in one utterance."""

import argparse

from allennlp_slu.commands.options import add_model_options, load_archive
from allennlp_slu.commands.output import add_output_option, check_output, write_output
from allennlp_slu.errors import SluError
from allennlp_slu.reports import attention


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Draws the dependency tree, and the backbone's attention beside the syntax-aware attention."
    )
    add_model_options(parser, "ARCHIVE")
    parser.add_argument("text", metavar="TEXT")
    add_output_option(parser, "attention.png")


def run(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() != ".png":
        raise SluError(f"The picture is a PNG file, so {args.output} must end in .png.")
    check_output(args, [args.model], attention.MARK)
    answerer = load_archive(args).answerer
    from allennlp_slu.reports.attention_recording import record_attention

    recorded = record_attention(answerer, args.text)
    write_output(args.output, [attention.draw(recorded)])
    if recorded.syntax is None:
        print("This model has no syntax-aware layer, so only the backbone's attention is drawn.")
    print(f"Wrote {args.output}")
    return 0
