import torch

from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import TwoStreams
from allennlp_slu.research.hosts.layers import AttentionBlock, WindowFeedForward


class _Block(torch.nn.Module):
    def __init__(self, width: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.intents_read_slots = AttentionBlock(width, num_heads, dropout, key_dim=2 * width)
        self.slots_read_intents = AttentionBlock(width, num_heads, dropout, key_dim=2 * width)
        self.feedforward = WindowFeedForward(width, dropout)
        self.intent_norm = torch.nn.LayerNorm(width)
        self.slot_norm = torch.nn.LayerNorm(width)

    def forward(
        self, intents: torch.Tensor, slots: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        intents, slots = (
            self.intents_read_slots(intents, slots, mask.unsqueeze(1)),
            self.slots_read_intents(slots, intents, mask.unsqueeze(1)),
        )
        shared = self.feedforward(intents, slots, mask)
        return self.intent_norm(intents + shared), self.slot_norm(slots + shared)


@Interaction.register("co_interactive")
class CoInteractive(TwoStreams):
    """The Co-Interactive Transformer (Qin et al. 2021): each task's stream attends to the other's.

    Unlike the reference, it adds no start and end tokens, and its max-pool leaves out padding.
    """

    def __init__(
        self,
        input_dim: int,
        tasks: Tasks,
        width: int = 128,
        num_heads: int = 8,
        num_layers: int = 2,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(input_dim, tasks, width)
        self.blocks = torch.nn.ModuleList(
            _Block(width, num_heads, dropout) for _ in range(num_layers)
        )

    def forward(self, encoding: Encoding) -> InteractionOutput:
        intents = slots = states = self.projection(encoding.states)
        for block in self.blocks:
            intents, slots = block(
                self.with_labels("intents", intents),
                self.with_labels("slots", slots),
                encoding.mask,
            )
        return self.answer(intents + states, slots + states, encoding.mask)
