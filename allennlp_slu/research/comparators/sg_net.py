import torch
from allennlp.modules import ScalarMix

from allennlp_slu.modules import Fuser


@Fuser.register("sg_net")
class SgNetMix(Fuser):
    """SG-Net (Zhang et al. 2020) is SAT's masked layer with this fusion: γ (w₀ h + w₁ s).

    w is a learned softmax that starts even, and γ a learned number that starts at 1.
    """

    positionwise = True

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.mix = ScalarMix(2)

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return self.mix([context, syntax])
