"""`simulect serve`, `mediator` and `display`."""

import asyncio
import logging
import sys
from urllib.parse import quote

from protocol.keys import find_key, key_path
from protocol.messages import LECTURER_PAGE
from protocol.settings import DEFAULT_DISPLAY_PORT, DEFAULT_PORT, Settings
from simulect.local import Service, run_service
from simulect.network import LOOPBACK, listen, own_address, public_url
from simulect.servers import Parts

logger = logging.getLogger(__name__)


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    async def until_stopped(service: Service) -> None:
        announce(settings, service.public_url, service.port)
        await stop.wait()

    await run_service(settings, stop, until_stopped)


async def mediator(settings: Settings, stop: asyncio.Event) -> None:
    with listen(settings.port_or(DEFAULT_PORT), lan=settings.lan) as listener:
        async with Parts.open(settings) as parts:
            hub = await parts.add_mediator(public_url(settings, DEFAULT_DISPLAY_PORT))
            await parts.serve(listener)
            port = listener.getsockname()[1]
            announce(settings, own_address(settings, port), port)
            await stop.wait()
            await hub.drain()


async def display(settings: Settings, stop: asyncio.Event) -> None:
    with listen(settings.port_or(DEFAULT_DISPLAY_PORT), lan=settings.lan) as listener:
        async with Parts.open(settings) as parts:
            await parts.add_display()
            await parts.serve(listener)
            logger.info("Ready at %s", own_address(settings, listener.getsockname()[1]))
            await stop.wait()


def announce(settings: Settings, url: str, port: int) -> None:
    """The key is shown to a person at a terminal, and never written where a log would keep it."""
    logger.info("Ready at %s", url)
    if url.startswith("http:") and not settings.public_url:  # Browsers give plain HTTP a microphone on loopback only.
        url = f"http://{LOOPBACK}:{port}"
    if sys.stderr.isatty() and settings.log_format == "text":
        print(
            f"Give a lecture at {url}{LECTURER_PAGE}/#key={quote(find_key(settings, 'lecturer'), safe='')}",
            file=sys.stderr,
        )
    else:
        place = "SIMULECT_LECTURER_KEY" if settings.lecturer_key else key_path(settings, "lecturer")
        logger.info("Give a lecture at %s%s/ with the key in %s", url, LECTURER_PAGE, place)
