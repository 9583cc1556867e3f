"""What a process needs before it holds thousands of connections."""

import gc
from contextlib import suppress

_MOST_FILES = 1 << 17


def allow_many_connections() -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS a lower one than it states.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
    # A full collection stops every lecture for a tenth of a second or more, so it is made rare.
    gc.set_threshold(20_000, 5, 200)
