"""Runs a transformer on a batch without its padding.

Utterances are laid end to end in a few rows of nearly equal length. Each keeps its own positions
and sees only itself, so its states are those that it would have alone.
"""

import heapq
import math
from collections.abc import Sequence

import numpy
import torch
import transformers

# The kinds whose only notion of order is `position_ids`.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}
# Attention grows with the square of a row's length, and shorter rows are harder to fill evenly.
_ROW_LENGTHS = (24, 32, 40, 48, 56, 64, 80)
# The length of a row whose attention costs as much as the rest of a layer.
_COSTLY_LENGTH = 500


def lay_out(lengths: Sequence[int]) -> tuple[list[int], int, int]:
    """Where each utterance starts in the flattened rows, the number of rows, and their length."""
    counts = {math.ceil(sum(lengths) / max(length, *lengths)) for length in _ROW_LENGTHS}
    layouts = (_in_rows(lengths, num_rows) for num_rows in sorted(counts))
    return min(layouts, key=lambda layout: layout[1] * layout[2] * (_COSTLY_LENGTH + layout[2]))


def _in_rows(lengths: Sequence[int], num_rows: int) -> tuple[list[int], int, int]:
    rows = [(0, row) for row in range(num_rows)]
    places = {}
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        filled, row = rows[0]
        places[index] = row, filled
        heapq.heapreplace(rows, (filled + lengths[index], row))
    width = max(rows)[0]
    return [row * width + start for _, (row, start) in sorted(places.items())], num_rows, width


def is_like_bert(config: transformers.PretrainedConfig) -> bool:
    return config.model_type in _PACKABLE and not getattr(config, "is_decoder", False)


def layer_states(
    transformer: transformers.PreTrainedModel, layers: Sequence[int], **inputs: torch.Tensor
) -> torch.Tensor:
    """Those of these layers side by side, counting from 1, or else those of the last."""
    if not layers:
        return transformer(**inputs).last_hidden_state
    states = transformer(**inputs, output_hidden_states=True).hidden_states
    return torch.cat([states[layer] for layer in layers], dim=-1)


def piece_states(
    transformer: transformers.PreTrainedModel,
    ids: torch.Tensor,
    mask: torch.Tensor,
    lengths: list[int] | None = None,
    layers: Sequence[int] = (),
) -> torch.Tensor:
    """The states of `layer_states` for right-padded `ids`. Those of the padding mean nothing.

    Given the rows' `lengths`, this never waits for a GPU.
    """
    if is_like_bert(transformer.config):
        lengths = lengths or mask.sum(dim=1).tolist()
        starts, num_rows, width = lay_out(lengths)
        if num_rows * width < mask.numel():
            return _packed_states(transformer, ids, lengths, starts, (num_rows, width), layers)
    return layer_states(transformer, layers, input_ids=ids, attention_mask=mask)


def _packed_states(
    transformer: transformers.PreTrainedModel,
    ids: torch.Tensor,
    lengths: list[int],
    starts: list[int],
    shape: tuple[int, int],
    layers: Sequence[int],
) -> torch.Tensor:
    owners, positions = (numpy.arange(ids.size(1)) < numpy.array(lengths)[:, None]).nonzero()
    # Each piece's place in the flattened batch, and in the flattened rows.
    places = owners * ids.size(1) + positions, numpy.array(starts)[owners] + positions
    layout = torch.from_numpy(numpy.stack([owners + 1, positions, *places]))
    numbers, offsets, sources, targets = layout.to(ids.device, non_blocking=True)

    def packed(values: torch.Tensor) -> torch.Tensor:
        return ids.new_zeros(math.prod(shape)).index_copy(0, targets, values).view(shape)

    # RoBERTa and its kin number positions from after the padding id.
    padding = transformer.embeddings.position_embeddings.padding_idx
    numbers = packed(numbers)
    apart = numbers[:, None, :, None] != numbers[:, None, None, :]
    # Added to the attention scores. The lowest number of half precision suits float32 too.
    bias = apart.to(transformer.dtype) * torch.finfo(torch.float16).min
    states = layer_states(
        transformer,
        layers,
        input_ids=packed(ids.take(sources)),
        position_ids=packed(offsets + (0 if padding is None else padding + 1)),
        attention_mask=bias,
    ).flatten(0, 1)
    unpacked = ids.new_zeros(ids.numel()).index_copy(0, sources, targets)
    return states.index_select(0, unpacked).view(*ids.shape, -1)
