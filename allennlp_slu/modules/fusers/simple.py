"""The fusers that DCFM is measured against first."""

import torch

from allennlp_slu.modules.fusers.fuser import Fuser


@Fuser.register("none")
class SyntaxAlone(Fuser):
    """The syntax branch, with no fusion."""

    positionwise = True

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return syntax


@Fuser.register("add")
class Add(Fuser):
    """The sum of the branches."""

    positionwise = True

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return context + syntax


@Fuser.register("concat")
class Concat(Fuser):
    """The branches side by side, projected back to `input_dim`."""

    positionwise = True

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.projection = torch.nn.Linear(2 * input_dim, input_dim)

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return self.projection(torch.cat([context, syntax], dim=-1))
