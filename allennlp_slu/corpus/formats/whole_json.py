"""A file that is one JSON document, whose shape tells its format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp_slu.corpus.formats import clinc, jsonl, polyai, snips_json
from allennlp_slu.corpus.formats.parsing.bad_rows import one_row
from allennlp_slu.corpus.formats.parsing.json_document import read_json
from allennlp_slu.corpus.formats.parsing.nodes import Fields, Items, expect
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Item
from allennlp_slu.errors import DataError, Place


def read(path: Path, options: ReadOptions) -> Iterator[Item]:
    document, start = read_json(path, options.encoding), Place(str(path), 1)
    fields = document if isinstance(document, Fields) else Fields()
    first = next((each[0] for each in fields.values() if isinstance(each, Items) and each), None)
    chunked = isinstance(first, Fields) and "data" in map(str.lower, first)
    if options.format == "clinc" or (options.format != "snips_json" and isinstance(first, Items)):
        return clinc.read(document, start, options)
    if options.format == "snips_json" or chunked or snips_json.is_dataset(fields):
        return snips_json.read(document, start, options)
    if isinstance(document, Items):
        return jsonl.from_rows(_rows(document, options), options)
    raise DataError(
        f"{start}: this JSON is neither Snips', CLINC150's nor a list of rows. Our own format has "
        'one object on each line, such as {"text": "hello", "intent": "greet"}.'
    )


def _rows(document: Items, options: ReadOptions) -> Iterator[tuple[Place, dict[str, Any]]]:
    as_ours: Any = dict
    if options.format == "restaurants8k" or polyai.is_restaurants(document):
        as_ours = polyai.restaurants_row
    elif options.format == "nlupp" or polyai.is_nlupp(document):
        as_ours = polyai.nlupp_row
    for item in document:
        with one_row(document.place, options):
            row = expect(Fields, item, "a row", document.place)
            yield row.place, as_ours(row)
