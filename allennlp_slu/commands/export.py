"""`allennlp-slu export`: a folder that answers without torch."""

import argparse
from typing import Any

from allennlp_slu.api import load
from allennlp_slu.commands.options import (
    add_data_options,
    add_model_options,
    labelled_rows,
    load_archive,
)
from allennlp_slu.commands.output import add_output_option
from allennlp_slu.export.agreement import agreement_lines
from allennlp_slu.export.folder import check_replaceable, write_export
from allennlp_slu.export.packages import REQUIREMENTS, check_installed
from allennlp_slu.export.quantizing import quantize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Writes an ONNX graph, and all else that predict, report and serve need."
    add_model_options(parser, "ARCHIVE")
    add_output_option(parser, "FOLDER")
    parser.add_argument("--precision", choices=("int8", "float32"), default="int8")
    parser.add_argument(
        "--validation", metavar="DATA", help="show how far the answers to this data agree"
    )
    add_data_options(parser)


def run(args: argparse.Namespace) -> int:
    check_installed(["onnx", "onnxruntime", "onnxscript"], "export", "'allennlp-slu[export]'")
    check_replaceable(args.output, args.force)
    archive = load_archive(args)
    from allennlp_slu.export.tracing import exportable, traced

    network: Any = archive.answerer.network
    pipeline, model = exportable(archive.answerer.pipeline, network), network.model
    rows = [] if args.validation is None else labelled_rows(args.validation, archive, args)
    expected = list(archive.answerer.answer_labelled(rows))
    graph = traced(model, tokenizer := network.reader.piece_tokenizer(), pipeline)
    if args.precision == "int8":
        quantize(graph)
    size = write_export(
        args.output,
        pipeline,
        graph.SerializeToString(),
        tokenizer,
        model.transitions(),
        args.precision,
    )
    print(f"Wrote {args.output} ({args.precision}, {size / 1e6:.1f} MB).")
    print(f"The packages that it needs are listed in {args.output / REQUIREMENTS}")
    if rows:
        found = list(load(args.output).answerer.answer_labelled(rows))
        print(*agreement_lines(expected, found), sep="\n")
    return 0
