"""Why a viewer may be turned away, over a websocket or over HTTP."""

from protocol.errors import NotFound
from protocol.events import Status
from protocol.languages import require_served


class UnknownCode(NotFound):
    def __init__(self) -> None:
        super().__init__("No lecture has this code. Check it against the lecturer's screen.")


def require_shown(language: str, status: Status) -> None:
    shown = [status.source, *(one.code for one in status.languages)]
    require_served(language, shown, "This lecture is not shown in {}")
