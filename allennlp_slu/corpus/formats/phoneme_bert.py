"""A split of the Phoneme-BERT release: a folder of files whose lines run in parallel."""

from collections.abc import Iterator
from pathlib import Path

from allennlp_slu.corpus.lines import read_lines
from allennlp_slu.corpus.utterance import Place, Utterance
from allennlp_slu.errors import DataError

TEXTS = "en.classification.txt"
LABELS = "labels.classification.txt"
TRANSCRIPTS = "text_original.txt"
PHONEMES = "ph.classification.txt"


def read(folder: Path, encoding: str | None) -> Iterator[Utterance]:
    optional = [name for name in (TRANSCRIPTS, PHONEMES) if (folder / name).exists()]
    columns = {
        name: [line.strip() for _, line in read_lines(folder / name, encoding)]
        for name in (TEXTS, LABELS, *optional)
    }
    # Blank lines at the end of a file are no rows. Elsewhere a blank text is a row like any
    # other: the recogniser heard nothing.
    labels = columns[LABELS]
    count = max((number for number, label in enumerate(labels, start=1) if label), default=0)
    for name, lines in columns.items():
        if len(lines) < count or any(lines[count:]):
            raise DataError(
                f"{Place(str(folder / name), min(len(lines), count) + 1)}: this file has "
                f"{len(lines)} lines for the {count} of {LABELS}. They must run in parallel."
            )
    for index in range(count):
        row = {name: lines[index] for name, lines in columns.items()}
        if not any(row.values()):
            continue
        if not row[LABELS]:
            raise DataError(f"{Place(str(folder / LABELS), index + 1)}: the label is blank.")
        yield Utterance(
            row[TEXTS],
            intents=(row[LABELS],),
            transcript=row.get(TRANSCRIPTS),
            phonemes=row.get(PHONEMES),
            place=Place(str(folder / TEXTS), index + 1),
        )
