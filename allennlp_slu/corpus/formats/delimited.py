"""CSV and TSV. The separator is the one under which the header names its columns."""

import contextlib
import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from allennlp_slu.corpus.formats.parsing import table
from allennlp_slu.corpus.formats.parsing.lines import read_lines
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError, Place

_SEPARATORS = ",;\t|"


def read(path: Path, options: ReadOptions) -> list[Utterance]:
    lines = read_lines(path, options.encoding)
    top = list(itertools.islice(lines, table.HEADER_ROWS))
    # A file with one column has no separator in its header, so its name decides.
    order = "\t" + _SEPARATORS if path.suffix.lower() == ".tsv" else _SEPARATORS
    split = {each: [(place, _cells(line, each)) for place, line in top] for each in order}
    headers = {each: table.find_header(rows, options) for each, rows in split.items()}
    separator = max(order, key=lambda each: headers[each][0])
    found, index = headers[separator]
    if not found:
        widest = max(split.values(), key=lambda rows: sum(len(cells) for _, cells in rows))
        raise table.no_header(widest, str(path), options)
    spaced = f"{separator} " in top[index][1]
    rows = _rows(itertools.chain(top[index + 1 :], lines), separator, spaced)
    return table.read(split[separator][index], rows, options)


def _cells(line: str, separator: str) -> dict[int, str]:
    with contextlib.suppress(csv.Error):
        return dict(enumerate(next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
    return {}


def _rows(lines: Iterable[tuple[Place, str]], separator: str, spaced: bool) -> Iterator[table.Row]:
    # A quoted cell may go on over several lines. A row's place is its first.
    places: list[Place] = []

    def texts() -> Iterator[str]:
        for place, line in lines:
            places.append(place)
            yield line + "\n"

    try:
        for cells in csv.reader(texts(), delimiter=separator, skipinitialspace=spaced, strict=True):
            yield places[0], dict(enumerate(cells))
            places.clear()
    except csv.Error as error:
        raise DataError(
            f"{places[0]}: the row cannot be read ({error}). A cell that starts with a double "
            "quote must end with one, and any inside it are doubled."
        ) from None
