"""`allennlp-slu convert`: any format to our JSON Lines."""

import argparse
import logging
from dataclasses import replace

from allennlp_slu.commands.options import add_data_options, data_options
from allennlp_slu.commands.output import add_output_option, check_output, write_output
from allennlp_slu.corpus.formats.parsing.json_rows import json_line
from allennlp_slu.corpus.sources import pooled, read_corpus
from allennlp_slu.corpus.utterance import Corpus, Utterance, synonyms_in
from allennlp_slu.reports.overview import counted
from allennlp_slu.syntax.words import folded
from allennlp_slu.values.synonyms import SlotValues

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Writes one line for each example, in order."
    parser.add_argument("data", metavar="DATA", nargs="+")
    add_output_option(parser, "OUT.jsonl")
    add_data_options(parser)


def run(args: argparse.Namespace) -> int:
    check_output(args, args.data)
    corpus = pooled(read_corpus(source, data_options(args)) for source in args.data)
    rows = _with_listed_values(corpus) if corpus.synonyms else corpus.utterances
    if corpus.types:
        logger.warning(
            "%s: JSON Lines has no slot types, so the output lacks this one (%s in all). Training "
            "on the original keeps them.",
            *(corpus.types[0].place, counted(len(corpus.types), "such type")),
        )
    write_output(args.output, (json_line(row.to_json()) for row in rows))
    if args.output.is_file():
        print(f"Wrote {counted(len(rows), 'utterance')} to {args.output}")
    return 0


def _with_listed_values(corpus: Corpus) -> list[Utterance]:
    """Our format has no list of synonyms, so their values go on the slots that they apply to."""
    values, rows, used = SlotValues.fit(synonyms_in(corpus)), [], set()
    for row in corpus.utterances:
        slots = []
        for slot in row.slots or ():
            text = row.text[slot.start : slot.end]
            used |= {(slot.name, folded(text)), (None, folded(text))}
            value = values.value_of(slot.name, text)
            slots.append(
                replace(slot, value=value) if slot.value is None and value != text else slot
            )
        rows.append(replace(row, slots=tuple(slots)) if slots else row)
    lost = [
        s for s in corpus.synonyms if s.text != s.value and (s.slot, folded(s.text)) not in used
    ]
    if lost:
        logger.warning(
            "%s: the synonym %r is in no example's slot, so the output lacks it (%s in all). "
            "Training on the original keeps them.",
            *(lost[0].place, lost[0].text, counted(len(lost), "such synonym")),
        )
    return rows
