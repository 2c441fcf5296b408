"""What a backbone makes of a batch, and what every later part reads."""

from typing import NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors
from allennlp.modules import Backbone


def mean_of_words(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Maps `(batch_size, num_tokens, dim)` to `(batch_size, dim)`, leaving padding out."""
    total = states.masked_fill(~mask.unsqueeze(-1), 0).sum(dim=1)
    return total / mask.sum(dim=1, keepdim=True).clamp(min=1)


def width_arguments(width: int) -> dict[str, int]:
    """The input width under each name that AllenNLP's encoders have for it."""
    return {"input_dim": width, "input_size": width, "embedding_dim": width}


def required_tree(ancestor_mask: torch.Tensor | None, part: str) -> torch.Tensor:
    """For a part that works out the tree from the mask, which only `ancestors` allows."""
    if ancestor_mask is None or (ancestor_mask & ancestor_mask.transpose(1, 2)).triu(1).any():
        raise ConfigurationError(f'{part} needs a reader with a `parser` and `mask: "ancestors"`.')
    return ancestor_mask


class Encoding(NamedTuple):
    # Shape: (batch_size, num_tokens, dim)
    states: torch.Tensor
    # Shape: (batch_size, num_tokens)
    mask: torch.Tensor
    # Shape: (batch_size, dim)
    summary: torch.Tensor
    # Shape: (batch_size, num_tokens, num_tokens). Rows are queries.
    ancestor_mask: torch.Tensor | None = None


class WordBackbone(Backbone):
    """A backbone that `joint_slu` can stand on."""

    def get_output_dim(self) -> int:
        raise NotImplementedError

    def forward(self, tokens: TextFieldTensors) -> dict[str, torch.Tensor]:
        """Returns the `states`, `mask` and `summary` of an `Encoding`."""
        raise NotImplementedError

    def encode(self, tokens: TextFieldTensors, ancestor_mask: torch.Tensor | None) -> Encoding:
        return Encoding(**self(tokens), ancestor_mask=ancestor_mask)
