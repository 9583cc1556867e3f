import pytest

from protocol.audio import Recording
from protocol.settings import Settings
from simulect.demo import SAMPLE
from tests.support.processes import TINY_MODEL
from workers.loading import load_speech_engine


@pytest.fixture(scope="package")
def canary():
    return load_speech_engine(Settings(slots=2, device="cpu"))


@pytest.fixture(scope="package")
def tiny():
    return load_speech_engine(Settings(speech=TINY_MODEL, slots=2, device="cpu"))


@pytest.fixture(scope="package")
def sample():
    return b"".join(Recording(SAMPLE))
