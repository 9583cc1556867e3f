import httpx
import pytest

from tests.display.logged import Registry


@pytest.fixture
def registry(service):
    with Registry.open(service.settings.data) as registry:
        yield registry


@pytest.fixture
async def web(service):
    async with httpx.AsyncClient(base_url=f"{service.url}/join/", trust_env=False, timeout=60) as web:
        yield web
