import torch

from allennlp_slu.modules.encoding import Encoding, width_arguments
from allennlp_slu.modules.interactions.interaction import Interaction, InteractionOutput, Stage
from allennlp_slu.modules.syntax_aware import pool
from allennlp_slu.modules.tasks import Tasks


@Interaction.register("independent")
class Independent(Interaction):
    """Each task reads the encoding on its own, through dropout."""

    def __init__(self, input_dim: int, tasks: Tasks, dropout: float = 0.1) -> None:
        super().__init__()
        pooler = tasks.intents.pooler
        self.pooler = None if pooler is None else pooler.construct(**width_arguments(input_dim))
        intent_dim = input_dim if self.pooler is None else self.pooler.get_output_dim()
        self.decoders = tasks.build_decoders({"intents": intent_dim})
        self._dropout = torch.nn.Dropout(dropout)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        pooled = encoding.summary if self.pooler is None else pool(self.pooler, encoding)
        logits = self.decoders["intents"](self._dropout(pooled).unsqueeze(1))
        stage = Stage(logits, encoding.mask.any(dim=1, keepdim=True))
        return InteractionOutput([stage], encoding.states)
