"""What AllenNLP and allennlp-models import or download at start-up, and cannot have."""

from collections.abc import Iterator
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from allennlp_slu.compat.registry import around, attributes, is_installed, stand_in_modules


class _Removed:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.get_token()

    @staticmethod
    def get_token() -> NoReturn:
        raise RuntimeError("push-to-hf needs classes that huggingface-hub no longer has.")


@around("allennlp.common.push_to_hf")
def hub_classes(module: Any) -> Iterator[None]:
    import huggingface_hub

    with attributes(huggingface_hub, HfFolder=_Removed, Repository=_Removed):
        yield


class _AbsentModule(ModuleType):
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise ModuleNotFoundError("AllenNLP's vision modules need torchvision.", name="torchvision")


@around(
    "allennlp.data.image_loader",
    "allennlp.modules.vision.grid_embedder",
    "allennlp.modules.vision.region_detector",
)
def torchvision(module: Any) -> Iterator[None]:
    names = ("torchvision", "torchvision.ops", "torchvision.ops.boxes")
    top, ops, boxes = modules = [_AbsentModule(name) for name in names]
    vars(top)["ops"], vars(ops)["boxes"] = ops, boxes
    absent = {} if is_installed("torchvision") else dict(zip(names, modules, strict=True))
    with stand_in_modules(absent):
        yield


@around("allennlp.training.optimizers")
def transformers_adamw(module: Any) -> Iterator[None]:
    import torch
    import transformers

    class AdamW(torch.optim.AdamW):
        def __init__(self, params: Any, correct_bias: bool = True, **options: Any) -> None:
            if not correct_bias:
                raise ValueError(
                    "huggingface_adamw runs on torch's AdamW, which always corrects bias. "
                    "Remove `correct_bias: false`."
                )
            super().__init__(params, **options)

    # On the type, because transformers swaps its lazy module for a new one as it loads.
    with attributes(type(transformers), AdamW=AdamW):
        yield


class _Rouge:
    def __init__(self, **options: Any) -> None:
        pass

    def get_scores(self, *texts: Any) -> NoReturn:
        raise RuntimeError("NarrativeQA's scoring needs py-rouge, which no longer imports.")


@around("allennlp_models.rc.tools.narrativeqa")
def no_downloads(module: Any) -> Iterator[None]:
    import nltk

    with (
        attributes(nltk, download=lambda *args, **kwargs: False),
        stand_in_modules({"rouge": SimpleNamespace(Rouge=_Rouge)}),
    ):
        yield
