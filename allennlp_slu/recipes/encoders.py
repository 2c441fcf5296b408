"""The pretrained encoder that a new config starts from."""

import re
from pathlib import Path
from typing import NamedTuple

from allennlp_slu.errors import SluError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_KNOWN_WIDTHS = {ENGLISH: 384, MULTILINGUAL: 384}


class Encoder(NamedTuple):
    name: str
    width: int


def is_english(language: str) -> bool:
    """For a code such as `en`, `de` or `zh-CN`."""
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", language):
        raise SluError(f"{language!r} is not a language code. Write one such as en, de or zh-CN.")
    return re.split("[-_]", language.lower())[0] in ("en", "eng")


def look_up(name: str) -> Encoder:
    """Reads the width from the encoder's config. A folder gets its absolute path."""
    if (folder := Path(name).expanduser()).is_dir():
        name = str(folder.absolute())
    if name in _KNOWN_WIDTHS:
        return Encoder(name, _KNOWN_WIDTHS[name])
    from transformers import AutoConfig

    try:
        return Encoder(name, AutoConfig.from_pretrained(name).hidden_size)
    except (OSError, ValueError, AttributeError) as error:
        raise unloadable(name, error) from error


def unloadable(name: str, error: Exception) -> SluError:
    return SluError(
        f"Cannot load the encoder {name!r}. Give a model on the Hugging Face Hub, or a folder "
        f"written by save_pretrained. transformers says: {error}"
    )
