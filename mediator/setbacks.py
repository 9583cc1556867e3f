"""The text workers that have failed a lecture, and rest so that another gets its turn."""

from collections.abc import Callable, Iterable

from mediator.routing import Provider

_REST_SECONDS = 2
_MOST_DOUBLINGS = 2
_POLISHER_REST_SECONDS = 60  # Each of its failures makes the sentence under way start afresh.


class Setbacks:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._failures: dict[Provider, tuple[int, float]] = {}  # How many in a row, and when the rest ends.

    def __bool__(self) -> bool:
        """Whether any is resting."""
        return any(until > self._clock() for _, until in self._failures.values())

    def blame(self, provider: Provider) -> None:
        count = self._failures.get(provider, (0, 0))[0]
        rest = _POLISHER_REST_SECONDS if provider.polishes else _REST_SECONDS * 2 ** min(count, _MOST_DOUBLINGS)
        self._failures[provider] = count + 1, self._clock() + rest

    def forgive(self, provider: Provider) -> None:
        self._failures.pop(provider, None)

    def usable(self, providers: Iterable[Provider]) -> list[Provider]:
        now = self._clock()
        return [one for one in providers if one not in self._failures or self._failures[one][1] <= now]
