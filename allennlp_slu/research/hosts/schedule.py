"""What Co-Interactive's training has, and AllenNLP lacks."""

from typing import Any

import torch
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback
from allennlp.training.optimizers import Optimizer


@Optimizer.register("slu_radam")
class RAdam(Optimizer, torch.optim.RAdam):
    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        lr: float = 1e-3,
        weight_decay: float = 0.0,
    ) -> None:
        parameters = [parameter for _, parameter in model_parameters]
        super().__init__(parameters, lr=lr, weight_decay=weight_decay, foreach=True)


@TrainerCallback.register("later_loss_weights")
class LaterLossWeights(TrainerCallback):
    """Once `after_epochs` have ended, the tasks' losses have these weights."""

    def __init__(
        self, serialization_dir: str, after_epochs: int, intents: float, slots: float
    ) -> None:
        super().__init__(serialization_dir)
        self._after_epochs = after_epochs
        self._weights = intents, slots

    def on_start(self, trainer: GradientDescentTrainer, **_: Any) -> None:
        self.on_epoch(trainer, epoch=trainer._start_after_epochs_completed - 1)

    def on_epoch(self, trainer: GradientDescentTrainer, epoch: int, **_: Any) -> None:
        if epoch + 1 >= self._after_epochs:
            trainer.model.intents.loss_weight, trainer.model.slots.loss_weight = self._weights
