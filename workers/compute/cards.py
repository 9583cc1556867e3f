"""Spreads the workers of one kind over a machine's GPUs, which neither Docker nor CUDA does."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path


def claim_card(kind: str, devices: Path = Path("/dev")) -> FileLock | None:
    """Call it before CUDA loads, and keep the result: the claim lasts as long as that does."""
    cards = len(list(devices.glob("nvidia[0-9]*")))
    for seat in count() if cards > 1 and "CUDA_VISIBLE_DEVICES" not in os.environ else ():
        with suppress(Timeout):
            lock = FileLock(user_cache_path("simulect", ensure_exists=True) / f"{kind}-{seat}.lock", blocking=False)
            lock.acquire()
            os.environ["CUDA_VISIBLE_DEVICES"] = str(seat % cards)
            return lock
    return None
