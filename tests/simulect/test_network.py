import pytest

from protocol.errors import SimulectError
from protocol.settings import Settings
from simulect import network


def test_a_server_listens_on_loopback_by_default():
    with network.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("options", "url"),
    [
        ({}, "http://127.0.0.1:8000"),
        ({"lan": True}, "http://192.0.2.7:8000"),
        ({"lan": True, "tls_certificate": "a.pem"}, "https://192.0.2.7:8000"),
        ({"lan": True, "public_url": "https://example.test/hall/"}, "https://example.test/hall"),
    ],
)
def test_links_name_the_address_that_phones_can_reach(monkeypatch, options, url):
    interfaces = {"127.0.0.1": "lo", "172.17.0.1": "docker0", "169.254.3.4": "eth1", "192.0.2.7": "wlan0"}
    monkeypatch.setattr(network, "_interfaces", lambda: interfaces)
    assert network.public_url(Settings(**options), 8000) == url


def test_a_virtual_network_is_better_than_none():
    assert network.best_address({"127.0.0.1": "lo", "10.8.0.2": "tun0"}) == "10.8.0.2"
    with pytest.raises(SimulectError, match="--public-url"):
        network.best_address({"127.0.0.1": "lo"})
