import pytest

from protocol.settings import Settings
from tests.workers.mt.helpers import T5
from workers.mt.loading import load_local


@pytest.fixture(scope="package")
def t5():
    return load_local(T5, Settings(device="cpu"))
