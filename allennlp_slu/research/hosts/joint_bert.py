import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules import Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import Independent
from allennlp_slu.modules.tasks import Tasks


@Interaction.register("joint_bert")
class JointBert(Independent):
    """JointBERT (Chen et al. 2019): `independent`, with intents read from tanh(W summary + b)."""

    def __init__(self, input_dim: int, tasks: Tasks, dropout: float = 0.1) -> None:
        super().__init__(input_dim, tasks, dropout)
        if tasks.intents is None or tasks.intents.pooler is not None:
            raise ConfigurationError("joint_bert needs `intents`, with no `pooler`.")
        self.dense = torch.nn.Linear(input_dim, input_dim)

    def _voters(self, encoding: Encoding) -> tuple[torch.Tensor, torch.Tensor]:
        voters, mask = super()._voters(encoding)
        return self.dense(voters).tanh(), mask
