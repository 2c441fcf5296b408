"""What a model is asked to predict: each task's options and its loss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Optional

import torch
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2VecEncoder

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.data.fields import INTENT_NAMESPACE, NO_LABEL
from allennlp_slu.errors import DataError
from allennlp_slu.modules.label_decoders import LabelDecoder, LinearDecoder


class IntentTask(FromParams):
    """The `intents` section of `joint_slu`.

    # Parameters

    pooler : Makes one vector of the words. With none, intents read the summary vector.
    multi, voting : Several intents, and voting by the words. Both must be false.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pooler: Optional[Lazy[Seq2VecEncoder]] = None,
        decoder: Lazy[LabelDecoder] = Lazy(LinearDecoder),
        multi: bool = False,
        voting: bool = False,
        loss_weight: float = 1.0,
    ) -> None:
        if multi or voting:
            raise ConfigurationError(
                "This release predicts one intent from a pooled vector: `multi` and `voting` "
                "must be false."
            )
        if loss_weight < 0:
            raise ConfigurationError(f"loss_weight must not be negative, but is {loss_weight}.")
        names = vocab.get_index_to_token_vocabulary(INTENT_NAMESPACE)
        self.labels: list[str] = [names[index] for index in range(len(names))]
        if not self.labels:
            raise DataError(
                "No utterance of the training data has an intent. In JSON Lines, write: "
                '{"text": "play jazz", "intent": "play_music"}'
            )
        self.pooler = pooler
        self.decoder = decoder
        self.loss_weight = loss_weight

    def check_trainable(self, utterance: Utterance) -> None:
        if len(utterance.intents or ()) > 1:
            raise DataError(
                f"{utterance.place}: the utterance has several intents, and the model predicts "
                "one. Keep one, or join them into one label."
            )

    def loss(self, logits: torch.Tensor, mask: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
        """Cross-entropy, averaged over the positions of rows with one known intent.

        `logits` and `mask` are a `Stage`'s, and `gold` is the reader's `intents`.
        """
        usable = mask & (gold[:, :1] != NO_LABEL) & (gold[:, 1:] == NO_LABEL).all(1, keepdim=True)
        total = torch.nn.functional.cross_entropy(
            logits.float().flatten(0, 1),
            torch.where(usable, gold[:, :1], NO_LABEL).flatten(),
            ignore_index=NO_LABEL,
            reduction="sum",
        )
        return self.loss_weight * total / usable.sum().clamp(min=1)


@dataclass(frozen=True)
class Tasks:
    """A model's tasks, as an `Interaction` sees them."""

    intents: IntentTask

    def build_decoders(self, widths: Mapping[str, int]) -> torch.nn.ModuleDict:
        """A decoder for each named task, built in one call so that they may share a basis."""
        decoders = torch.nn.ModuleDict()
        for name, width in widths.items():
            task = getattr(self, name)
            decoders[name] = task.decoder.construct(input_dim=width, num_labels=len(task.labels))
        return decoders
