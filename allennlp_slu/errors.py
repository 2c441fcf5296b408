"""The mistakes that a user can mend. Commands show them as one message, with no traceback."""

from typing import Any


class SluError(Exception):
    """The base of this package's errors."""


class DataError(SluError, ValueError):
    """A data file cannot be read. The message names the file and, where there is one, the line."""


class ArchiveError(SluError, ValueError):
    """A model is missing, damaged, not ours, or stored in a newer format."""


class Refusal(SluError, ValueError):
    """One utterance cannot be handled. `id` is the input's own, if it had one."""

    def __init__(self, reason: str, id: Any = None) -> None:
        super().__init__(reason)
        self.id = id

    def to_json(self) -> dict[str, Any]:
        return {"error": str(self)} if self.id is None else {"id": self.id, "error": str(self)}
