"""Changes in how transformers loads a model. Unpatched, each goes wrong without an error."""

import functools
from typing import Any

from allennlp_slu.compat.registry import after


@after("allennlp.common.cached_transformers")
def float32_and_reinitialisation(module: Any) -> None:
    import torch

    auto_model, original = module.AutoModel, module.get

    class ReinitialisableAutoModel:
        from_config = auto_model.from_config

        @staticmethod
        def from_pretrained(*args: Any, **kwargs: Any) -> Any:
            model = auto_model.from_pretrained(*args, **kwargs)
            # `_init_weights`, behind `reinit_modules`, passes over tensors with this mark.
            for parameter in model.parameters():
                vars(parameter).pop("_is_hf_initialized", None)
            return model

    @functools.wraps(original)
    def get(*args: Any, **kwargs: Any) -> Any:
        if "torch_dtype" not in kwargs:
            kwargs.setdefault("dtype", torch.float32)
        return original(*args, **kwargs)

    module.AutoModel, module.get = ReinitialisableAutoModel, get


@after("allennlp.modules.token_embedders.pretrained_transformer_embedder")
def gradient_checkpointing(module: Any) -> None:
    embedder = module.PretrainedTransformerEmbedder
    original = embedder.__init__

    @functools.wraps(original)
    def initialise(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if kwargs.get("gradient_checkpointing"):
            self.transformer_model.gradient_checkpointing_enable()

    embedder.__init__ = initialise
