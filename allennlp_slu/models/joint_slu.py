"""The one model: a backbone, an optional encoder, and an interaction that scores each task."""

from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Backbone, Seq2SeqEncoder
from allennlp.nn import InitializerApplicator, RegularizerApplicator

from allennlp_slu.frames.decoding import decode_frame
from allennlp_slu.metrics import FrameMetric
from allennlp_slu.modules import AuxiliaryLoss
from allennlp_slu.modules.backbones import WordBackbone
from allennlp_slu.modules.encoding import Encoding, mean_of_words, width_arguments
from allennlp_slu.modules.interactions import Independent, Interaction, InteractionOutput
from allennlp_slu.modules.syntax_aware import encode
from allennlp_slu.modules.tasks import IntentTask, Tasks


@Model.register("joint_slu")
class JointSlu(Model):
    """Predicts an utterance's intent from the `slu` reader's instances.

    # Parameters

    backbone : `slu_transformer` or `slu_embedder`.
    intents : The intent task. See `IntentTask`.
    slots : Must be absent: this release does not predict slots.
    encoder : Any Seq2Seq encoder over the words, `syntax_aware` among them.
    interaction : What lies between the word states and the scores.
    auxiliary_losses : Further terms of the loss.
    """

    default_predictor = "slu"

    def __init__(
        self,
        vocab: Vocabulary,
        backbone: Backbone,
        intents: Optional[IntentTask] = None,
        slots: Optional[dict[str, Any]] = None,
        encoder: Optional[Lazy[Seq2SeqEncoder]] = None,
        interaction: Lazy[Interaction] = Lazy(Independent),
        auxiliary_losses: Optional[list[Lazy[AuxiliaryLoss]]] = None,
        initializer: InitializerApplicator = InitializerApplicator(),
        regularizer: Optional[RegularizerApplicator] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(vocab, regularizer, serialization_dir)
        if not isinstance(backbone, WordBackbone):
            raise ConfigurationError("joint_slu's backbone is `slu_transformer` or `slu_embedder`.")
        if intents is None or slots is not None:
            raise ConfigurationError(
                "This release predicts intents only: give joint_slu `intents`, and no `slots`."
            )
        self.tasks = Tasks(intents)
        self.backbone = backbone
        width = backbone.get_output_dim()
        self.encoder = None if encoder is None else encoder.construct(**width_arguments(width))
        if self.encoder is not None:
            width = self.encoder.get_output_dim()
        offered = {"input_dim": width, "tasks": self.tasks, "vocab": vocab}
        self.interaction = interaction.construct(**offered)
        self.auxiliary_losses = torch.nn.ModuleList(
            loss.construct(**offered) for loss in auxiliary_losses or []
        )
        self._metric = FrameMetric()
        initializer(self)

    def forward(
        self,
        tokens: TextFieldTensors,
        metadata: list[dict[str, Any]],
        ancestor_mask: torch.Tensor | None = None,
        **gold: torch.Tensor,
    ) -> dict[str, Any]:
        """Returns `intent_logits`, the `frames` and, given gold `intents`, the `loss`."""
        utterances = [row["utterance"] for row in metadata]
        encoding = Encoding(**self.backbone(tokens), ancestor_mask=ancestor_mask)
        if self.encoder is not None:
            encoding = encode(self.encoder, encoding)
        output = self.interaction(encoding)
        last = output.stages[-1]
        # Shape: (batch_size, num_intents)
        logits = mean_of_words(last.intent_logits.float(), last.intent_mask)
        frames = [
            decode_frame(utterance, row, self.tasks.intents.labels)
            for utterance, row in zip(utterances, logits.detach().cpu().numpy(), strict=True)
        ]
        result: dict[str, Any] = {"intent_logits": logits, "frames": frames}
        if "intents" in gold:
            if self.training:
                for utterance in utterances:
                    self.tasks.intents.check_trainable(utterance)
            result["loss"] = self._loss(output, encoding.mask, gold)
            self._metric(frames, utterances)
        return result

    def _loss(
        self, output: InteractionOutput, mask: torch.Tensor, gold: dict[str, torch.Tensor]
    ) -> torch.Tensor:
        terms = [
            self.tasks.intents.loss(stage.intent_logits, stage.intent_mask, gold["intents"])
            for stage in output.stages
        ]
        terms += [loss.weight * loss(output, mask, gold) for loss in self.auxiliary_losses]
        return torch.stack(terms).sum()

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metric.get_metric(reset)
