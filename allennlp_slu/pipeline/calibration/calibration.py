"""What is fitted after training: temperatures, a scope score and its threshold."""

import io
import zipfile
from dataclasses import dataclass

import numpy

from allennlp_slu.errors import ArchiveError
from allennlp_slu.pipeline.calibration.scope import Scope


@dataclass(frozen=True)
class Calibration:
    """Scores are divided by their temperature. A model abstains where `scope < threshold`."""

    intent_temperature: float = 1.0
    slot_temperature: float = 1.0
    scope: Scope | None = None
    threshold: float = 0.0

    def to_bytes(self) -> bytes:
        arrays = {} if self.scope is None else self.scope.to_arrays()
        file = io.BytesIO()
        numpy.savez(
            file,
            allow_pickle=False,
            intent_temperature=self.intent_temperature,
            slot_temperature=self.slot_temperature,
            threshold=self.threshold,
            **arrays,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Calibration":
        try:
            with numpy.load(io.BytesIO(content), allow_pickle=False) as stored:
                return cls(
                    float(stored["intent_temperature"]),
                    float(stored["slot_temperature"]),
                    Scope.from_arrays(stored) if "centres" in stored else None,
                    float(stored["threshold"]),
                )
        except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
            raise ArchiveError("The model is damaged: its calibration is unreadable.") from error
