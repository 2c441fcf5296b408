"""Spreads cells over devices, with a process for each that trains one cell after another.

A cell that brings its process down, as one that runs out of memory may, takes no other with it.
"""

import contextlib
import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Generator, Iterable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from tqdm import tqdm

from allennlp_slu.research.experiments.folder import CellFolder

_SECONDS_TO_END = 20


def _end_with_the_parent() -> None:
    """Otherwise a killed experiment's workers would write into the folder of the next start."""
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os._exit(1)


def _work(pipe: Connection, device: int, threads: int, packages: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and ends this.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    # Its own lock is a semaphore, which Python reports as leaked when this process is killed.
    tqdm.set_lock(threading.RLock())
    import torch

    from allennlp_slu.errors import mistake_in
    from allennlp_slu.predictors.archives import import_packages
    from allennlp_slu.research.experiments.cell_run import train_cell

    torch.set_num_threads(threads)
    import_packages(["allennlp_slu.research", *packages])
    if device >= 0:
        torch.cuda.set_device(device)
    while (folder := pipe.recv()) is not None:
        failure = None
        with (
            folder.log.open("a", buffering=1, encoding="utf-8") as log,
            contextlib.redirect_stdout(log),
            contextlib.redirect_stderr(log),
        ):
            try:
                train_cell(folder, device)
            except Exception as error:
                traceback.print_exc()
                failure = mistake_in(error) or f"{type(error).__name__}: {error}"
        gc.collect()  # A trainer and its callbacks refer to each other, and hold the weights.
        pipe.send(failure)


class _Worker:
    def __init__(self, device: int, threads: int, packages: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")
        self.device = device
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, device, threads, packages))
        self._process.start()
        theirs.close()

    def outcome(self) -> str | None:
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            code = self._process.exitcode
            killed = hasattr(signal, "SIGKILL") and code == -signal.SIGKILL  # Not on Windows.
            hint = " It may have run out of memory." if killed else ""
            return f"Its process ended with the status {code}.{hint}"

    def end(self) -> None:
        """For one that is between cells, or has already ended."""
        with contextlib.suppress(ConnectionError):
            self.pipe.send(None)
        self._process.join(_SECONDS_TO_END)
        self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def train_cells(
    folders: Iterable[CellFolder], devices: Sequence[int], threads: int, packages: Sequence[str]
) -> Generator[tuple[CellFolder, str | None], None, None]:
    """Yields each cell as it ends, with the reason if it failed. A device of -1 is the CPU."""
    waiting, free = list(folders), list(devices)
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, CellFolder]] = {}
    try:
        while waiting or busy:
            while waiting and (idle or free):
                worker = idle.pop() if idle else _Worker(free.pop(0), threads, packages)
                folder = waiting.pop(0)
                busy[worker.pipe] = worker, folder
                folder.begin()
                worker.pipe.send(folder)
            for pipe in wait(list(busy)):
                worker, folder = busy[pipe]
                failure = worker.outcome()
                del busy[pipe]
                if failure is None:
                    idle.append(worker)
                else:  # A failure can leave a GPU unusable for its process.
                    worker.end()
                    free.append(worker.device)
                    folder.discard_run()
                yield folder, failure
    finally:
        for worker, _ in busy.values():
            worker.kill()
        for worker in idle:
            worker.end()
