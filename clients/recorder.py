"""Gives a lecture: sends a source's audio, and keeps it until it is acknowledged."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from typing import NoReturn

from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from clients.backlog import Backlog
from clients.sources import Source
from protocol.dialling import dial, websocket_url
from protocol.errors import SimulectError
from protocol.messages import (
    LECTURER_PATH,
    TO_LECTURER,
    Acknowledge,
    End,
    Ended,
    Notice,
    Refusal,
    Start,
    Started,
    first_fault,
)
from protocol.tasks import first_to_end, forever

logger = logging.getLogger(__name__)


class Recorder:
    def __init__(
        self, server: str, key: str, source: Source, language: str, targets: Sequence[str], title: str = ""
    ) -> None:
        self._url, self._source = websocket_url(server, LECTURER_PATH), source
        try:
            self._start = Start(
                key=key,
                token=secrets.token_urlsafe(24),
                source=language,
                targets=list(targets),
                title=title,
                audio=source.format,
            )
        except ValidationError as error:
            raise SimulectError(f"Check the lecture's {first_fault(error)}.") from None
        self.started: asyncio.Future[Started] = asyncio.get_running_loop().create_future()
        self.on_start: Callable[[Started], object] = lambda started: None
        self.on_acknowledge: Callable[[float], object] = lambda seconds: None
        self._backlog = Backlog(source.format)
        self._sendable, self._room = asyncio.Event(), asyncio.Event()
        self._captured_all = False
        self.source_fault: SimulectError | None = None
        self._notices: dict[str, str] = {}

    async def run(self, stop: asyncio.Event) -> None:
        """Record until the source ends or `stop` is set, and return once the last words are stored.

        If the source fails, that too ends the lecture in good order. `source_fault` then says why.
        """
        await first_to_end(dial(self._url, self._converse), self._capture_until(stop))

    async def _capture_until(self, stop: asyncio.Event) -> None:
        try:
            await first_to_end(self._capture(), stop.wait())
        except SimulectError as error:  # What was heard so far still becomes text.
            self.source_fault = error
        self._captured_all = True
        self._sendable.set()
        if self.started.done():
            await forever()  # The conversation goes on to the lecture's end.

    async def _capture(self) -> bool:
        await asyncio.shield(self.started)
        async with aclosing(self._source.pieces) as pieces:
            async for piece in pieces:
                self._backlog.add(piece)
                self._sendable.set()
                while self._backlog.seconds >= self._source.hold_seconds:
                    self._room.clear()
                    await self._room.wait()
        return True

    async def _converse(self, connection: ClientConnection) -> None:
        await connection.send(
            self._start.model_copy(update={"acknowledged": self._backlog.acknowledged}).model_dump_json()
        )
        started = await self._listen(connection)
        if started:
            self._acknowledge(started.acknowledged)
            self._backlog.rewind(started.resume_at)
            self._notify(Notice(topic="waiting", message=""))
            if not self.started.done():
                self.on_start(started)
                self.started.set_result(started)
            await first_to_end(self._listen(connection), self._send(connection, started.ahead_seconds))
        if not (self._captured_all and self._backlog.seconds < 0.01):
            raise SimulectError("The lecture was ended after 30 minutes without its lecturer. Start a new one.")

    async def _listen(self, connection: ClientConnection) -> Started | None:
        """Until the lecture is started or has ended."""
        while True:
            match message := TO_LECTURER.parse(await connection.recv()):
                case Started():
                    return message
                case Ended():
                    self._acknowledge(message.acknowledged)
                    return None
                case Acknowledge():
                    self._acknowledge(message.until)
                case Notice():
                    self._notify(message)
                case Refusal():
                    raise SimulectError(message.message)

    async def _send(self, connection: ClientConnection, ahead_seconds: float) -> NoReturn:
        with suppress(ConnectionClosed):  # The listener reads why.
            while not (self._captured_all and self._backlog.all_sent):
                self._sendable.clear()
                if piece := self._backlog.take(ahead_seconds):
                    await connection.send(piece)
                else:
                    await self._sendable.wait()
            await connection.send(End().model_dump_json())
        await forever()

    def _acknowledge(self, until: float) -> None:
        self._backlog.acknowledge(until)
        self._sendable.set()
        self._room.set()
        self.on_acknowledge(until)

    def _notify(self, notice: Notice) -> None:
        if notice.message and notice.message != self._notices.get(notice.topic):
            logger.warning("%s", notice.message)
        self._notices[notice.topic] = notice.message
