"""After Syntax-BERT (Bai et al. 2021): every layer attends under each of many tree masks.

There is a mask for each relation (ancestor, descendant, any other) and distance in the tree. A
layer normalises its scores within each mask, which gives a context for each, and a learned vector
weighs those contexts. The masks do not overlap, so they are held as one number for each pair of
pieces, and attention needs no more memory than usual.
"""

from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors
from allennlp.modules import Backbone
from transformers import AttentionInterface

from allennlp_slu.modules.backbones import (
    TransformerBackbone,
    piece_tensors,
    word_layout,
)
from allennlp_slu.modules.encoding import Encoding, required_tree

_ATTENTION = "slu_syntax_bert"
_KINDS = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
# The groups beside those of the tree. A special piece, such as [CLS], has no place in it.
_PADDING, _SPECIAL, _SAME_WORD = range(3)


def word_groups(ancestors: torch.Tensor, max_distance: int) -> torch.Tensor:
    """The number of the mask that holds each pair of words. Several roots count as siblings."""
    paths = ancestors.float()
    with torch.autocast(paths.device.type, enabled=False):
        shared = paths @ paths.transpose(1, 2)
    depths = paths.sum(dim=2)
    distances = (depths.unsqueeze(2) + depths.unsqueeze(1) - 2 * shared).long()
    relations = torch.where(ancestors, 0, torch.where(ancestors.transpose(1, 2), 1, 2))
    groups = _SAME_WORD + relations * max_distance + distances.clamp(max=max_distance)
    return groups.masked_fill(distances == 0, _SAME_WORD)


def grouped_attention(
    scores: torch.Tensor, values: torch.Tensor, groups: torch.Tensor, topic: torch.Tensor
) -> torch.Tensor:
    """The weight of each key, summing to 1 for a query.

    `scores` is `(batch_size, num_heads, n, n)`, `values` is `(batch_size, num_heads, n, head_dim)`
    and `groups` is `(batch_size, n, n)`. A group's share is the softmax of `topic` · its context.
    """
    index = groups.unsqueeze(1).expand_as(scores)
    zeros = scores.new_zeros(*scores.shape[:-1], int(groups.max()) + 1)
    peaks = zeros.scatter_reduce(-1, index, scores.detach(), "amax", include_self=False)
    powers = (scores - peaks.gather(-1, index)).exp()
    within = powers / zeros.scatter_add(-1, index, powers).gather(-1, index)
    relevance = (values * topic.view(values.size(1), 1, -1)).sum(dim=-1)
    by_group = zeros[:, 0].scatter_add(-1, groups, (within * relevance.unsqueeze(2)).sum(dim=1))
    empty = zeros[:, 0].scatter(-1, groups, (groups != _PADDING).to(zeros.dtype)) == 0
    shares = by_group.masked_fill(empty, float("-inf")).softmax(dim=-1)
    return within * shares.gather(-1, groups).unsqueeze(1)


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    scaling: float,
    groups: torch.Tensor,
    topics: torch.Tensor,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    scores = ((query * scaling) @ key.transpose(2, 3)).float()
    weights = grouped_attention(scores, value.float(), groups, topics[module.layer_idx])
    return (module.dropout(weights).to(value.dtype) @ value).transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attention)


@Backbone.register("syntax_bert")
class SyntaxBert(TransformerBackbone):
    """`slu_transformer`, with tree masks in every layer. The reader needs the `ancestors` mask.

    # Parameters

    max_distance : Words further apart share the mask of this distance.
    """

    def __init__(self, max_distance: int = 15, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        config = self.words.transformer.config
        if config.model_type not in _KINDS or max_distance < 1:
            raise ConfigurationError(
                f"syntax_bert needs a positive max_distance, and one of: {', '.join(_KINDS)}."
            )
        self._max_distance = max_distance
        self.words.transformer.set_attn_implementation(_ATTENTION)
        self.topics = torch.nn.Parameter(torch.zeros(config.num_hidden_layers, config.hidden_size))

    def encode(self, tokens: TextFieldTensors, ancestor_mask: torch.Tensor | None) -> Encoding:
        tensors = piece_tensors(tokens)
        self.words.checked_lengths(tensors)
        numbers = tensors["word_numbers"]  # A piece over several words counts as the first.
        groups = word_groups(required_tree(ancestor_mask, "syntax_bert"), self._max_distance)
        # Special pieces have the word number 0.
        groups = torch.nn.functional.pad(groups, (1, 0, 1, 0), value=_SPECIAL)
        rows = torch.arange(len(numbers), device=numbers.device).view(-1, 1, 1)
        groups = groups[rows, numbers.unsqueeze(2), numbers.unsqueeze(1)]
        groups = groups.masked_fill(~tensors["piece_mask"].unsqueeze(1), _PADDING)
        pieces = self.words.transformer(
            input_ids=tensors["token_ids"], groups=groups, topics=self.topics
        ).last_hidden_state
        words = self.from_pieces(pieces, *word_layout(tensors))
        return Encoding(**words, ancestor_mask=ancestor_mask)
