"""A lecturer's changes to final text, while the lecture runs or later."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from mediator import routing, sound
from mediator.errands import errand
from mediator.hub import Hub
from mediator.ledger import Ledger
from protocol.errors import NotFound, SimulectError
from protocol.events import Segment
from protocol.log import Filed
from protocol.messages import Results

_PATIENCE_SECONDS = 30
_RETRIES, _RETRY_SECONDS = 200, 3
_SILENCE_MARGIN_SECONDS = 0.3  # A segment's times are estimates.


class Outcome(NamedTuple):
    redone: list[str]
    unchanged: list[str]


async def correct(hub: Hub, code: str, number: int, language: str, text: str) -> Outcome:
    async with hub.editing(code) as ledger:
        source, channels = ledger.record.source, _channels(hub, ledger)
        if language not in channels:
            raise NotFound(f"This lecture has no text in {language!r}.")
        spoken = await _final(ledger, number)
        corrected = spoken.model_copy(update={"lang": language, "committed": text, "corrected": True})
        # Where the sentence is shown untranslated, it is the same sentence.
        copies = [one for one, shown in (await _shown(ledger, number)).items() if shown.lang == language]
        await _amend(hub, ledger, [Filed(channel, corrected) for channel in {language, *copies}])
    if language == source:
        hub.spawn(hub.vocabulary.notice(ledger.record, str(number), _new_words(spoken.text, text)))
        derived = channels
    else:  # Only the languages that have no way but through this one follow it.
        derived = channels - routing.reachable(source, tuple(hub.workers), typed=True)
    redone = await _redo(hub, ledger, corrected, derived := derived - {language})
    if derived - redone:
        hub.spawn(_redo_later(hub, ledger, corrected, derived - redone))
    return Outcome(sorted(redone), sorted(channels - {language, *redone}))


async def _redo(hub: Hub, ledger: Ledger, corrected: Segment, targets: set[str]) -> set[str]:
    """What the lecturer has corrected by hand stays."""

    async def open_to_change(present: Ledger) -> set[str]:
        shown = await _shown(present, corrected.segment)
        by_hand = {channel for channel, one in shown.items() if one.corrected and one.lang == channel and one.text}
        return targets - by_hand if shown.get(corrected.lang) == corrected else set()

    if not routing.plan(corrected.lang, targets, None, hub.workers, ()).stages:
        return set()
    translations = await _translate(hub, ledger, corrected, await open_to_change(ledger))
    async with hub.editing(ledger.record.code) as present:
        redone = translations.keys() & await open_to_change(present)
        await _amend(hub, present, [Filed(channel, translations[channel]) for channel in sorted(redone)])
    return redone


async def _redo_later(hub: Hub, ledger: Ledger, corrected: Segment, targets: set[str]) -> None:
    """An MT worker that is away or full just now gets its turn."""
    with suppress(SimulectError):
        for _ in range(_RETRIES):
            await asyncio.sleep(_RETRY_SECONDS)
            if not (targets := targets - await _redo(hub, ledger, corrected, targets)):
                return


async def erase(hub: Hub, code: str, number: int) -> None:
    """The audio goes first, so that the sentence is still there to be erased again if that fails."""
    async with hub.editing(code) as ledger:
        record, spoken = ledger.record, await _final(ledger, number)
        if record.keeps_audio and spoken.end > spoken.start:
            span = spoken.start - _SILENCE_MARGIN_SECONDS, spoken.end + _SILENCE_MARGIN_SECONDS
            await asyncio.to_thread(sound.silence, hub.files(code).audio, *span)
        blanks = [
            Filed(channel, spoken.model_copy(update={"lang": channel, "committed": "", "corrected": True}))
            for channel in _channels(hub, ledger)
        ]
        await _amend(hub, ledger, blanks)
        await hub.log.compact(code)
    await hub.vocabulary.forget(record, str(number))
    await hub.log.scrub()


def _channels(hub: Hub, ledger: Ledger) -> set[str]:
    """With those whose first translations may be under way."""
    lecture = hub.lectures.get(ledger.record.code)
    return ledger.channels | (lecture.languages if lecture else set())


async def _final(ledger: Ledger, number: int) -> Segment:
    if number not in ledger.finals(ledger.record.source):
        raise NotFound("This lecture has no such sentence, or it is not finished yet.")
    return (await ledger.read(ledger.record.source, [number]))[0]


async def _shown(ledger: Ledger, number: int) -> dict[str, Segment]:
    return {channel: one for channel in ledger.channels for one in await ledger.read(channel, [number])}


async def _amend(hub: Hub, ledger: Ledger, segments: list[Filed]) -> None:
    if segments:
        await ledger.amend(segments)
    if lecture := hub.lectures.get(ledger.record.code):
        for channel, segment in segments:
            if channel == ledger.record.source:
                lecture.tell(segment)


async def _translate(hub: Hub, ledger: Ledger, segment: Segment, targets: Collection[str]) -> dict[str, Segment]:
    """Into as many of the targets as workers can manage now."""
    made = {segment.lang: segment}
    stages = routing.plan(segment.lang, targets, None, hub.workers, ()).stages
    while stage := next((one for one in stages if one.source in made), None):
        wanted = stages.pop(stage)
        with suppress(SimulectError), errand(ledger, stage.provider, "text", wanted, source=stage.source) as job:
            job.stream.translate(made[stage.source], urgent=True)
            async for reply in job.replies(_PATIENCE_SECONDS):
                for one in reply.segments if isinstance(reply, Results) else ():
                    if one.final and one.lang in wanted:
                        made[one.lang] = segment.model_copy(
                            update={"lang": one.lang, "committed": one.committed, "corrected": False}
                        )
                if wanted <= made.keys():
                    break
    return {language: one for language, one in made.items() if language in targets}


def _new_words(before: str, after: str) -> str:
    """What the lecturer put in, a phrase a line. A recogniser that missed these once would miss them again."""
    old = set(before.split())
    return "\n".join(" ".join(words) for known, words in groupby(after.split(), old.__contains__) if not known)
