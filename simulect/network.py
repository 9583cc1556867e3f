"""Where a server listens, and the address that others reach it at."""

import errno
import ipaddress
import socket
from collections.abc import Mapping

import psutil

from protocol.errors import SimulectError
from protocol.settings import Settings

LOOPBACK = "127.0.0.1"
BACKLOG = 16_384  # Every phone connects again at once after a restart.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "cni", "tun", "utun", "tap", "wg", "tailscale")


def listen(port: int, *, lan: bool = False, option: str = "--port") -> socket.socket:
    try:
        return socket.create_server(("" if lan else LOOPBACK, port), backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SimulectError(f"Port {port} is in use. Stop what uses it, or choose another with {option}.") from None
        raise SimulectError(f"Cannot listen on port {port}: {error.strerror}. Choose another with {option}.") from None


def public_url(settings: Settings, port: int) -> str:
    """What every link begins with."""
    return settings.public_url or own_address(settings, port)


def own_address(settings: Settings, port: int) -> str:
    host = best_address(_interfaces()) if settings.lan else LOOPBACK
    return f"{'https' if settings.tls_certificate else 'http'}://{host}:{port}"


def best_address(interfaces: Mapping[str, str]) -> str:
    """Of interfaces' names by their addresses, the one that phones are likeliest to reach."""
    usable = [one for one in map(ipaddress.ip_address, interfaces) if not (one.is_loopback or one.is_link_local)]
    if not usable:
        raise SimulectError("--lan found no network on this machine. Connect to one, or give --public-url.")
    return str(min(usable, key=lambda one: interfaces[str(one)].lower().startswith(_VIRTUAL)))


def _interfaces() -> dict[str, str]:
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    return {
        address.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if name in up and address.family == socket.AF_INET
    }
