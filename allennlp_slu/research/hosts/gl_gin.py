import torch

from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import Host
from allennlp_slu.research.hosts.layers import by_head, hidden_layer, softmax_over, window
from allennlp_slu.research.hosts.recurrent import BiLstm


class _GraphHeads(torch.nn.Module):
    """Graph attention. A pair's score is a sum of one term for each end, so no pair is built."""

    def __init__(self, input_dim: int, num_heads: int, head_dim: int, dropout: float) -> None:
        super().__init__()
        self.projection = torch.nn.Linear(input_dim, num_heads * head_dim, bias=False)
        self.ends = torch.nn.Parameter(torch.randn(num_heads, head_dim, 2) / head_dim**0.5)
        self._dropout = QuickDropout(dropout)

    def forward(self, nodes: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        values = by_head(self.projection(nodes), len(self.ends))
        own, other = (values @ self.ends).unbind(dim=-1)
        scores = torch.nn.functional.leaky_relu(own.unsqueeze(3) + other.unsqueeze(2), 0.2)
        attended = self._dropout(softmax_over(scores, edges.unsqueeze(1))) @ values
        return torch.nn.functional.elu(attended.transpose(1, 2).flatten(2))


class _GraphNetwork(torch.nn.Module):
    def __init__(self, width: int, num_heads: int, head_dim: int, dropout: float) -> None:
        super().__init__()
        self.first = _GraphHeads(width, num_heads, head_dim, dropout)
        self.second = _GraphHeads(num_heads * head_dim, 1, width, dropout)
        self._dropout = QuickDropout(dropout)

    def forward(self, nodes: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        nodes = self._dropout(nodes)
        return nodes + self.second(self._dropout(self.first(nodes, edges)), edges)


def global_edges(elected: torch.Tensor, mask: torch.Tensor, reach: int) -> torch.Tensor:
    """Over the intents and then the words. An intent that was not elected sees only itself."""
    active = torch.cat([elected, mask], dim=1)
    edges = active.unsqueeze(2) & active.unsqueeze(1)
    edges[:, elected.size(1) :, elected.size(1) :] &= window(mask, reach)
    return edges | torch.eye(active.size(1), dtype=torch.bool, device=mask.device)


@Interaction.register("gl_gin")
class GlGin(Host):
    """GL-GIN (Qin et al. 2021): slots from a graph of nearby words, and one with the voted intents.

    # Parameters

    reach : How many words to each side a word is joined to.
    """

    votes = True

    def __init__(
        self,
        input_dim: int,
        tasks: Tasks,
        intent_width: int = 384,
        width: int = 128,
        num_heads: int = 4,
        head_dim: int = 64,
        reach: int = 2,
        dropout: float = 0.4,
    ) -> None:
        super().__init__(tasks)
        self._reach = reach
        self.intent_lstm = BiLstm(input_dim, intent_width, dropout)
        self.intent_hidden = hidden_layer(intent_width, intent_width)
        self.slot_lstm = BiLstm(input_dim + self.num_intents, width, dropout)
        self.local_graph = _GraphNetwork(width, num_heads, head_dim, dropout)
        self.global_graph = _GraphNetwork(width, num_heads, head_dim, dropout)
        self.intent_nodes = torch.nn.Parameter(torch.randn(self.num_intents, width))
        self.slot_hidden = hidden_layer(width, width)
        self.decoders = tasks.build_decoders({"intents": intent_width, "slots": width})
        self._dropout = QuickDropout(dropout)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        states, mask = encoding.states, encoding.mask
        voters = self.intent_hidden(self._dropout(self.intent_lstm(states, mask)))
        intents = self.decoders["intents"](voters)
        words = self.slot_lstm(torch.cat([states, intents], dim=-1), mask)
        words = self.local_graph(words, window(mask, self._reach))
        nodes = torch.cat([self.intent_nodes.expand(len(words), -1, -1), words], dim=1)
        edges = global_edges(self.elected(intents, mask), mask, self._reach)
        words = self.global_graph(nodes, edges)[:, self.num_intents :]
        slots = self.decoders["slots"](self.slot_hidden(words))
        return InteractionOutput([Stage(intents, mask, slots)], words, voters)
