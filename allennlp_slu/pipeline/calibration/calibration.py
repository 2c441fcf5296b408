"""What is fitted after training: temperatures, a scope score and its threshold."""

import io
import logging
import zipfile
from dataclasses import dataclass, replace

import numpy

from allennlp_slu.errors import ArchiveError, SluError
from allennlp_slu.pipeline.calibration.scope import Scope

logger = logging.getLogger(__name__)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise SluError(f"The threshold must be between 0 and 1, not {threshold}.")


@dataclass(frozen=True)
class Calibration:
    """Scores are divided by their temperature. A model abstains where `scope < threshold`."""

    intent_temperature: float = 1.0
    slot_temperature: float = 1.0
    scope: Scope | None = None
    threshold: float = 0.0

    def with_threshold(self, threshold: float) -> "Calibration":
        check_threshold(threshold)
        if threshold and self.scope is None:
            logger.warning(
                "This model was trained without `calibration`. It has no scope score, so it never "
                "abstains, at any threshold."
            )
        return replace(self, threshold=threshold)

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
