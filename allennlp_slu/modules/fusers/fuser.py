import torch
from allennlp.common import Registrable


class Fuser(torch.nn.Module, Registrable):
    """Joins the backbone's states to those of the syntax-aware layer."""

    default_implementation = "dcfm"

    # True promises that each output position depends on the same input position alone. A pooler
    # then passes only position 0.
    positionwise = False

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.input_dim = input_dim

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """Both branches and the result are `(batch_size, 1 + num_tokens, input_dim)`.

        Position 0 is the summary. `mask` is `(batch_size, 1 + num_tokens)`, and false at padding.
        """
        raise NotImplementedError
