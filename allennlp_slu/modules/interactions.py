"""What lies between the word states and the scores, and the losses that read its output."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from allennlp.data import Instance

from allennlp_slu.modules.encoding import Encoding, width_arguments
from allennlp_slu.modules.syntax_aware import pool
from allennlp_slu.modules.tasks import Tasks


class Stage(NamedTuple):
    """One round of predictions. An utterance-level intent has one position."""

    # Shape: (batch_size, num_positions, num_intents)
    intent_logits: torch.Tensor | None = None
    # Shape: (batch_size, num_positions)
    intent_mask: torch.Tensor | None = None
    # Shape: (batch_size, num_tokens, num_tags)
    slot_logits: torch.Tensor | None = None


class InteractionOutput(NamedTuple):
    # Every stage is trained, and the last is the prediction.
    stages: list[Stage]
    # The final word states. Shape: (batch_size, num_tokens, dim)
    states: torch.Tensor
    # What the intent decoder read. Shape: (batch_size, num_positions, dim)
    voters: torch.Tensor | None = None


class Interaction(torch.nn.Module, Registrable):
    """Everything between the word states and the scores. Provisional: this interface may change.

    Its constructor is offered `input_dim`, `tasks` and `vocab`. It owns its decoders, from
    `tasks.build_decoders`, because some models read scores or label vectors midway. It never
    sees gold labels.
    """

    default_implementation = "independent"

    # False makes `export` refuse it at once, without trying to trace it.
    exportable = True

    def before_training(self, instances: Iterable[Instance]) -> None:
        """The `slu` run calls this with the training data or, under `distributed`, its share."""

    def forward(self, encoding: Encoding) -> InteractionOutput:
        raise NotImplementedError


@Interaction.register("independent")
class Independent(Interaction):
    """Each task reads the encoding on its own, through dropout."""

    def __init__(self, input_dim: int, tasks: Tasks, dropout: float = 0.1) -> None:
        super().__init__()
        pooler = None if tasks.intents is None else tasks.intents.pooler
        self._voting = tasks.intents is not None and tasks.intents.voting
        self.pooler = None if pooler is None else pooler.construct(**width_arguments(input_dim))
        intent_dim = input_dim if self.pooler is None else self.pooler.get_output_dim()
        self.decoders = tasks.build_decoders({"intents": intent_dim, "slots": input_dim})
        self._dropout = torch.nn.Dropout(dropout)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        voters = intent_logits = intent_mask = slot_logits = None
        if "intents" in self.decoders:
            voters, intent_mask = self._voters(encoding)
            intent_logits = self.decoders["intents"](self._dropout(voters))
        if "slots" in self.decoders:
            slot_logits = self.decoders["slots"](self._dropout(encoding.states))
        stage = Stage(intent_logits, intent_mask, slot_logits)
        return InteractionOutput([stage], encoding.states, voters)

    def _voters(self, encoding: Encoding) -> tuple[torch.Tensor, torch.Tensor]:
        if self._voting:
            return encoding.states, encoding.mask
        pooled = encoding.summary if self.pooler is None else pool(self.pooler, encoding)
        return pooled.unsqueeze(1), encoding.mask.any(dim=1, keepdim=True)


class AuxiliaryLoss(torch.nn.Module, Registrable):
    """A term added to the loss, times `weight`. Provisional: this interface may change.

    Its constructor is offered `input_dim`, `tasks` and `vocab`.
    """

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__()
        self.weight = weight

    def forward(
        self, output: InteractionOutput, mask: torch.Tensor, gold: Mapping[str, torch.Tensor]
    ) -> torch.Tensor:
        """A scalar. `gold` holds the reader's `intents` and `tags`, where the data has them."""
        raise NotImplementedError
