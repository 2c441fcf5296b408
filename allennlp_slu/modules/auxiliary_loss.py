from collections.abc import Mapping

import torch
from allennlp.common import Registrable

from allennlp_slu.modules.interactions import InteractionOutput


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
