import asyncio
import os
import re
import subprocess
import sys
from ctypes.util import find_library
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


FIRST_PIECE = """
import asyncio, sys
from clients.sources import from_microphone

async def main():
    with from_microphone(sys.argv[1] or None) as source:
        print(source.format.rate, source.format.channels, (await anext(source.pieces)).hex())
        await source.pieces.aclose()

asyncio.run(main())
"""
SOUND = bytes(range(251)) * 4000


def listen_to(name, home):
    """Through PortAudio, where ALSA has a stereo microphone that plays a file. It reads its settings only once."""
    (home / "sound.raw").write_bytes(SOUND)
    device = f'type file; slave.pcm null; file "/dev/null"; infile "{home}/sound.raw"'
    (home / ".asoundrc").write_text(
        f"pcm.Lapel {{ type plug; slave {{ rate 44100; channels 2; format S16_LE; pcm {{ {device} }} }} }}\n"
        "pcm.!default pcm.Lapel"
    )
    command, environment = [sys.executable, "-c", FIRST_PIECE, name], os.environ | {"HOME": str(home)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.skipif(sys.platform != "linux" or not find_library("portaudio"), reason="needs ALSA and PortAudio")
def test_a_microphone_is_the_default_or_found_by_name_and_sent_in_its_own_format(tmp_path):
    for name in "", "lap":
        assert listen_to(name, tmp_path).stdout.split() == ["44100", "2", SOUND[: 1764 * 4].hex()]
    assert re.search("matches 'Boom'. Choose with --microphone from: .*'Lapel'", listen_to("Boom", tmp_path).stderr)


async def test_a_microphone_that_will_not_start_is_one_line(monkeypatch):
    device = {"default_samplerate": 44_100.0, "max_input_channels": 2}
    sound = SimpleNamespace(query_devices=lambda *_: device, RawInputStream=MagicMock(), PortAudioError=RuntimeError)
    monkeypatch.setitem(sys.modules, "sounddevice", sound)
    sound.RawInputStream.return_value.__enter__.side_effect = sound.PortAudioError
    with sources.from_microphone("Lapel") as source, pytest.raises(SimulectError, match="Plug it in"):
        await anext(source.pieces)
