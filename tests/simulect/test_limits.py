"""What a server turns away, and whom it never does."""

import asyncio
from types import SimpleNamespace

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from protocol import throttle
from protocol.dialling import websocket_url
from protocol.messages import LECTURER_PATH, VIEWER_PATH, WORKER_PATH
from tests.support.scripted import Hearer


async def status_of(service, path=VIEWER_PATH, **options):
    try:
        async with connect(websocket_url(service.url, path), proxy=None, close_timeout=0.1, **options):
            return 101
    except InvalidStatus as error:
        return error.response.status_code


@pytest.mark.parametrize("path", [VIEWER_PATH, LECTURER_PATH, WORKER_PATH])
async def test_only_the_services_own_pages_open_websockets(service, path):
    origins = [None, service.url, "https://example.test", "null", f"{service.url}.example.test"]
    assert [await status_of(service, path, origin=origin) for origin in origins] == [101, 101, 403, 403, 403]


async def test_a_full_server_asks_to_be_tried_again(service, monkeypatch):
    monkeypatch.setattr("protocol.sockets.MOST_CONNECTIONS", 1)
    await service.add(Hearer())
    assert await status_of(service) == 503


async def test_a_viewers_message_is_small(service):
    with pytest.raises(ConnectionClosed, match="1009"):
        await (await service.viewer("A" * 5000, "de")).next()


@pytest.fixture
def waits(monkeypatch):
    """The throttle's waits are noted, and skipped."""
    noted = []

    async def sleep(seconds):
        noted.extend([seconds] * bool(seconds))

    monkeypatch.setattr(throttle, "asyncio", SimpleNamespace(sleep=sleep, Semaphore=asyncio.Semaphore))
    return noted


async def test_guessing_is_slowed_and_the_hall_behind_the_same_address_still_gets_in(service, waits):
    await service.add(Hearer())
    for _ in range(40):
        await (await service.lecturer(key="the same typo")).expect("error")
    assert not waits
    for guess in range(40):
        await (await service.lecturer(key=f"guess {guess}")).expect("error")
    assert len(waits) == 11
    code = (await (await service.lecturer()).expect("started"))["code"]

    waits.clear()
    for guess in range(310):
        await (await service.viewer(f"{guess}", "de")).expect("error")
    for _ in range(5):
        await (await service.viewer(code, "de")).expect("entry")
    assert len(waits) == 11


@pytest.mark.parametrize(("proxy", "slowed"), [("", True), ("127.0.0.2", True), ("127.0.0.0/8", False)])
async def test_forwarded_addresses_are_believed_only_from_the_proxy(service, waits, proxy, slowed):
    await service.stop()
    service.settings = service.settings.load(proxy=proxy)
    await service.start()
    for guess in range(31):
        url, headers = websocket_url(service.url, LECTURER_PATH), {"X-Forwarded-For": f"192.0.2.{guess}"}
        async with connect(url, proxy=None, additional_headers=headers) as connection:
            await connection.send(f'{{"type":"start","key":"{guess}","token":"{"a" * 22}","source":"de"}}')
            assert "wrong-key" in await connection.recv()
    assert bool(waits) == slowed
