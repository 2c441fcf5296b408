"""Changes in transformers. Those in how it loads weights would go wrong without an error."""

import functools
import sys
from types import SimpleNamespace
from typing import Any

from allennlp_slu.compat.registry import after, wrapping

_CACHE = "allennlp.common.cached_transformers"


@after(_CACHE)
def encode_plus(module: Any) -> None:
    from transformers import PreTrainedTokenizerBase

    if not hasattr(PreTrainedTokenizerBase, "encode_plus"):
        PreTrainedTokenizerBase.encode_plus = lambda self, *args, **kwargs: self(*args, **kwargs)


@wrapping(_CACHE, "get_tokenizer")
def without_add_special_tokens(original: Any, model_name: str, **kwargs: Any) -> Any:
    # AllenNLP also passes it to every call that encodes, which is where it takes effect.
    kwargs.pop("add_special_tokens", None)
    return original(model_name, **kwargs)


def _surround(start: list[int], end: list[int], segment: list[int]) -> list[int]:
    return [*start, *segment, *end]


@wrapping(
    "allennlp.data.token_indexers.pretrained_transformer_indexer",
    "PretrainedTransformerIndexer._postprocess_output",
)
def special_tokens_around_segments(original: Any, self: Any, output: Any) -> Any:
    if not hasattr(self._tokenizer, "build_inputs_with_special_tokens"):
        self._tokenizer.build_inputs_with_special_tokens = functools.partial(
            _surround,
            [token.text_id for token in self._allennlp_tokenizer.single_sequence_start_tokens],
            [token.text_id for token in self._allennlp_tokenizer.single_sequence_end_tokens],
        )
    return original(self, output)


@wrapping(_CACHE, "get")
def float32(original: Any, *args: Any, **kwargs: Any) -> Any:
    if "torch_dtype" not in kwargs:
        kwargs.setdefault("dtype", sys.modules["torch"].float32)
    return original(*args, **kwargs)


@after(_CACHE)
def reinitialisation(module: Any) -> None:
    stock = module.AutoModel

    def from_pretrained(*args: Any, **kwargs: Any) -> Any:
        model = stock.from_pretrained(*args, **kwargs)
        # `_init_weights`, behind `reinit_modules`, passes over tensors with this mark.
        for parameter in model.parameters():
            vars(parameter).pop("_is_hf_initialized", None)
        return model

    module.AutoModel = SimpleNamespace(
        from_config=stock.from_config, from_pretrained=from_pretrained
    )


@wrapping(
    "allennlp.modules.token_embedders.pretrained_transformer_embedder",
    "PretrainedTransformerEmbedder.__init__",
)
def gradient_checkpointing(original: Any, self: Any, *args: Any, **kwargs: Any) -> None:
    original(self, *args, **kwargs)
    if kwargs.get("gradient_checkpointing"):
        self.transformer_model.gradient_checkpointing_enable()
