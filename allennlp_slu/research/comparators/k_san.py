import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding, required_tree
from allennlp_slu.modules.interactions import Independent
from allennlp_slu.modules.tasks import Tasks


@Interaction.register("k_san")
class KSan(Independent):
    """After K-SAN (Chen et al. 2016): the utterance attends to a memory of root-to-leaf paths.

        o = W (u + Σ_i softmax_i(uᵀ m_i / √width) m_i)

    u is a linear map of the summary, and m_i another of the mean of path i's word states. Intents
    read o. The original gives it to a recurrent tagger; here, slots read the word states alone.
    """

    def __init__(self, input_dim: int, tasks: Tasks, dropout: float = 0.1) -> None:
        super().__init__(input_dim, tasks, dropout)
        if tasks.intents is None or tasks.intents.voting or tasks.intents.pooler is not None:
            raise ConfigurationError("k_san needs `intents`, with no `pooler` and no `voting`.")
        self.query = torch.nn.Linear(input_dim, input_dim)
        self.memory = torch.nn.Linear(input_dim, input_dim)
        self.output = torch.nn.Linear(input_dim, input_dim)

    def _voters(self, encoding: Encoding) -> tuple[torch.Tensor, torch.Tensor]:
        # A word's row of the mask is its path from the root. A leaf is on no other word's path.
        paths = required_tree(encoding.ancestor_mask, "k_san").to(encoding.states.dtype)
        leaves = (paths.sum(dim=1) == 1).unsqueeze(1)
        memory = self.memory(paths / paths.sum(dim=2, keepdim=True).clamp(min=1) @ encoding.states)
        query = self.query(encoding.summary).unsqueeze(1)
        scores = query @ memory.transpose(1, 2) / query.size(-1) ** 0.5
        weights = scores.masked_fill(~leaves, float("-inf")).softmax(dim=-1)
        return self.output(query + weights @ memory), encoding.mask.any(dim=1, keepdim=True)
