"""One client's connection: uvicorn's, with a deadline on every wait for the client."""

import asyncio
import enum
import math
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from allennlp_slu.serving.pools import Pool


class Wait(enum.Enum):
    HEADERS = enum.auto()  # From connecting, or from the last answer. So it covers idling.
    BODY = enum.auto()
    READING = enum.auto()  # For the client to read its answer.
    LINGERING = enum.auto()  # For the end of a request that has been answered already.


# Each is for the whole wait, so trickling gains nothing. `admission` times a body, to answer 408.
SECONDS = {Wait.HEADERS: 10.0, Wait.BODY: math.inf, Wait.READING: 20.0, Wait.LINGERING: 10.0}


class Connection(H11Protocol):
    """It is in the `anonymous` pool until a request calls `request.state.on_token()`."""

    def __init__(self, config: Any, server_state: Any, anonymous: Pool, trusted: Pool) -> None:
        super().__init__(config, server_state, {"on_token": self._trust})
        self._pool, self._trusted = anonymous, trusted
        self._wait: tuple[Wait | None, object] = (None, None)  # And for which request.
        self._received = 0
        self._closing = self._gone = False
        self.due = math.inf

    @property
    def waits_for_client(self) -> bool:
        return self._wait[0] is not None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._socket = transport
        # So that `pause_writing` and `resume_writing` tell whether any of an answer is unsent.
        transport.set_write_buffer_limits(high=0)
        lingering: Any = _LingeringTransport(transport, self)
        super().connection_made(lingering)
        self._review()

    def connection_lost(self, exc: Exception | None) -> None:
        self._leave()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if not self._closing:
            self._received += len(data)
            super().data_received(data)
            self._review()

    def on_response_complete(self) -> None:
        self.cycle.body = bytearray()  # What an early answer left unread.
        super().on_response_complete()
        self._review()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._review()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._review()

    def timeout_keep_alive_handler(self) -> None:
        """`Wait.HEADERS` takes its place: one byte would stop uvicorn's timer for good."""

    def send_400_response(self, msg: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            super().send_400_response(msg)
        else:  # The request turned out malformed after its answer had begun.
            self.close()

    def shutdown(self) -> None:
        if not self._closing:
            super().shutdown()

    def is_closing(self) -> bool:
        return self._closing or self._socket.is_closing()

    def close(self) -> None:
        """Closing with input unread resets the connection, and the client loses its answer.

        So while the client may be sending, only our half is closed, and its input is discarded.
        """
        if self.is_closing():
            return
        self._closing = True
        self._abandon_request()
        if self.conn.their_state in (h11.SEND_BODY, h11.ERROR) or self.flow.read_paused:
            self.flow.resume_reading()
            try:
                self._socket.write_eof()
            except OSError:
                self.abort()
        else:
            self._socket.close()
        self._review()

    def abort(self) -> None:
        """Unlike `close`, does not wait for the client to read."""
        self._leave()
        self._socket.abort()

    def _leave(self) -> None:
        self._closing = self._gone = True
        self._abandon_request()
        self._pool.remove(self)
        self.connections.discard(self)

    def _abandon_request(self) -> None:
        if self.cycle is not None and not self.cycle.response_complete:
            self.cycle.disconnected, self.cycle.body = True, bytearray()
            self.cycle.message_event.set()

    def _trust(self) -> None:
        if self._pool is not self._trusted and not self._gone:
            self._pool.remove(self)
            self._pool, self._wait = self._trusted, (None, None)
            self._review()

    def _awaited(self) -> Wait | None:
        """None while it is the server's turn."""
        if self.flow.write_paused:
            return Wait.READING
        if self._closing:
            return Wait.LINGERING
        if self.conn.their_state is h11.SEND_BODY:
            return Wait.LINGERING if self.cycle.response_complete else Wait.BODY
        return Wait.HEADERS if self.conn.their_state is h11.IDLE else None

    def _review(self) -> None:
        """Brings the deadline and the pool up to date. Every event ends with this."""
        if self._gone:
            return
        wait = self._awaited()
        if (wait, self.cycle) != self._wait:
            self._wait, self.due = (wait, self.cycle), math.inf
            self._pool.stop_waiting(self)
            if wait is not None:
                self.due = self.loop.time() + SECONDS[wait]
                self._pool.start_waiting(self)
        if wait is not Wait.BODY:  # Unfinished headers, or requests sent ahead of their turn.
            self._received = len(self.conn.trailing_data[0])
        self._pool.hold(self, self._received + self._socket.get_write_buffer_size())


class _LingeringTransport:
    """uvicorn closes its transport in many places. This makes each a `Connection.close`."""

    def __init__(self, transport: asyncio.Transport, connection: Connection) -> None:
        self._transport, self.write = transport, transport.write
        self.close, self.is_closing = connection.close, connection.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
