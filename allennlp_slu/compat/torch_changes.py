"""Changes in torch and Python that break AllenNLP's trainer and data loader."""

import sys
import warnings
from typing import Any

from allennlp_slu.compat.registry import after, attributes, wrapping

_LOADER = "allennlp.data.data_loaders.multiprocess_data_loader"
_TRAINER = "allennlp.training.gradient_descent_trainer"


@wrapping(
    "allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers",
    "ReduceOnPlateauLearningRateScheduler.__init__",
)
def reduce_on_plateau(original: Any, *args: Any, **kwargs: Any) -> None:
    from torch.optim import lr_scheduler

    plateau = lr_scheduler.ReduceLROnPlateau

    def without_verbose(*args: Any, verbose: bool = False, **kwargs: Any) -> Any:
        with attributes(lr_scheduler, ReduceLROnPlateau=plateau):
            return plateau(*args, **kwargs)

    with attributes(lr_scheduler, ReduceLROnPlateau=without_verbose):
        original(*args, **kwargs)


@after("allennlp.training.checkpointer")
def numpy_scalars_in_checkpoints(module: Any) -> None:
    import numpy
    import torch

    # Loading stays weights-only: these build numbers and run nothing.
    build_scalar: Any = numpy.float64().__reduce__()[0]
    dtypes = {type(numpy.dtype(code)) for code in "?bBhHiIlLqQefd"}
    torch.serialization.add_safe_globals([build_scalar, numpy.dtype, *dtypes])


@wrapping(_LOADER, "MultiProcessDataLoader._start_instance_workers")
@wrapping(_LOADER, "MultiProcessDataLoader._start_batch_workers")
def progress_lock_of_the_workers_context(original: Any, self: Any, queue: Any, ctx: Any) -> Any:
    with attributes(sys.modules[_LOADER].mp, RLock=ctx.RLock):
        return original(self, queue, ctx)


@after(_TRAINER)
def cuda_amp_warning(module: Any) -> None:
    warnings.filterwarnings("ignore", r"`torch\.cuda\.amp\.\w+\(args\.\.\.\)`", FutureWarning)


@wrapping(_TRAINER, "GradientDescentTrainer.from_partial_objects")
def only_usable_gpus(original: Any, *args: Any, **kwargs: Any) -> Any:
    """With a driver that is too old for it, torch counts GPUs that it cannot use."""
    if kwargs.get("cuda_device") is None and not sys.modules["torch"].cuda.is_available():
        kwargs["cuda_device"] = -1
    return original(*args, **kwargs)
