"""What may be the name of an intent, a slot or a role."""

import re
from typing import Any

from allennlp_slu.corpus.tags import ROLE_MARK
from allennlp_slu.errors import Refusal

# A vocabulary file holds one label on each line, in UTF-8.
_UNSTORABLE = re.compile(f"[{ROLE_MARK}\0\r\n\ud800-\udfff]")


def checked_label(value: Any, what: str) -> str:
    """The label exactly as it was typed."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Refusal(f"{what} must be a string.")
    label = str(value)
    if not label.strip():
        raise Refusal(f"{what} is blank.")
    if _UNSTORABLE.search(label):
        raise Refusal(f"{what} has a line break or a character that is not text.")
    return label


def optional_label(value: Any, what: str) -> str | None:
    return None if value in (None, "") else checked_label(value, what)
