"""Accepts connections, enforces their deadlines, and drains them at the end."""

import asyncio
import socket
import sys
from typing import Any

import uvicorn

from allennlp_slu.serving.connection import Connection
from allennlp_slu.serving.pools import Pool

DRAIN_SECONDS = 10.0
MOST_CONNECTIONS = 2048
# The pools of connections that have shown no token, and of the others.
MOST_ANONYMOUS_BYTES = 16_000_000
MOST_TRUSTED_BYTES = 64_000_000
_BACKLOG = 4096
_SWEEP_SECONDS = 0.05
# An evicted connection keeps its file descriptor until the loop's next turn, so this many are few.
_ACCEPTED_IN_A_TURN = 16
_SPARE_DESCRIPTORS = 64


class Server(uvicorn.Server):
    """It accepts by itself: asyncio would take connections until no file descriptor is left."""

    def __init__(self, app: Any, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            lifespan="off",
            log_level="error",  # A warning for each malformed request would let clients fill it.
            access_log=False,  # Rasa's clients put the token in the URL.
        )
        super().__init__(config)
        self._listener = listener
        self._pools = Pool(MOST_ANONYMOUS_BYTES), Pool(MOST_TRUSTED_BYTES)
        self._most_connections = _connection_limit()
        self._connections: set[Any] = self.server_state.connections
        self._opening: set[asyncio.Task[Any]] = set()
        self._paused = True
        # Whether it left while the model was still at work.
        self.abandoned_work = False
        listener.setblocking(False)
        listener.listen(_BACKLOG)

    def run(self, sockets: object = None) -> None:
        # Windows' default loop has no `add_reader`.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self.serve())

    async def startup(self, sockets: object = None) -> None:
        self._loop, self.started = asyncio.get_running_loop(), True
        self._sweep()

    def _sweep(self) -> None:
        self._loop.call_later(_SWEEP_SECONDS, self._sweep)
        now = self._loop.time()
        for connection in [each for each in self._connections if each.due <= now]:
            connection.abort()
        for pool in self._pools:
            pool.age()
        if self._paused and not self.should_exit:
            self._paused = False
            self._loop.add_reader(self._listener, self._accept)

    def _pause(self) -> None:
        """Until the next sweep. Newcomers keep their order in the listener's backlog."""
        self._paused = True
        self._loop.remove_reader(self._listener)

    def _accept(self) -> None:
        for _ in range(_ACCEPTED_IN_A_TURN):
            # From the fuller pool, so that neither kind of client can crowd out the other.
            # Those that are still being opened have shown no token.
            anonymous, trusted = self._pools
            fuller = anonymous if len(anonymous) + len(self._opening) >= len(trusted) else trusted
            oldest = fuller.oldest()
            full = len(self._connections) + len(self._opening) >= self._most_connections
            if full and oldest is None:
                return self._pause()
            try:
                client, _ = self._listener.accept()
            except (BlockingIOError, ConnectionError):
                return None
            except OSError:  # Something else has used up the file descriptors.
                return self._pause() if oldest is None else oldest.abort()
            if full and oldest is not None:
                oldest.abort()
            task = self._loop.create_task(self._open(client))
            self._opening.add(task)
            task.add_done_callback(self._opening.discard)

    async def _open(self, client: socket.socket) -> None:
        connection = Connection(self.config, self.server_state, *self._pools)
        try:
            await self._loop.connect_accepted_socket(lambda: connection, client)
        except OSError:  # The client has gone already.
            client.close()

    async def shutdown(self, sockets: object = None) -> None:
        end, tasks = self._loop.time() + DRAIN_SECONDS, self.server_state.tasks
        self._pause()
        self._listener.close()
        await asyncio.sleep(_SWEEP_SECONDS)  # For the requests of those just accepted to be read.
        await asyncio.gather(*self._opening)
        for connection in list(self._connections):
            connection.shutdown()
        while (self._connections or tasks) and self._loop.time() < end and not self.force_exit:
            await asyncio.sleep(_SWEEP_SECONDS)
        await self._cut_short()

    async def _cut_short(self) -> None:
        """Drops the clients that keep it waiting. Those that wait for the model get a 503."""
        for connection in [each for each in self._connections if each.waits_for_client]:
            connection.abort()
        tasks = self.server_state.tasks
        if tasks:
            await asyncio.wait(tasks, timeout=_SWEEP_SECONDS)
        if tasks:
            self.abandoned_work = True
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=_SWEEP_SECONDS)
        for connection in list(self._connections):
            connection.abort()


def _connection_limit() -> int:
    """Raises the process's soft limit on open files as far as needed, and stays below it."""
    if sys.platform == "win32":
        return 512 - _SPARE_DESCRIPTORS  # `select` takes 512 sockets there.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = MOST_CONNECTIONS + _SPARE_DESCRIPTORS
    if soft != resource.RLIM_INFINITY and soft < files:
        files = files if hard == resource.RLIM_INFINITY else min(files, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(MOST_CONNECTIONS, max(files - _SPARE_DESCRIPTORS, files // 2))
