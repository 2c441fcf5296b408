from collections.abc import Mapping
from dataclasses import dataclass

import torch

from allennlp_slu.modules.tasks.intents import IntentTask
from allennlp_slu.modules.tasks.slots import SlotTask


@dataclass(frozen=True)
class Tasks:
    """A model's tasks, as an `Interaction` sees them."""

    intents: IntentTask | None
    slots: SlotTask | None

    def build_decoders(self, widths: Mapping[str, int]) -> torch.nn.ModuleDict:
        """A decoder for each task that the model has, given each task's input width.

        They are built in one call so that they may share a basis.
        """
        decoders = {
            name: task.decoder.construct(input_dim=width, num_labels=len(task.labels))
            for name, width in widths.items()
            if (task := getattr(self, name)) is not None
        }
        for decoder in decoders.values():
            decoder.join(list(decoders.values()))
        return torch.nn.ModuleDict(decoders)
