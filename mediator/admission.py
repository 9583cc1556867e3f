"""Who may lecture or work here, and what a new lecture may ask for."""

import hmac
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from mediator import routing
from protocol.catalogue import Catalogue, fingerprint
from protocol.codes import new_code
from protocol.errors import SimulectError
from protocol.languages import require_served
from protocol.messages import Start
from protocol.records import LectureRecord
from protocol.throttle import Throttle

_WRONG_KEYS_A_MINUTE = 30  # From one address.


class NoWorkerYet(SimulectError):
    """Nothing can be said about a new lecture's languages before the workers have registered."""

    def __init__(self) -> None:
        super().__init__("No worker is ready yet. The lecture starts as soon as one is.")


class WrongKey(SimulectError):
    def __init__(self, role: str) -> None:
        super().__init__(
            f"The {role} key is wrong. Use the server's SIMULECT_{role.upper()}_KEY, or {role}.key in its data folder."
        )


@dataclass(frozen=True)
class Keys:
    lecturer: str = field(repr=False)
    worker: str = field(repr=False)
    throttle: Throttle = field(default_factory=lambda: Throttle(_WRONG_KEYS_A_MINUTE))

    @asynccontextmanager
    async def attempt(self, connection: HTTPConnection, key: str) -> AsyncIterator[None]:
        """Around the check of a key, to slow guessing."""
        attempt = await self.throttle.attempt(connection, key)
        try:
            yield
        except WrongKey:
            attempt.was_wrong()
            raise
        attempt.was_right()

    def check_worker(self, given: str) -> None:
        if not _same(given, self.worker):
            raise WrongKey("worker")

    async def owner(self, given: str, catalogue: Catalogue) -> str:
        """The name of the lecturer with this key. The server's own has none."""
        owner = "" if _same(given, self.lecturer) else await catalogue.key_owner(given.strip())
        if owner is None:
            raise WrongKey("lecturer")
        return owner


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.strip().encode(), expected.encode())


def new_record(start: Start, owner: str, providers: Sequence[routing.Provider]) -> LectureRecord:
    if start.acknowledged:
        raise SimulectError("The server does not know this lecture; its data may have changed. Start a new one.")
    if start.audio:
        if not (sources := routing.sources(providers)):
            raise NoWorkerYet
        require_served(start.source, sources, "Speech in {} is not served")
    served = routing.reachable(start.source, tuple(providers), typed=not start.audio)
    for target in start.targets:
        hint = "" if any(one.reads for one in providers) else " with no MT model (--mt)"
        require_served(target, served, f"{start.source!r} cannot be translated into {{}}{hint}")
    return LectureRecord(
        code=new_code(),
        token_hash=fingerprint(start.token),
        title=start.title.strip(),
        source=start.source,
        targets=list(dict.fromkeys(start.targets)),
        started=time.time(),
        owner=owner,
        speaker=start.speaker.strip(),
        has_audio=start.audio is not None,
        keeps_audio=start.keep_audio and start.audio is not None,
    )
