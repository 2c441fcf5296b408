"""How a fitted part stores its arrays."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy

from allennlp_slu.errors import ArchiveError


def packed(**arrays: Any) -> bytes:
    file = io.BytesIO()
    numpy.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


@contextmanager
def unpacked(content: bytes, part: str) -> Iterator[Mapping[str, Any]]:
    try:
        with numpy.load(io.BytesIO(content), allow_pickle=False) as arrays:
            yield arrays
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise ArchiveError(f"The model is damaged: its {part} is unreadable.") from error
