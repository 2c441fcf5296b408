"""A switch that keeps AllenNLP's log and progress bars off the console."""

import functools
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allennlp_slu.compat.registry import after

# In the environment, so that the processes of a distributed run inherit it.
_QUIET = "ALLENNLP_SLU_QUIET_CONSOLE"


def _worth_showing(record: logging.LogRecord) -> bool:
    ours = record.name.partition(".")[0] == "allennlp_slu"
    return record.levelno >= (logging.WARNING if ours else logging.ERROR)


def _console_handler() -> logging.Handler:
    handler = logging.StreamHandler()
    shown: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        """A run reads a file more than once, and validates in every epoch."""
        known = (message := record.getMessage()) in shown
        shown.add(message)
        return not known

    handler.addFilter(_worth_showing)
    handler.addFilter(is_new)
    return handler


@contextmanager
def quiet() -> Iterator[None]:
    """Shows only errors and this package's warnings. A run's log file still gets everything."""
    if os.environ.get("ALLENNLP_DEBUG") or _QUIET in os.environ:
        yield
        return
    root = logging.getLogger()
    earlier, root.handlers = root.handlers, [_console_handler()]
    os.environ[_QUIET] = "1"
    try:
        yield
    finally:
        del os.environ[_QUIET]
        for handler in root.handlers:
            handler.close()
        root.handlers = earlier


@after("allennlp.common.logging")
def log_to_the_file_alone(module: Any) -> None:
    original = module.prepare_global_logging

    @functools.wraps(original)
    def prepare_global_logging(*args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        if _QUIET in os.environ:
            root = logging.getLogger()
            files = [each for each in root.handlers if isinstance(each, logging.FileHandler)]
            root.handlers = [*files, _console_handler()]

    module.prepare_global_logging = prepare_global_logging


@after("allennlp.common.tqdm")
def no_progress_bars(module: Any) -> None:
    original = module.Tqdm.tqdm

    @functools.wraps(original)
    def tqdm(*args: Any, **kwargs: Any) -> Any:
        return original(*args, **{**kwargs, "disable": True} if _QUIET in os.environ else kwargs)

    module.Tqdm.tqdm = staticmethod(tqdm)
