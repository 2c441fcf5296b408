"""What is fitted after training: temperatures, a scope score and its threshold."""

from dataclasses import dataclass

from allennlp_slu.pipeline.arrays import packed, unpacked
from allennlp_slu.pipeline.calibration.scope import Scope, scope_from_arrays


@dataclass(frozen=True)
class Calibration:
    """Scores are divided by their temperature. A model abstains where `scope < threshold`."""

    intent_temperature: float = 1.0
    slot_temperature: float = 1.0
    scope: Scope | None = None
    threshold: float = 0.0

    def to_bytes(self) -> bytes:
        arrays = {} if self.scope is None else self.scope.to_arrays()
        return packed(
            intent_temperature=self.intent_temperature,
            slot_temperature=self.slot_temperature,
            threshold=self.threshold,
            **arrays,
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> "Calibration":
        with unpacked(content, "calibration") as stored:
            return cls(
                float(stored["intent_temperature"]),
                float(stored["slot_temperature"]),
                scope_from_arrays(stored),
                float(stored["threshold"]),
            )
