"""Varies the training data's slot values in every batch."""

import contextlib
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback

from allennlp_slu.corpus.slot_pool import SlotPool
from allennlp_slu.data import SluReader
from allennlp_slu.errors import DataError


@TrainerCallback.register("slot_swapping")
class SlotSwapping(TrainerCallback):
    """Replaces each slot's text, with this `probability`, by that slot's text in another utterance.

    The model then learns a slot from its context and not only from its values. As a callback it
    reaches the training data alone, even when validation shares that loader's settings.
    """

    def __init__(self, serialization_dir: str, probability: float = 0.25) -> None:
        super().__init__(serialization_dir)
        if not 0 <= probability <= 1:
            raise ConfigurationError(f"probability must be between 0 and 1, not {probability}.")
        self._probability = probability

    def on_start(self, trainer: GradientDescentTrainer, **_: Any) -> None:
        loader = trainer.data_loader
        if not (
            isinstance(loader, MultiProcessDataLoader) and isinstance(loader.reader, SluReader)
        ):
            raise ConfigurationError("slot_swapping needs the `slu` reader and the default loader.")
        loader.collate_fn = _SwappingCollator(loader, trainer.model.vocab, self._probability)


class _SwappingCollator:
    def __init__(
        self, loader: MultiProcessDataLoader, vocab: Vocabulary, probability: float
    ) -> None:
        self._collate = loader.collate_fn
        self._reader: SluReader = loader.reader
        self._vocab = vocab
        self._probability = probability
        self._pool = SlotPool(each["metadata"]["utterance"] for each in loader.iter_instances())

    def __call__(self, instances: list[Instance]) -> Any:
        changed = {}
        for index, instance in enumerate(instances):
            original = instance["metadata"]["utterance"]
            swapped = self._pool.swapped(original, self._probability)
            # The original serves if the new one is too long, or needs a parse and has no parser.
            with contextlib.suppress(DataError):
                if swapped is not original:
                    changed[index] = self._reader.prepare(swapped)
        fields = instances[0].fields
        made = self._reader.make_instances([*changed.values()], "intents" in fields, True)
        batch = list(instances)
        for index, instance in zip(changed, made, strict=True):
            self._reader.apply_token_indexers(instance)
            instance.index_fields(self._vocab)
            batch[index] = instance
        return self._collate(batch)
