"""What the clients that give a lecture have in common: starting it, resuming it, and hearing the mediator out."""

import asyncio
import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NoReturn

from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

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


class Giver(ABC):
    def __init__(self, server: str, **start: Any) -> None:
        """`start` holds the fields of the `start` message."""
        self._url = websocket_url(server, LECTURER_PATH)
        try:
            self._start = Start(token=secrets.token_urlsafe(24), **start)
        except ValidationError as error:
            raise SimulectError(f"Check the lecture's {first_fault(error)}.") from None
        self.started: asyncio.Future[Started] = asyncio.get_running_loop().create_future()
        self.on_start: Callable[[Started], object] = lambda started: None
        self.on_progress: Callable[[float], object] = lambda seconds: None  # In seconds of audio.
        self.prepare: Callable[[Started], Awaitable[None]] = lambda started: asyncio.sleep(0)
        self.source_fault: SimulectError | None = None
        self._sendable = asyncio.Event()
        self._captured_all = False
        self._notices: dict[str, str] = {}

    @abstractmethod
    async def _capture(self, started: Started) -> None:
        """Prepare the lecture, and take in what is to be sent."""

    @abstractmethod
    def _resume(self, started: Started) -> None: ...

    @abstractmethod
    def _take(self) -> str | bytes | None:
        """The next message, if one may be sent now."""

    @abstractmethod
    def _acknowledge(self, message: Acknowledge) -> None: ...

    @property
    @abstractmethod
    def _all_sent(self) -> bool: ...

    @property
    @abstractmethod
    def _all_stored(self) -> bool: ...

    async def run(self, stop: asyncio.Event) -> None:
        """Lecture until the source ends or `stop` is set, and return once the last words are stored.

        If the source fails, that too ends the lecture in good order. `source_fault` then says why.
        """
        await first_to_end(dial(self._url, self._converse), self._capture_until(stop))

    async def _capture_until(self, stop: asyncio.Event) -> None:
        async def capture() -> bool:
            await self._capture(await asyncio.shield(self.started))
            return True

        try:
            await first_to_end(capture(), stop.wait())
        except SimulectError as error:  # What was heard so far still becomes text.
            self.source_fault = error
        self._captured_all = True
        self._sendable.set()
        if self.started.done():
            await forever()  # The conversation goes on to the lecture's end.

    async def _converse(self, connection: ClientConnection) -> None:
        await connection.send(self._start.model_dump_json())
        if started := await self._listen(connection):
            self._note(Acknowledge(until=started.acknowledged, typed=started.typed))
            self._resume(started)
            self._notify(Notice(topic="waiting", message=""))
            if not self.started.done():
                self.on_start(started)
                self.started.set_result(started)
            await first_to_end(self._listen(connection), self._send(connection))
        if not (self._captured_all and self._all_stored):
            raise SimulectError("The lecture was ended after 30 minutes without its lecturer. Start a new one.")

    async def _listen(self, connection: ClientConnection) -> Started | None:
        """Until the lecture is started or has ended."""
        while True:
            match message := TO_LECTURER.parse(await connection.recv()):
                case Started():
                    return message
                case Ended():
                    self._note(Acknowledge(until=message.acknowledged, typed=message.typed))
                    return None
                case Acknowledge():
                    self._note(message)
                case Notice():
                    self._notify(message)
                case Refusal():
                    raise SimulectError(message.message)

    async def _send(self, connection: ClientConnection) -> NoReturn:
        with suppress(ConnectionClosed):  # The listener reads why.
            while not (self._captured_all and self._all_sent):
                self._sendable.clear()
                if message := self._take():
                    await connection.send(message)
                else:
                    await self._sendable.wait()
            await connection.send(End().model_dump_json())
        await forever()

    def _note(self, message: Acknowledge) -> None:
        self._start = self._start.model_copy(update={"acknowledged": max(self._start.acknowledged, message.until)})
        self._acknowledge(message)
        self._sendable.set()

    def _notify(self, notice: Notice) -> None:
        if notice.message and notice.message != self._notices.get(notice.topic):
            logger.warning("%s", notice.message)
        self._notices[notice.topic] = notice.message
