"""Slows the guessing of keys and join codes, and never locks anyone out: a full hall shares one address."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

_MINUTE_SECONDS = 60
_WAIT_SECONDS, _AT_ONCE = 1, 20
_MOST_ADDRESSES, _MOST_KNOWN = 10_000, 1000


@dataclass
class _Address:
    wrong: set[int] = field(default_factory=set)  # Hashes. The same wrong guess counts once.
    since: float = 0
    known: set[int] = field(default_factory=set)
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))


class Attempt:
    def __init__(self, address: _Address, secret: int, allowance: int) -> None:
        self._address, self._secret, self._allowance = address, secret, allowance

    def was_right(self) -> None:
        if len(self._address.known) < _MOST_KNOWN:
            self._address.known.add(self._secret)

    def was_wrong(self) -> None:
        if self._secret in self._address.known:
            return
        if len(self._address.wrong) < self._allowance:
            self._address.wrong.add(self._secret)
        if len(self._address.wrong) in (1, self._allowance):
            self._address.since = time.monotonic()


class Throttle:
    def __init__(self, wrong_a_minute: int) -> None:
        self._allowance = wrong_a_minute
        self._addresses: OrderedDict[str, _Address] = OrderedDict()

    async def attempt(self, connection: HTTPConnection, secret: str) -> Attempt:
        """Past its allowance, an address's attempts queue. Right ones do too, or a quick answer would give them away.

        What has been right from that address before passes at once.
        """
        host = connection.client.host if connection.client else ""
        address = self._addresses[host] = self._addresses.get(host) or _Address()
        self._addresses.move_to_end(host)
        if len(self._addresses) > _MOST_ADDRESSES:
            self._addresses.popitem(last=False)
        if time.monotonic() - address.since > _MINUTE_SECONDS:
            address.wrong.clear()
        if len(address.wrong) >= self._allowance and hash(secret) not in address.known:
            async with address.turns:
                await asyncio.sleep(_WAIT_SECONDS * (hash(secret) not in address.known))
        return Attempt(address, hash(secret), self._allowance)
