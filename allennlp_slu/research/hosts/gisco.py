from collections.abc import Iterable

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import Instance

from allennlp_slu.corpus.tags import OUTSIDE
from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import Host
from allennlp_slu.research.hosts.layers import WindowFeedForward, hidden_layer
from allennlp_slu.research.hosts.recurrent import BiLstm


def cooccurrence_graph(pairs: torch.Tensor, utterances: torch.Tensor) -> torch.Tensor:
    """The normalised graph over the intents and then the tags.

    `pairs[k, s]` counts the words tagged s in the `utterances[k]` utterances with intent k.
    """
    count = len(pairs)
    edges = torch.eye(count + pairs.size(1), device=pairs.device)
    edges[:count, count:] = pairs / utterances.clamp(min=1).unsqueeze(1)
    edges[count:, :count] = (pairs / pairs.sum(dim=0).clamp(min=1)).T
    scale = edges.sum(dim=1).rsqrt()
    return scale.unsqueeze(1) * edges.T * scale


class _LabelStates(torch.nn.Module):
    """A vector for each label in each utterance. The word states must be 0 at padding."""

    def __init__(self, width: int, num_labels: int, attention_dim: int, dropout: float) -> None:
        super().__init__()
        self.attention = torch.nn.Sequential(
            torch.nn.Linear(width, attention_dim, bias=False),
            torch.nn.Tanh(),
            torch.nn.Linear(attention_dim, num_labels, bias=False),
        )
        self.table = torch.nn.Parameter(torch.randn(num_labels, width))
        self.utterance_gate = torch.nn.Linear(width, 1)
        self.corpus_gate = torch.nn.Linear(width, 1)
        self._dropout = QuickDropout(dropout)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        dropped = self._dropout(states)
        utterance = self._dropout(self.attention(dropped).softmax(dim=-1).transpose(1, 2) @ dropped)
        corpus = (states @ self.table.T).transpose(1, 2) @ states
        # s / (s + r) for two sigmoids, in a form that survives when both round to 0.
        log = torch.nn.functional.logsigmoid
        share = (log(self.corpus_gate(corpus)) - log(self.utterance_gate(utterance))).sigmoid()
        return self._dropout(share * corpus + (1 - share) * utterance)


@Interaction.register("gisco")
class Gisco(Host):
    """GISCo (Song et al. 2022): label vectors pass over a graph of how intents and tags co-occur.

    The `slu` run counts that graph in the training data, and it is stored with the weights.
    """

    votes = True
    graph: torch.Tensor

    def __init__(
        self,
        input_dim: int,
        tasks: Tasks,
        width: int = 384,
        attention_dim: int = 1024,
        dropout: float = 0.4,
        graph_dropout: float = 0.4,
        slot_dropout: float = 0.0,
    ) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self.intent_lstm = BiLstm(input_dim, width, dropout)
        self.slot_lstm = BiLstm(input_dim, width, dropout)
        self.intent_labels = _LabelStates(width, self.num_intents, attention_dim, dropout)
        self.slot_labels = _LabelStates(width, self.num_tags, attention_dim, dropout)
        self.register_buffer("graph", torch.zeros(2 * [self.num_intents + self.num_tags]))
        self.convolution = torch.nn.Sequential(
            torch.nn.Linear(width, width), QuickDropout(graph_dropout)
        )
        self.intent_hidden = hidden_layer(self.num_intents, width)
        self.feedforward = WindowFeedForward(width, dropout)
        self.slot_hidden = hidden_layer(width, width, slot_dropout)
        self.decoders = tasks.build_decoders({"intents": width, "slots": width})
        self._dropout = QuickDropout(dropout)

    def before_training(self, instances: Iterable[Instance]) -> None:
        assert self._tasks.intents is not None and self._tasks.slots is not None
        rows = {label: index for index, label in enumerate(self._tasks.intents.labels)}
        # The last column counts the utterances.
        columns = {t: index for index, t in enumerate(self._tasks.slots.labels) if t != OUTSIDE}
        cells = [
            (rows[intent], column)
            for each in instances
            for intent in each["intents"].labels
            if intent in rows
            for column in (
                *(columns[t] for t in each["tags"].labels if t in columns),
                self.num_tags,
            )
        ]
        counts = self.graph.new_zeros(self.num_intents, self.num_tags + 1)
        indices = torch.tensor(cells, dtype=torch.long, device=counts.device).view(-1, 2)
        counts.index_put_(tuple(indices.T), counts.new_ones(()), accumulate=True)
        if is_distributed():
            torch.distributed.all_reduce(counts)
        self.graph.copy_(cooccurrence_graph(counts[:, :-1], counts[:, -1]))

    def forward(self, encoding: Encoding) -> InteractionOutput:
        if self.training and not self.graph[0, 0]:
            raise ConfigurationError(
                'gisco has no graph. Its config needs `type: "slu"` at the top.'
            )
        mask = encoding.mask
        for_intents = self._dropout(self.intent_lstm(encoding.states, mask))
        for_slots = self._dropout(self.slot_lstm(encoding.states, mask))
        labels = torch.cat([self.intent_labels(for_intents), self.slot_labels(for_slots)], dim=1)
        intent_labels, slot_labels = self.convolution(self.graph @ labels).split(
            [self.num_intents, self.num_tags], dim=1
        )
        affinities = for_intents @ intent_labels.transpose(1, 2)
        voters = self.intent_hidden(affinities)
        for_intents = for_intents + affinities.softmax(dim=-1) @ intent_labels
        for_slots = (
            for_slots + (for_slots @ slot_labels.transpose(1, 2)).softmax(dim=-1) @ slot_labels
        )
        words = for_slots + self.feedforward(for_intents, for_slots, mask)
        slots = self.decoders["slots"](self.slot_hidden(words))
        return InteractionOutput(
            [Stage(self.decoders["intents"](voters), mask, slots)], words, voters
        )
