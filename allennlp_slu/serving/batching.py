"""Answers the requests that wait together, on a thread of their own."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import NamedTuple

from more_itertools import chunked

from allennlp_slu.errors import Refusal
from allennlp_slu.pipeline.answering import Answerer
from allennlp_slu.pipeline.frame import Frame

Answers = list[Frame | Refusal]
# A long batch goes in turns of this many, so that other requests get in between.
_TURN = 64


class _Job(NamedTuple):
    inputs: list[object]
    future: Future[Answers]


class Batcher:
    """The model is only ever used by one thread. A lone request does not wait for company."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._start()

    def _start(self) -> None:
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    async def answer(self, inputs: Sequence[object]) -> Answers:
        if not self._thread.is_alive():  # A fork leaves it behind, and the jobs are the parent's.
            self._start()
        answers: Answers = []
        for turn in chunked(inputs, _TURN):
            self._jobs.put(job := _Job(turn, Future()))
            answers += await asyncio.wrap_future(job.future)
        return answers

    def _work(self) -> None:
        while True:
            jobs = [self._jobs.get()]
            while not self._jobs.empty() and sum(len(job.inputs) for job in jobs) < _TURN:
                jobs.append(self._jobs.get())
            self._finish([job for job in jobs if job.future.set_running_or_notify_cancel()])

    def _finish(self, jobs: list[_Job]) -> None:
        try:
            answers = iter(self._answerer.answer([each for job in jobs for each in job.inputs]))
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].future.set_exception(error)
            else:  # A fault must fail only the request that brings it about.
                for job in jobs:
                    self._finish([job])
            return
        for job in jobs:
            job.future.set_result([next(answers) for _ in job.inputs])
