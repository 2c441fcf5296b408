"""The one model: a backbone, an optional encoder, and an interaction that scores each task."""

from collections.abc import Container
from typing import Any, Optional

import torch
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Instance, TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Backbone, Seq2SeqEncoder
from allennlp.nn import InitializerApplicator, RegularizerApplicator
from allennlp.nn.util import move_to_device

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.metrics import FrameMetric
from allennlp_slu.modules import AuxiliaryLoss
from allennlp_slu.modules.encoding import Encoding, WordBackbone, width_arguments
from allennlp_slu.modules.interactions import Independent, Interaction, InteractionOutput, Stage
from allennlp_slu.modules.label_decoders import Lclr
from allennlp_slu.modules.syntax_aware import encode
from allennlp_slu.modules.tasks import IntentCounter, IntentTask, SlotTask, Tasks
from allennlp_slu.pipeline.network import Labels, Scores, by_row
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.stored_files import StoredFiles
from allennlp_slu.pipeline.tag_chain import Transitions


class CalibrationOptions(FromParams):
    """The `calibration` section of `joint_slu`.

    # Parameters

    out_of_scope_share : The share of real traffic that is taken to be out of scope. Where the data
        has such rows, the threshold is the one that gets the most of that traffic right.
    """

    def __init__(self, out_of_scope_share: float = 0.1) -> None:
        if not 0 < out_of_scope_share < 1:
            raise ConfigurationError("out_of_scope_share must be between 0 and 1.")
        self.out_of_scope_share = out_of_scope_share


@Model.register("joint_slu")
class JointSlu(Model):
    """Predicts an utterance's intents, its slots or both, from the `slu` reader's instances.

    # Parameters

    backbone : `slu_transformer` or `slu_embedder`.
    intents, slots : The tasks, each optional. See `IntentTask` and `SlotTask`.
    encoder : Any Seq2Seq encoder over the words, `syntax_aware` among them.
    interaction : What lies between the word states and the scores.
    auxiliary_losses : Further terms of the loss.
    calibration : If given, the `slu` run ends by fitting confidences and a threshold.
    threshold : The `scope` below which the model abstains, in place of the calibrated one.
    """

    default_predictor = "slu"

    def __init__(
        self,
        vocab: Vocabulary,
        backbone: Backbone,
        intents: Optional[IntentTask] = None,
        slots: Optional[SlotTask] = None,
        encoder: Optional[Lazy[Seq2SeqEncoder]] = None,
        interaction: Lazy[Interaction] = Lazy(Independent),
        auxiliary_losses: Optional[list[Lazy[AuxiliaryLoss]]] = None,
        initializer: InitializerApplicator = InitializerApplicator(),
        regularizer: Optional[RegularizerApplicator] = None,
        serialization_dir: Optional[str] = None,
        calibration: Optional[CalibrationOptions] = None,
        threshold: Optional[float] = None,
    ) -> None:
        super().__init__(vocab, regularizer, serialization_dir)
        if not isinstance(backbone, WordBackbone):
            raise ConfigurationError("joint_slu's backbone is `slu_transformer` or `slu_embedder`.")
        if intents is None and slots is None:
            raise ConfigurationError("joint_slu needs `intents`, `slots` or both.")
        self.intents = intents
        self.slots = slots
        self.backbone = backbone
        width = backbone.get_output_dim()
        self.encoder = None if encoder is None else encoder.construct(**width_arguments(width))
        if self.encoder is not None:
            width = self.encoder.get_output_dim()
        offered = {"input_dim": width, "tasks": Tasks(intents, slots), "vocab": vocab}
        self.interaction = interaction.construct(**offered)
        self.auxiliary_losses = torch.nn.ModuleList(
            loss.construct(**offered) for loss in auxiliary_losses or []
        )
        most = None if intents is None else intents.max_intents
        self.intent_counter = None if most is None else IntentCounter(width, most)
        intent_labels, tags = ([] if task is None else task.labels for task in (intents, slots))
        labels = Labels(intent_labels, tags, multi=intents is not None and intents.multi)
        folder = StoredFiles(serialization_dir).folder
        self.pipeline = Pipeline.from_disk(folder, labels=labels).with_threshold(threshold)
        self.calibration_options = calibration
        self._metric = FrameMetric(labels)
        initializer(self)

    def forward(
        self,
        tokens: TextFieldTensors,
        metadata: list[dict[str, Any]],
        ancestor_mask: torch.Tensor | None = None,
        **gold: torch.Tensor,
    ) -> dict[str, Any]:
        """Returns the last stage's logits, the `loss` if there are gold labels, and the `frames`.

        A training step has no frames, and so no metrics: decoding would leave a GPU idle.
        """
        utterances = [row["utterance"] for row in metadata]
        encoding = self.backbone.encode(tokens, ancestor_mask)
        output, named = self.score(encoding)
        result: dict[str, Any] = {k: v for k, v in named.items() if k in Stage._fields}
        if self.can_score(gold):
            if self.training and self.intents is not None:
                for utterance in utterances:
                    self.intents.check_trainable(utterance)
            result["loss"] = self._loss(output, encoding.mask, gold, utterances)
            if self.intents and self.intent_counter is not None:
                counting = self.intent_counter.loss(named["count_logits"], utterances)
                result["loss"] = result["loss"] + self.intents.loss_weight * counting
        if not (self.training and torch.is_grad_enabled()):
            rows = self._by_row(named, utterances)
            result["frames"] = list(map(self.pipeline.decode, utterances, rows))
            if "loss" in result:
                self._metric(result["frames"], utterances)
        return result

    def score(self, encoding: Encoding) -> tuple[InteractionOutput, dict[str, torch.Tensor]]:
        """All that follows the backbone: the interaction's output, and what decoding reads."""
        if self.encoder is not None:
            encoding = encode(self.encoder, encoding)
        output = self.interaction(encoding)
        named = {**output.stages[-1]._asdict(), "summary": encoding.summary}
        if self.intent_counter is not None:
            named["count_logits"] = self.intent_counter(encoding.summary)
        return output, {name: tensor for name, tensor in named.items() if tensor is not None}

    @torch.no_grad()
    def scores_of(self, instances: list[Instance]) -> list[Scores]:
        """What `forward` decodes into frames."""
        batch = Batch(instances)
        batch.index_instances(self.vocab)
        fields = move_to_device(batch.as_tensor_dict(), self._get_prediction_device())
        _, named = self.score(self.backbone.encode(fields["tokens"], fields.get("ancestor_mask")))
        return self._by_row(named, [row["utterance"] for row in fields["metadata"]])

    def _by_row(self, named: dict[str, torch.Tensor], utterances: list[Utterance]) -> list[Scores]:
        arrays = {name: tensor.detach().float().cpu().numpy() for name, tensor in named.items()}
        return by_row(arrays, utterances, self.transitions())

    def transitions(self) -> Transitions | None:
        return None if self.slots is None else self.slots.transitions()

    def freeze(self) -> None:
        """For a model that will train no more: works out once what depends on weights alone."""
        for module in self.eval().modules():
            if isinstance(module, Lclr):
                module.freeze()

    def can_score(self, fields: Container[str]) -> bool:
        """Whether instances with these fields have gold labels for a task of this model."""
        tasks = {"intents": self.intents, "tags": self.slots}
        return any(task is not None and name in fields for name, task in tasks.items())

    def _loss(
        self,
        output: InteractionOutput,
        mask: torch.Tensor,
        gold: dict[str, torch.Tensor],
        utterances: list[Utterance],
    ) -> torch.Tensor:
        terms = [loss.weight * loss(output, mask, gold) for loss in self.auxiliary_losses]
        for intent_logits, voters, slot_logits in output.stages:
            if (
                self.intents
                and intent_logits is not None
                and voters is not None
                and "intents" in gold
            ):
                terms.append(self.intents.loss(intent_logits, voters, gold["intents"], utterances))
            if self.slots and slot_logits is not None and "tags" in gold:
                terms.append(self.slots.loss(slot_logits, mask, gold["tags"]))
        return torch.stack(terms).sum()

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metric.get_metric(reset)
