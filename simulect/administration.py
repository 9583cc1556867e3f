"""`simulect keys`."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from protocol.errors import SimulectError
from simulect import options as o
from simulect.running import run

if TYPE_CHECKING:
    from protocol.catalogue import Catalogue
    from protocol.settings import Settings

keys = Typer(help="Give each lecturer a key, which reaches only their own lectures.", no_args_is_help=True)
Name = Annotated[str, Argument(metavar="NAME", help="The lecturer's, such as a login name.")]


@keys.command()
def add(name: Name, data: o.Data = None) -> None:
    """Print a new key. It is shown only this once."""
    if not (name := name.strip()) or not name.isprintable() or len(name) > 200:
        raise SimulectError("A name is one line of 1 to 200 characters.")

    async def work(catalogue: "Catalogue") -> None:
        print(await catalogue.add_key(name))

    _with_catalogue(o.settings({"data": data}), work)


@keys.command("list")
def names(data: o.Data = None) -> None:
    """Print the names that have a key."""

    async def work(catalogue: "Catalogue") -> None:
        for name in await catalogue.key_names():
            print(name)

    _with_catalogue(o.settings({"data": data}), work)


@keys.command()
def revoke(name: Name, data: o.Data = None) -> None:
    """Make a key useless. The lectures stay, for the next key with this name."""
    _with_catalogue(o.settings({"data": data}), lambda catalogue: catalogue.revoke_key(name.strip()))


def _with_catalogue(settings: "Settings", work: Callable[["Catalogue"], Awaitable[None]]) -> None:
    from protocol.catalogue import Catalogue
    from protocol.log import LectureLog

    async def command(_: object) -> None:
        async with LectureLog.open(settings.log_path) as log:
            await work(Catalogue(log))

    run(command)
