import pytest

from protocol.settings import Settings
from workers.text.engine import load_text_engine


@pytest.fixture
def engine():
    return load_text_engine(Settings())
