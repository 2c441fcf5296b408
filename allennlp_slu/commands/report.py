"""`allennlp-slu report`: a model's scores and errors on some data, as one HTML file."""

import argparse

from tqdm import tqdm

from allennlp_slu.commands.options import (
    add_data_options,
    add_model_options,
    labelled_rows,
    load_model,
)
from allennlp_slu.commands.output import add_output_option, check_output, write_output
from allennlp_slu.errors import DataError
from allennlp_slu.reports import page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Scores a model on labelled data, and writes one self-contained page."
    add_model_options(parser)
    parser.add_argument("data", metavar="DATA")
    add_output_option(parser, "report.html")
    add_data_options(parser)


def run(args: argparse.Namespace) -> int:
    check_output(args, [args.model, args.data], page.MARK)
    model = load_model(args)
    utterances = labelled_rows(args.data, model, args)
    # The page applies every threshold itself.
    answering = model.answerer.answer_labelled(utterances, threshold=0)
    answers = list(tqdm(answering, total=len(utterances), unit="row", leave=False, disable=None))
    if all(gold.intents is None and gold.slots is None for gold, _ in answers):
        raise DataError(f"{args.data} has no labels that this model can be scored on.")
    trained = sum(model.answerer.pipeline.training_texts.has([row.text for row in utterances]))
    caveat = None
    if trained:
        caveat = (
            f"{trained:,} of these {len(utterances):,} utterances were in the model's training "
            "data, so the scores are better than those on new utterances will be."
        )
        print(caveat)
    html = page.render(answers, model.threshold, args.model, args.data, caveat)
    write_output(args.output, [html.encode(errors="replace")])
    print(f"Wrote {args.output}")
    return 0
