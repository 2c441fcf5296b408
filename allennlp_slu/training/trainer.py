import logging
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import int_to_device
from allennlp.training import GradientDescentTrainer, Trainer
from allennlp.training.callbacks import ConsoleLoggerCallback, TrainerCallback
from allennlp.training.metric_tracker import MetricTracker

from allennlp_slu.models import JointSlu

logger = logging.getLogger(__name__)

# A loss near zero goes on falling for ever.
_LEAST_GAIN = 0.01


class _LatestOfTheBest(MetricTracker):
    """Among epochs that tie, keeps the last. Little validation data reaches its ceiling early."""

    _best_so_far: float | None
    # Metrics such as `-loss`, each with its best value. A new best in any renews the patience.
    watched: Mapping[str, float] = MappingProxyType({})

    def add_metrics(self, metrics: dict[str, float]) -> None:
        tied = self.combined_score(metrics) == self._best_so_far
        super().add_metrics(metrics)
        if tied:  # It still counts against `patience`.
            self._is_best_so_far, self.best_epoch = True, self._epoch_number - 1
        for name, best in self.watched.items():
            value = metrics.get(name[1:], math.nan) * (-1 if name[0] == "-" else 1)
            if value > best + _LEAST_GAIN:
                self.watched, self._epochs_with_no_improvement = {**self.watched, name: value}, 0

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "watched": dict(self.watched)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.watched = state_dict.get("watched", {})


def _may_log(callback: TrainerCallback) -> bool:
    """Whether it may read the gradients' norm. Ours and the default one do not."""
    ours = type(callback).__module__.startswith("allennlp_slu.")
    return not ours and type(callback) is not ConsoleLoggerCallback


@Trainer.register("slu", constructor="from_partial_objects")
class SluTrainer(GradientDescentTrainer):
    """AllenNLP's trainer, with mixed precision on a GPU and none on a CPU.

    One config then serves both. `use_amp: false` keeps a GPU in float32.

    With `cpu_bfloat16: true`, a CPU that has bfloat16 instructions uses them for the training
    passes. Weights, the optimizer and validation stay in float32.

    `also_watch` lists metrics, such as `-loss`, whose gains renew the `patience` but choose no
    epoch. `final_epochs` follow on all rows, if the validation rows were set aside from them.
    """

    _ddp_wrapped_model: Any
    _cpu_bfloat16 = False
    # The batches since the last step of the optimizer.
    _accumulated = 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        device = kwargs.get("cuda_device")
        on_gpu = device is not None and int_to_device(device).type == "cuda"
        super().__init__(*args, **{**kwargs, "use_amp": on_gpu and kwargs.get("use_amp", True)})
        self._metric_tracker = _LatestOfTheBest(
            kwargs.get("validation_metric", "-loss"), kwargs.get("patience")
        )

    @classmethod
    def from_params(cls, params: Params, **extras: Any) -> "SluTrainer":
        params.params.setdefault("use_amp", True)
        asked = params.pop_bool("cpu_bfloat16", False)
        watched = params.pop("also_watch", None)
        params.pop("final_epochs", None)  # The run reads it.
        if any(name[:1] not in ("+", "-") for name in watched or ()):
            raise ConfigurationError("Each name in also_watch must start with + or -.")
        trainer = super().from_params(params, **extras)
        trainer._metric_tracker.watched = dict.fromkeys(watched or (), -math.inf)
        if asked and trainer.cuda_device.type == "cpu":
            # Elsewhere torch imitates bfloat16, which is many times slower than float32.
            trainer._cpu_bfloat16 = torch.cpu._is_avx512_bf16_supported()
            if not trainer._cpu_bfloat16:
                logger.warning("This CPU has no bfloat16 instructions, so training is in float32.")
        return trainer

    def batch_outputs(self, batch: Any, for_training: bool) -> dict[str, torch.Tensor]:
        self._accumulated += for_training
        with torch.autocast("cpu", torch.bfloat16, enabled=for_training and self._cpu_bfloat16):
            return super().batch_outputs(batch, for_training)

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        self._accumulated = 0
        return super()._train_epoch(epoch)

    def rescale_gradients(self) -> float | None:
        """Runs once for each step, when its batches' gradients are in."""
        batches, self._accumulated = self._accumulated, 0
        parameters = [each for each in self.model.parameters() if each.grad is not None]
        # With a gradient scaler, the stock trainer sums the batches where it should average them.
        if self._scaler is not None and batches > 1:
            torch._foreach_div_([each.grad for each in parameters], batches)
        sharded = self._ddp_wrapped_model is not None and self._ddp_wrapped_model.is_sharded
        if isinstance(self._grad_norm, bool) or sharded or any(map(_may_log, self._callbacks)):
            return super().rescale_gradients()
        # The stock method also fetches the norm for the callbacks, and so waits for a GPU.
        if self._scaler is not None:
            self._scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(parameters, self._grad_norm)
        return None

    def _validation_loss(self, epoch: int) -> Any:
        """Lets each rank finish its share. The stock loop stops all when the first runs out."""
        wrapped = self._ddp_wrapped_model
        # Stock metrics and sharded weights need the ranks to meet at every batch.
        if wrapped is None or wrapped.is_sharded or not isinstance(self.model, JointSlu):
            return super()._validation_loss(epoch)
        self._distributed, self._ddp_wrapped_model = False, None
        try:
            return super()._validation_loss(epoch)
        finally:
            self._distributed, self._ddp_wrapped_model = True, wrapped
