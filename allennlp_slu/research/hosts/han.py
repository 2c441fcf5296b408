"""Our reading of HAN (Chen et al. 2022), of which we found only abstracts.

They name stacked bilinear attention, over positions and over channels, ELU, and a layer that weighs
the two streams. The block here is X-Linear attention (Pan et al. 2020). How the parts are joined,
and every size, is unconfirmed.
"""

import torch

from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput
from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import TwoStreams
from allennlp_slu.research.hosts.layers import by_head, softmax_over


class BilinearBlock(torch.nn.Module):
    """LayerNorm(x + o), where for each head, with φ = ELU:

    M_ij = ReLU(W_m (φ(W_q x_i) ⊙ φ(W_k s_j)))
    o_i  = sigmoid(W_c mean_j M_ij) ⊙ φ(W_u x_i) ⊙ Σ_j softmax_j(wᵀ M_ij) φ(W_v s_j)
    """

    def __init__(self, width: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self._num_heads = num_heads
        head_dim = width // num_heads
        self.from_states = torch.nn.Linear(width, 2 * width)
        self.from_source = torch.nn.Linear(width, 2 * width)
        self.pairs = torch.nn.Linear(head_dim, max(head_dim // 2, 1))
        self.positions = torch.nn.Linear(self.pairs.out_features, 1, bias=False)
        self.channels = torch.nn.Linear(self.pairs.out_features, head_dim)
        self.norm = torch.nn.LayerNorm(width)
        self._dropout = QuickDropout(dropout)

    def _two(self, linear: torch.nn.Module, states: torch.Tensor) -> list[torch.Tensor]:
        halves = torch.nn.functional.elu(linear(states)).chunk(2, dim=-1)
        return [by_head(half, self._num_heads) for half in halves]

    def forward(
        self, states: torch.Tensor, source: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        queries, own = self._two(self.from_states, states)
        keys, values = self._two(self.from_source, source)
        visible = mask[:, None, None, :]
        # Shape: (batch_size, num_heads, n, n, head_dim / 2)
        pairs = self.pairs(queries.unsqueeze(3) * keys.unsqueeze(2)).relu() * visible.unsqueeze(-1)
        weights = softmax_over(self.positions(pairs).squeeze(-1), visible)
        gates = self.channels(pairs.sum(dim=3) / visible.sum(dim=3, keepdim=True)).sigmoid()
        attended = (gates * own * (weights @ values)).transpose(1, 2).flatten(2)
        return self.norm(states + self._dropout(attended))


@Interaction.register("han")
class Han(TwoStreams):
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
        self.intents_read_slots, self.slots_read_intents = (
            torch.nn.ModuleList(BilinearBlock(width, num_heads, dropout) for _ in range(num_layers))
            for _ in range(2)
        )
        self.gates = torch.nn.ModuleList(torch.nn.Linear(2 * width, width) for _ in range(2))
        self.feedforward = torch.nn.Sequential(
            torch.nn.Linear(width, 4 * width),
            torch.nn.ReLU(),
            torch.nn.Linear(4 * width, width),
            QuickDropout(dropout),
        )
        self.intent_norm = torch.nn.LayerNorm(width)
        self.slot_norm = torch.nn.LayerNorm(width)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        states, mask = self.projection(encoding.states), encoding.mask
        queries = intents, slots = (
            self.with_labels("intents", states),
            self.with_labels("slots", states),
        )
        for first, second in zip(self.intents_read_slots, self.slots_read_intents, strict=True):
            queries = intents, slots
            intents, slots = first(intents, slots, mask), second(slots, intents, mask)
        weighed = [
            gate(torch.cat([query, stream], dim=-1)).sigmoid() * stream
            for gate, query, stream in zip(self.gates, queries, (intents, slots), strict=True)
        ]
        fused = self.feedforward(weighed[0] + weighed[1])
        return self.answer(self.intent_norm(intents + fused), self.slot_norm(slots + fused), mask)
