"""Tokenizer methods and arguments that transformers 5 dropped."""

import functools
from typing import Any

from allennlp_slu.compat.registry import after


@after("allennlp.common.cached_transformers")
def encode_plus_and_special_tokens(module: Any) -> None:
    from transformers import PreTrainedTokenizerBase

    def encode_plus(self: Any, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    if not hasattr(PreTrainedTokenizerBase, "encode_plus"):
        PreTrainedTokenizerBase.encode_plus = encode_plus

    original = module.get_tokenizer

    @functools.wraps(original)
    def get_tokenizer(model_name: str, **kwargs: Any) -> Any:
        # AllenNLP also passes it to every call that encodes, which is where it takes effect.
        kwargs.pop("add_special_tokens", None)
        return original(model_name, **kwargs)

    module.get_tokenizer = get_tokenizer


def _surround(start: list[int], end: list[int], segment: list[int]) -> list[int]:
    return [*start, *segment, *end]


@after("allennlp.data.token_indexers.pretrained_transformer_indexer")
def special_tokens_around_segments(module: Any) -> None:
    indexer = module.PretrainedTransformerIndexer
    original = indexer._postprocess_output

    @functools.wraps(original)
    def postprocess_output(self: Any, output: Any) -> Any:
        if not hasattr(self._tokenizer, "build_inputs_with_special_tokens"):
            wrapper = self._allennlp_tokenizer
            self._tokenizer.build_inputs_with_special_tokens = functools.partial(
                _surround,
                [token.text_id for token in wrapper.single_sequence_start_tokens],
                [token.text_id for token in wrapper.single_sequence_end_tokens],
            )
        return original(self, output)

    indexer._postprocess_output = postprocess_output
