"""The one kind of error that users are meant to see."""


class SimulectError(Exception):
    """A failure told in one line that names the cause and the remedy. It needs no traceback."""


class NotFound(SimulectError):
    """What was asked for is not there, or is not the asker's."""
