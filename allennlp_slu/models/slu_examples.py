"""The model that has no weights of its own to learn: a frozen encoder, and the examples."""

from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import ArchiveError
from allennlp_slu.models.slu_model import CalibrationOptions, SluModel
from allennlp_slu.modules.backbones import piece_tensors
from allennlp_slu.modules.sentence_encoder import SentenceEncoder
from allennlp_slu.modules.tasks import intent_labels, slot_labels
from allennlp_slu.pipeline.network import Labels
from allennlp_slu.pipeline.stored_files import StoredFiles


@Model.register("slu_examples")
class SluExamples(SluModel):
    """Answers by an utterance's likeness to the training rows. Its trainer is `slu_examples`.

    # Parameters

    model_name : A model on the Hugging Face Hub, or a folder. A sentence encoder is best.
    intents, slots : Which tasks it has.
    multi : Whether an utterance may have several intents.
    calibration, threshold : As in `joint_slu`.
    """

    sentence_encoder: SentenceEncoder

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        intents: bool = True,
        slots: bool = False,
        multi: bool = False,
        calibration: Optional[CalibrationOptions] = None,
        threshold: Optional[float] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        if not (intents or slots):
            raise ConfigurationError("slu_examples needs `intents`, `slots` or both.")
        labels = Labels(
            intent_labels(vocab) if intents else [], slot_labels(vocab) if slots else [], multi
        )
        super().__init__(vocab, labels, calibration, threshold, serialization_dir)
        if StoredFiles(serialization_dir).is_trained and self.pipeline.examples is None:
            raise ArchiveError("The model is damaged: it has no examples.")
        self.sentence_encoder = SentenceEncoder(model_name, slots, serialization_dir)

    def forward(
        self, tokens: TextFieldTensors, metadata: list[dict[str, Any]], **gold: torch.Tensor
    ) -> dict[str, Any]:
        """Returns the `frames`."""
        if self.pipeline.examples is None:
            raise ConfigurationError('slu_examples is trained by `type: "slu_examples"` alone.')
        utterances = [row["utterance"] for row in metadata]
        return {
            "frames": self._frames(
                self.named_scores(tokens, None, utterances), utterances, self.can_score(gold)
            )
        }

    def named_scores(
        self,
        tokens: TextFieldTensors,
        ancestor_mask: torch.Tensor | None,
        utterances: list[Utterance],
    ) -> dict[str, torch.Tensor]:
        return self.sentence_encoder(piece_tensors(tokens))
