"""The small parts that several hosts share. None lets a real position read padding."""

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules.quick_dropout import QuickDropout


def unpadded(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return states.masked_fill(~mask.unsqueeze(-1), 0)


def window(mask: torch.Tensor, reach: int) -> torch.Tensor:
    """Each position sees the real words within `reach` of it. Shape `(batch_size, n, n)`."""
    positions = torch.arange(mask.size(1), device=mask.device)
    return ((positions.unsqueeze(1) - positions).abs() <= reach) & mask.unsqueeze(1)


def softmax_over(scores: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
    """A row that sees nothing gets no weight at all."""
    lowest = torch.finfo(scores.dtype).min
    return scores.masked_fill(~visible, lowest).softmax(dim=-1) * visible


def by_head(states: torch.Tensor, num_heads: int) -> torch.Tensor:
    """Shape `(batch_size, num_heads, n, head_dim)`."""
    if states.size(-1) % num_heads:
        raise ConfigurationError(f"num_heads ({num_heads}) must divide {states.size(-1)}.")
    return states.unflatten(-1, (num_heads, -1)).transpose(1, 2)


def resized(input_dim: int, width: int) -> torch.nn.Module:
    return torch.nn.Identity() if input_dim == width else torch.nn.Linear(input_dim, width)


def hidden_layer(input_dim: int, width: int, dropout: float = 0.0) -> torch.nn.Module:
    """A two-layer classifier without its last layer, whose place a label decoder takes."""
    return torch.nn.Sequential(
        torch.nn.Linear(input_dim, width), QuickDropout(dropout), torch.nn.LeakyReLU(0.2)
    )


class AttentionBlock(torch.nn.Module):
    """LayerNorm(x + attention from x to a source), where queries and keys have `key_dim`.

    `dropout` is on the block's output and, unless `attention_dropout` is given, on its weights.
    """

    def __init__(
        self,
        width: int,
        num_heads: int,
        dropout: float,
        key_dim: int = 0,
        bias: bool = True,
        attention_dropout: float | None = None,
    ) -> None:
        super().__init__()
        self._num_heads = num_heads
        self.query = torch.nn.Linear(width, key_dim or width, bias)
        self.key = torch.nn.Linear(width, key_dim or width, bias=False)
        self.value = torch.nn.Linear(width, width, bias)
        self.output = torch.nn.Linear(width, width, bias)
        self.norm = torch.nn.LayerNorm(width)
        self._dropout = QuickDropout(dropout)
        self._attention_dropout = QuickDropout(
            dropout if attention_dropout is None else attention_dropout
        )

    def forward(
        self,
        states: torch.Tensor,
        source: torch.Tensor,
        visible: torch.Tensor,
        offsets: torch.Tensor | float = 0.0,
    ) -> torch.Tensor:
        """`visible` broadcasts to `(batch_size, n, source_length)`. `offsets` join the scores."""
        queries, keys, values = (
            by_head(each, self._num_heads)
            for each in (self.query(states), self.key(source), self.value(source))
        )
        scores = queries @ keys.transpose(2, 3) / queries.size(-1) ** 0.5 + offsets
        attended = self._attention_dropout(softmax_over(scores, visible.unsqueeze(1))) @ values
        return self.norm(states + self._dropout(self.output(attended.transpose(1, 2).flatten(2))))


class WindowFeedForward(torch.nn.Module):
    """Reads both tasks' states of a word and of its two neighbours."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(6 * width, width),
            torch.nn.ReLU(),
            torch.nn.Linear(width, width),
            QuickDropout(dropout),
        )

    def forward(
        self, intents: torch.Tensor, slots: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        both = unpadded(torch.cat([intents, slots], dim=-1), mask)
        wide = torch.nn.functional.pad(both, (0, 0, 1, 1))
        return self.layers(torch.cat([both, wide[:, :-2], wide[:, 2:]], dim=-1))
