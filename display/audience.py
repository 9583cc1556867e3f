"""The channels that have viewers: kept up to date from the log, and counted in it."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from display.channel import Channel
from display.refusals import UnknownCode, require_shown
from protocol.log import LectureLog, LogError
from protocol.tasks import alongside

_REPORT_SECONDS = 3
_COUNT_VALID_SECONDS = 20  # A language outlasts a viewer's short loss of signal.
_RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass
class _Watched:
    channel: Channel
    follower: asyncio.Task[None]
    loaded: asyncio.Event
    joining: int = 0
    viewers: int = 0


class Audience:
    def __init__(self, log: LectureLog) -> None:
        self._log, self._name = log, secrets.token_hex(8)
        self._failing = False
        self._watched: dict[tuple[str, str], _Watched] = {}
        self._lectures: WeakValueDictionary[str, Channel] = WeakValueDictionary()
        self._new_channel = asyncio.Event()

    def running(self) -> AbstractAsyncContextManager[None]:
        return alongside(self._report())

    @property
    def viewers(self) -> int:
        return sum(one.viewers for one in self._watched.values())

    def knows(self, code: str) -> bool:
        """Whether this is the code of a lecture that is being watched here."""
        return code in self._lectures

    @asynccontextmanager
    async def join(self, code: str, language: str | None, *, counted: bool = True) -> AsyncIterator[Channel]:
        """With no language, the channel has only the lecture's status and slides."""
        key = (code, language or "")
        if key not in self._watched:
            channel, loaded = Channel(), asyncio.Event()
            self._watched[key] = _Watched(channel, asyncio.create_task(self._follow(*key, channel, loaded)), loaded)
        watched, admitted = self._watched[key], False
        watched.joining += 1
        try:
            await watched.loaded.wait()
            _check(watched.channel, language)
            admitted, self._lectures[code] = counted, watched.channel
            watched.viewers += admitted
            if admitted and watched.viewers == 1:
                self._new_channel.set()
            yield watched.channel
        finally:
            watched.viewers -= admitted
            watched.joining -= 1
            if not watched.joining:
                self._watched.pop(key).follower.cancel()
                await asyncio.wait([watched.follower])

    async def _follow(self, code: str, language: str, channel: Channel, loaded: asyncio.Event) -> None:
        while not channel.removed:
            change = self._log.next_change(code)
            try:
                channel.add(await self._log.read(code, language, channel.cursor))
            except LogError as error:
                if not self._failing:
                    logger.error("%s", error)
                self._failing = True
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            loaded.set()
            self._failing = False
            await change.wait()

    async def _report(self) -> None:
        while True:
            self._new_channel.clear()
            counts = {
                key: one.viewers
                for key, one in self._watched.items()
                if key[1] and one.viewers and not one.channel.ended
            }
            if counts:
                with suppress(LogError):  # The mediator reports a log that cannot be written.
                    await self._log.report_viewers(self._name, counts, _COUNT_VALID_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_REPORT_SECONDS):
                    await self._new_channel.wait()


def _check(channel: Channel, language: str | None) -> None:
    if not channel.status:
        raise UnknownCode
    if language and not channel.has_text and not channel.removed:
        require_shown(language, channel.status)
