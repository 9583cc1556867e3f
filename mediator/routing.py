"""Which workers make which of a lecture's languages. A route is the cheapest chain of registered services."""

import heapq
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from protocol.messages import Service


@dataclass(eq=False)
class Provider:
    """A worker as routing sees it. Costs are by source language, then target."""

    slots: int
    hears: dict[str, dict[str, float]] = field(default_factory=dict)
    reads: dict[str, dict[str, float]] = field(default_factory=dict)
    bare: set[str] = field(default_factory=set)  # The languages that it hears without punctuation.
    polishes: set[str] = field(default_factory=set)
    reads_documents: bool = False
    busy: int = 0

    def offer(self, services: Iterable[Service]) -> None:
        for service in services:
            for source, target in service.pairs:
                match service.media:
                    case "audio":
                        self.hears.setdefault(source, {})[target] = service.cost
                        self.bare.update([source] if service.bare else [])
                    case "text" if source != target:
                        self.reads.setdefault(source, {})[target] = service.cost
                    case "spoken":
                        self.polishes.add(source)
                    case "document":
                        self.reads_documents = True

    def transcribes(self, language: str) -> bool:
        return language in self.hears.get(language, {})

    @property
    def load(self) -> float:
        return self.busy / self.slots


class Stage(NamedTuple):
    """One worker translating from one language's text."""

    provider: Provider
    source: str


class Route(NamedTuple):
    cost: float
    chain: tuple[Stage, ...] = ()  # Empty if the language comes straight from the audio.


@dataclass
class Plan:
    """The languages that the hearing worker makes, and those that each later stage makes."""

    heard: set[str]
    stages: dict[Stage, set[str]]


def routes(
    heard: Mapping[str, float],
    providers: Iterable[Provider],
    running: Collection[Stage] | None = None,
    wanted: Collection[str] | None = None,
) -> dict[str, Route]:
    """The cheapest route to every language, from those that come with the audio at the given costs.

    With `running` given, a stage needs a free slot or must be among those, and they win ties.
    With `wanted` given, the search ends once those have their routes.
    """
    readers = [provider for provider in providers if provider.reads]
    found: dict[str, Route] = {}
    offers = [Route(cost) for cost in heard.values()]
    queue = [(cost, -2.0, n, language) for n, (language, cost) in enumerate(heard.items())]
    heapq.heapify(queue)
    cheapest = dict(heard)
    while queue and (wanted is None or not all(language in found for language in wanted)):
        cost, _, n, language = heapq.heappop(queue)
        if language in found:
            continue
        route = found[language] = offers[n]
        for stage in (Stage(provider, language) for provider in readers):
            kept = running is not None and stage in running
            if running is None or kept or _has_slot(stage.provider, set(route.chain).difference(running)):
                for target, step in stage.provider.reads.get(language, {}).items():
                    if target not in found and cost + step <= cheapest.get(target, math.inf):
                        cheapest[target] = cost + step
                        heapq.heappush(queue, (cost + step, -1.0 if kept else stage.provider.load, len(offers), target))
                        offers.append(Route(cost + step, (*route.chain, stage)))
    return found


def _has_slot(provider: Provider, planned: Iterable[Stage]) -> bool:
    """A chain that passes through a worker twice takes two of its slots."""
    return provider.busy + sum(stage.provider is provider for stage in planned) < provider.slots


def _heard(source: str, hearer: Provider | None) -> dict[str, float]:
    """The transcript always runs, so building on it costs nothing more."""
    return (hearer.hears[source] if hearer else {}) | {source: 0}


def sources(providers: Iterable[Provider]) -> set[str]:
    """The languages that can be spoken now."""
    return {source for provider in providers for source in provider.hears if provider.transcribes(source)}


@lru_cache(maxsize=256)  # Every event asks, and a model may have 40,000 pairs.
def reachable(
    source: str, providers: tuple[Provider, ...], hearer: Provider | None = None, *, typed: bool = False
) -> frozenset[str]:
    """The languages that speech in `source` can be shown in, by one hearing worker or by any, or else typed text."""
    hearers = [hearer] if hearer else [provider for provider in providers if provider.transcribes(source)]
    heard = {language: cost for one in ([None] if typed else hearers) for language, cost in _heard(source, one).items()}
    return frozenset(routes(heard, providers))


@lru_cache(maxsize=256)
def pivots(source: str, hearer: Provider | None, providers: tuple[Provider, ...]) -> frozenset[str]:
    """The heard languages that others are translated from, and that could not be filled in later from the transcript.

    They always run, so that whoever picks one of those others gets the lecture from its start.
    """
    chains = [route.chain for route in routes(_heard(source, hearer), providers).values()]
    return frozenset(chain[0].source for chain in chains if chain) - reachable(source, providers, typed=True)


def choose_polisher(languages: Collection[str], providers: Iterable[Provider]) -> Provider | None:
    able = [one for one in providers if one.load < 1 and not one.polishes.isdisjoint(languages)]
    return min(able, key=lambda one: (-len(one.polishes.intersection(languages)), one.load), default=None)


def choose_hearer(
    source: str, targets: Collection[str], providers: Collection[Provider], *, needs_slot: bool = True
) -> Provider | None:
    """Of the workers that lead to most of the targets, the cheapest and then least loaded with a free slot."""
    found = {
        one: routes(_heard(source, one), providers, wanted=targets) for one in providers if one.transcribes(source)
    }
    reached = {one: [ways[target].cost for target in targets if target in ways] for one, ways in found.items()}
    most = max(map(len, reached.values()), default=0)
    free = [one for one, costs in reached.items() if len(costs) == most and (one.load < 1 or not needs_slot)]
    return min(free, key=lambda one: (one.hears[source][source] + sum(reached[one]), one.load), default=None)


def plan(
    source: str,
    wanted: Collection[str],
    hearer: Provider | None,
    providers: Collection[Provider],
    running: Collection[Stage],
) -> Plan:
    """Make each wanted language that has a route, and those on the way to it, once."""
    found, made = routes(_heard(source, hearer), providers, running, wanted), Plan({source}, {})
    for language in filter(found.__contains__, wanted):
        for stage in reversed(found[language].chain):
            made.stages.setdefault(stage, set()).add(language)
            language = stage.source
        made.heard.add(language)
    return made
