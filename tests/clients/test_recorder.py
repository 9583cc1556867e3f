import asyncio
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from clients import sources
from clients.backlog import Backlog
from clients.recorder import Recorder
from clients.viewer import watch
from protocol.errors import SimulectError
from protocol.messages import AHEAD_SECONDS
from protocol.pcm import AudioFormat
from tests.support.campus import until
from tests.support.scripted import Hearer, said, speech, write_speech


def spoken(queue):
    async def pieces():
        while piece := await queue.get():
            if isinstance(piece, Exception):
                raise piece
            yield piece

    return sources.Source(pieces())


def recorder_of(service, source):
    return Recorder(service.url, service.key("lecturer"), source, "de", ["en"])


async def finals(recorder, shown=None):
    shown = [] if shown is None else shown
    await watch((await recorder.started).join_url, "en", shown.append)
    return [one.text for one in shown if one.final]


def test_the_backlog_sends_whole_samples_within_the_allowance_and_again_after_a_rewind():
    backlog, audio = Backlog(AudioFormat(channels=2)), speech(1, 2, 3, 4)
    backlog.add(audio + b"odd")
    assert [backlog.take(1), backlog.take(1)] == [audio[:64_000], b""]
    backlog.acknowledge(0.5)
    backlog.rewind(0)
    assert backlog.take(300) == audio[32_000:]
    assert backlog.all_sent


async def test_recorder_worker_and_viewer_carry_on_by_themselves_after_the_servers_restart(service):
    await service.add(Hearer())
    queue, shown = asyncio.Queue(), []
    recorder = recorder_of(service, spoken(queue))
    async with asyncio.timeout(60), asyncio.TaskGroup() as group:
        group.create_task(recorder.run(asyncio.Event()))
        watching = group.create_task(finals(recorder, shown))
        queue.put_nowait(speech(1) + speech(2, seconds=0.5))
        await until(lambda: any(one.draft == "en2" for one in shown))
        await service.stop()
        queue.put_nowait(speech(2, seconds=0.5) + speech(3) + b"\0")
        queue.put_nowait(b"")
        await service.start()
    assert watching.result() == said("en", 1, 2, 3)


async def test_a_file_longer_than_the_allowance_is_sent_whole(service, tmp_path):
    await service.add(Hearer())
    path = write_speech(tmp_path / "long.wav", speech(1) + speech(0, seconds=AHEAD_SECONDS + 20) + speech(2))
    recorder = recorder_of(service, sources.from_file(path, paced=False))
    await recorder.run(asyncio.Event())
    assert await finals(recorder) == ["en1", "en2"]


async def test_a_source_that_fails_keeps_its_last_words(service):
    await service.add(Hearer())
    queue, fault = asyncio.Queue(), SimulectError("Unplugged.")
    for piece in (speech(1, seconds=0.5), fault):
        queue.put_nowait(piece)
    recorder = recorder_of(service, spoken(queue))
    await recorder.run(asyncio.Event())
    assert (recorder.source_fault, await finals(recorder)) == (fault, ["en1"])


async def test_a_recorder_waits_for_the_first_worker_and_says_so(service, caplog):
    recorder = recorder_of(service, sources.from_pcm(speech(1, seconds=0.1)))
    async with asyncio.TaskGroup() as group:
        group.create_task(recorder.run(asyncio.Event()))
        await until(lambda: "No worker is ready yet" in caplog.text)
        await service.add(Hearer())
    assert await finals(recorder) == ["en1"]


@pytest.fixture
def sound(monkeypatch):
    """In place of PortAudio, with one stereo microphone."""
    device = {"name": "Lapel", "default_samplerate": 44_100.0, "max_input_channels": 2}

    def query_devices(name=None, kind=None):
        if name not in (None, "Lapel"):
            raise ValueError
        return device if kind else [device]

    library = SimpleNamespace(query_devices=query_devices, RawInputStream=MagicMock(), PortAudioError=RuntimeError)
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    return library


async def test_a_microphone_is_sent_in_its_own_format(sound):
    with sources.from_microphone(None) as source:
        sound.RawInputStream.call_args.kwargs["callback"](b"abcd")
        assert (source.format, await anext(source.pieces)) == (AudioFormat(rate=44_100, channels=2), b"abcd")
        await source.pieces.aclose()


async def test_an_unknown_microphone_is_refused_with_the_list(sound):
    with pytest.raises(SimulectError, match="--microphone from: 'Lapel'"):
        sources.from_microphone("Boom").__enter__()


async def test_a_microphone_that_will_not_start_is_one_line(sound):
    sound.RawInputStream.return_value.__enter__.side_effect = sound.PortAudioError
    with sources.from_microphone("Lapel") as source, pytest.raises(SimulectError, match="Plug it in"):
        await anext(source.pieces)
