"""The training settings for some data. docs/results.md has the dev scores behind them."""

import math
from dataclasses import dataclass

from allennlp_slu.recipes.encoders import Encoder
from allennlp_slu.recipes.profile import Profile

# Past this many labels, solving LCLR's system costs as much as the encoder.
_MOST_LCLR_LABELS = 1024
_SMALL_ENCODER_WIDTH = 512
_MOST_EPOCHS = 60
_LITTLE_DATA = 2000


@dataclass(frozen=True)
class Recipe:
    encoder: str
    epochs: int
    batch_size: int
    encoder_learning_rate: float
    decoder: dict[str, str | int]


def choose_recipe(profile: Profile, encoder: Encoder, epochs: int | None) -> Recipe:
    batch_size = 16 if profile.rows < _LITTLE_DATA else 32
    return Recipe(
        encoder=encoder.name,
        epochs=epochs or _epochs(profile, batch_size),
        batch_size=batch_size,
        encoder_learning_rate=_encoder_learning_rate(profile, encoder),
        decoder=_decoder(profile.labels, encoder.width),
    )


def _epochs(profile: Profile, batch_size: int) -> int:
    """More data takes fewer passes, and slots take more than intents."""
    words = max(profile.words, 1)
    epochs = min(2200 / words**0.5, 20) if profile.slots else 75 / words**0.25
    enough_steps = (300 if profile.slots else 150) / math.ceil(profile.rows / batch_size)
    return min(round(max(epochs, enough_steps, 2)), _MOST_EPOCHS)


def _encoder_learning_rate(profile: Profile, encoder: Encoder) -> float:
    """A sentence encoder has further to go for slots than for intents.

    With little data, what it knew before is what tells an unfamiliar utterance.
    """
    if encoder.width > _SMALL_ENCODER_WIDTH:
        return 5e-5
    if profile.rows < _LITTLE_DATA:
        return 2e-4 if profile.slots else 5e-5
    return 3e-4 if profile.slots else 2e-4


def _decoder(labels: int, width: int) -> dict[str, str | int]:
    if labels > _MOST_LCLR_LABELS:
        return {"type": "linear"}
    if labels <= width:
        return {"type": "lclr"}
    return {"type": "lclr", "basis_dim": labels + labels // 4}
