"""Changes in torch and Python that break AllenNLP's trainer and data loader."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

from allennlp_slu.compat.registry import after, attributes


@after("allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers")
def reduce_on_plateau(module: Any) -> None:
    import torch

    scheduler = module.ReduceOnPlateauLearningRateScheduler
    original, plateau = scheduler.__init__, torch.optim.lr_scheduler.ReduceLROnPlateau

    def without_verbose(*args: Any, verbose: bool = False, **kwargs: Any) -> Any:
        with attributes(torch.optim.lr_scheduler, ReduceLROnPlateau=plateau):
            return plateau(*args, **kwargs)

    @functools.wraps(original)  # The signature is the config's schema.
    def initialise(self: Any, *args: Any, **kwargs: Any) -> None:
        with attributes(torch.optim.lr_scheduler, ReduceLROnPlateau=without_verbose):
            original(self, *args, **kwargs)

    scheduler.__init__ = initialise


@after("allennlp.training.checkpointer")
def numpy_scalars_in_checkpoints(module: Any) -> None:
    import numpy
    import torch

    # Loading stays weights-only: these build numbers and run nothing.
    build_scalar: Any = numpy.float64().__reduce__()[0]
    dtypes = {type(numpy.dtype(code)) for code in "?bBhHiIlLqQefd"}
    torch.serialization.add_safe_globals([build_scalar, numpy.dtype, *dtypes])


@after("allennlp.data.data_loaders.multiprocess_data_loader")
def progress_lock_of_the_workers_context(module: Any) -> None:
    def with_lock_from_context(start_workers: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(start_workers)
        def start(self: Any, queue: Any, ctx: Any) -> Any:
            with attributes(module.mp, RLock=ctx.RLock):
                return start_workers(self, queue, ctx)

        return start

    loader = module.MultiProcessDataLoader
    loader._start_instance_workers = with_lock_from_context(loader._start_instance_workers)
    loader._start_batch_workers = with_lock_from_context(loader._start_batch_workers)


@after("allennlp.training.gradient_descent_trainer")
def cuda_amp_warning(module: Any) -> None:
    warnings.filterwarnings("ignore", r"`torch\.cuda\.amp\.\w+\(args\.\.\.\)`", FutureWarning)
