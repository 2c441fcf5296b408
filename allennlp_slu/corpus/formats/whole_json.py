"""A file that is one JSON document, whose shape tells its format."""

from collections.abc import Iterator
from pathlib import Path

from allennlp_slu.corpus.formats import clinc, jsonl, snips_json
from allennlp_slu.corpus.formats.parsing.json_document import read_json
from allennlp_slu.corpus.formats.parsing.nodes import Fields, Items, expect
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError, Place
from allennlp_slu.values.synonyms import Synonym


def read(path: Path, options: ReadOptions) -> Iterator[Utterance | Synonym]:
    document, start = read_json(path, options.encoding), Place(str(path), 1)
    fields = document if isinstance(document, Fields) else Fields()
    first = next((each[0] for each in fields.values() if isinstance(each, Items) and each), None)
    chunked = isinstance(first, Fields) and "data" in map(str.lower, first)
    if options.format == "clinc" or (options.format != "snips_json" and isinstance(first, Items)):
        return clinc.read(document, start)
    if options.format == "snips_json" or chunked or snips_json.is_dataset(fields):
        return snips_json.read(document, start)
    if isinstance(document, Items):
        rows = (expect(Fields, item, "a row", document.place) for item in document)
        return jsonl.from_rows(((row.place, row) for row in rows), options)
    raise DataError(
        f"{start}: this JSON is neither Snips', CLINC150's nor a list of rows. Our own format has "
        'one object on each line, such as {"text": "hello", "intent": "greet"}.'
    )
