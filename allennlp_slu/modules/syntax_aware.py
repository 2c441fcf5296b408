"""SAT (Xie et al.): attention along the dependency tree, fused with the backbone's states.

One core serves three of AllenNLP's base classes, each registered as `syntax_aware`.
"""

import math
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder, Seq2VecEncoder, TokenEmbedder

from allennlp_slu.modules.encoding import Encoding, mean_of_words
from allennlp_slu.modules.fusers import Dcfm, Fuser
from allennlp_slu.modules.masked_attention import MaskedLayer


class SyntaxAware(torch.nn.Module):
    """One masked layer over the word states, and a fuser that joins its output to them.

    The parse has no [CLS] node, and a [CLS] row that saw everything would ignore the parse. So
    the syntax branch's summary is the mean of its word states.

    # Parameters

    num_heads : By default 12, or the largest factor of 12 that divides `input_dim`.
    feedforward_dim : By default twice `input_dim`.
    """

    def __init__(
        self,
        input_dim: int,
        fuser: Lazy[Fuser] = Lazy(Dcfm),
        num_heads: Optional[int] = None,
        feedforward_dim: Optional[int] = None,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self._input_dim = input_dim
        self.layer = MaskedLayer(
            input_dim,
            math.gcd(input_dim, 12) if num_heads is None else num_heads,
            feedforward_dim or 2 * input_dim,
            dropout,
        )
        self.fuser = fuser.construct(input_dim=input_dim)

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._input_dim

    def fuse(self, encoding: Encoding, summary_only: bool = False) -> torch.Tensor:
        """Shape `(batch_size, 1 + num_tokens, input_dim)`, with the summary at position 0.

        With `summary_only`, the words may be left out.
        """
        states, mask, summary, ancestor_mask = encoding
        if ancestor_mask is None:
            raise ConfigurationError(
                "syntax_aware got no ancestor mask. Give the `slu` reader a `parser` or, with "
                "another reader, use the `syntax_mask` indexer. "
                'For plain attention, set `mask: "full"`.'
            )
        states = states.masked_fill(~mask.unsqueeze(-1), 0)
        attended = self.layer(states, ancestor_mask & mask.unsqueeze(1))
        context = torch.cat([summary.unsqueeze(1), states], dim=1)
        syntax = torch.cat([mean_of_words(attended, mask).unsqueeze(1), attended], dim=1)
        mask = torch.nn.functional.pad(mask, (1, 0), value=True)
        if summary_only and self.fuser.positionwise:
            return self.fuser(context[:, :1], syntax[:, :1], mask[:, :1])
        return self.fuser(context, syntax, mask).masked_fill(~mask.unsqueeze(-1), 0)


def _encoding(
    states: torch.Tensor,
    mask: torch.Tensor | None,
    ancestor_mask: torch.Tensor | None,
    summary: torch.Tensor | None = None,
) -> Encoding:
    if mask is not None and mask.dim() == 3:
        mask, ancestor_mask = None, mask if ancestor_mask is None else ancestor_mask
    if mask is None and ancestor_mask is not None:
        mask = ancestor_mask.diagonal(dim1=1, dim2=2)  # Every real word sees itself.
    elif mask is None:
        mask = states.new_ones(states.shape[:2], dtype=torch.bool)
    summary = mean_of_words(states, mask) if summary is None else summary
    return Encoding(states, mask, summary, ancestor_mask)


@Seq2VecEncoder.register("syntax_aware")
class SyntaxAwarePooler(SyntaxAware, Seq2VecEncoder):
    def forward(
        self,
        tokens: torch.Tensor,
        mask: torch.Tensor | None = None,
        ancestor_mask: torch.Tensor | None = None,
        summary: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Maps `(batch_size, num_tokens, input_dim)` to `(batch_size, input_dim)`.

        A square `mask` serves as the ancestor mask. `summary` defaults to the mean of the words.
        """
        return self.fuse(_encoding(tokens, mask, ancestor_mask, summary), summary_only=True)[:, 0]


@Seq2SeqEncoder.register("syntax_aware")
class SyntaxAwareEncoder(SyntaxAware, Seq2SeqEncoder):
    def is_bidirectional(self) -> bool:
        return False

    def forward(
        self,
        inputs: torch.Tensor,
        mask: torch.Tensor | None = None,
        ancestor_mask: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Keeps the shape `(batch_size, num_tokens, input_dim)`."""
        return self.fuse(_encoding(inputs, mask, ancestor_mask))[:, 1:]


@TokenEmbedder.register("syntax_aware")
class SyntaxAwareEmbedder(TokenEmbedder):
    """Runs SAT over another `embedder`, for models that have no place for a square mask.

    Its indexer is `syntax_mask` with `key: "ancestor_mask"`, wrapped around the embedder's own.
    """

    def __init__(
        self,
        embedder: TokenEmbedder,
        fuser: Lazy[Fuser] = Lazy(Dcfm),
        num_heads: Optional[int] = None,
        feedforward_dim: Optional[int] = None,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.embedder = embedder
        self.encoder = SyntaxAwareEncoder(
            embedder.get_output_dim(), fuser, num_heads, feedforward_dim, dropout
        )

    def get_output_dim(self) -> int:
        return self.encoder.get_output_dim()

    def forward(
        self, ancestor_mask: torch.Tensor | None = None, **tensors: torch.Tensor
    ) -> torch.Tensor:
        # As in AllenNLP's own text field embedder, a lone tensor needs no matching name.
        lone = len(tensors) == 1
        states = self.embedder(*tensors.values()) if lone else self.embedder(**tensors)
        return self.encoder(states, tensors.get("mask"), ancestor_mask)


def encode(encoder: Seq2SeqEncoder, encoding: Encoding) -> Encoding:
    """Runs any Seq2Seq encoder. SAT fuses the summary too; after others it is the words' mean."""
    if isinstance(encoder, SyntaxAware):
        fused = encoder.fuse(encoding)
        return encoding._replace(states=fused[:, 1:], summary=fused[:, 0])
    states = encoder(encoding.states, encoding.mask)
    return encoding._replace(states=states, summary=mean_of_words(states, encoding.mask))


def pool(pooler: Seq2VecEncoder, encoding: Encoding) -> torch.Tensor:
    """Runs any Seq2Vec encoder. SAT is also given the ancestor mask and the backbone's summary."""
    if isinstance(pooler, SyntaxAware):
        return pooler(encoding.states, encoding.mask, encoding.ancestor_mask, encoding.summary)
    return pooler(encoding.states, encoding.mask)
