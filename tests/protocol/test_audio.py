import os
import random

import numpy as np
import pytest

from protocol.audio import Converter, Recording, to_channels, to_samples
from protocol.errors import SimulectError
from protocol.pcm import AudioFormat
from tests.support.scripted import speech, write_speech

TONE = "0.5*sin(2*PI*440*t)"


def tone(rate):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)


def assert_is_the_tone(pcm, seconds=1):
    samples = to_samples(pcm)
    assert len(samples) == pytest.approx(16_000 * seconds, abs=1200)  # Lossy formats pad.
    middle = samples[2000:10_000]
    assert np.abs(np.fft.rfft(middle)).argmax() * 2 == 440
    assert middle.std() == pytest.approx(0.5 / 2**0.5, rel=0.1)


def read(path):
    return b"".join(Recording(path))


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100, 48_000])
@pytest.mark.parametrize("encoding", ["s16le", "f32le"])
@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 1], [1, -1], [0, 0, 1, 0, 0, 0]], ids=str)
def test_live_audio_of_any_format_keeps_its_pitch_level_and_length(rate, encoding, gains):
    audio_format, samples = AudioFormat(rate=rate, channels=len(gains), encoding=encoding), np.outer(tone(rate), gains)
    data = (samples.astype("<f4") if encoding == "f32le" else (samples * 32768).astype("<i2")).tobytes()
    converter, size = Converter(rate, len(gains)), 333 * audio_format.frame_bytes
    pieces = [b"", *(data[at : at + size] for at in range(0, len(data), size))]
    pcm = b"".join(converter.convert(to_channels(piece, audio_format)) for piece in pieces) + converter.flush()
    assert len(pcm) == 32_000
    assert_is_the_tone(pcm)


def test_the_workers_own_format_passes_unchanged():
    pcm = np.arange(-32768, 32768).astype("<i2").tobytes()
    assert Converter(16_000, 1).convert(to_channels(pcm, AudioFormat())) == pcm


def test_two_speakers_on_two_channels_are_both_kept():
    channels = np.array([[0.5] * 100 + [0] * 100, [0] * 100 + [0.1] * 100], np.float32)
    assert to_samples(Converter(16_000, 2).convert(channels))[[0, -1]] == pytest.approx([0.25, 0.05], abs=1e-3)


def test_floats_that_are_no_sound_are_silenced_or_clipped():
    channels = np.array([[np.nan, np.inf, -np.inf, 1e30, -3, 0.5]] * 2, np.float32)
    assert np.frombuffer(Converter(16_000, 2).convert(channels), "<i2").tolist() == [0, 0, 0, 32767, -32768, 16384]


def test_a_message_that_ends_inside_a_sample_is_refused():
    with pytest.raises(SimulectError, match=r"3 bytes ends inside a sample\. Send multiples of 2"):
        to_channels(b"abc", AudioFormat())


@pytest.mark.parametrize(
    ("name", "source", "options"),
    [
        ("phone.wav", f"{TONE}:s=8000", []),
        ("bytes.wav", TONE, ["-c:a", "pcm_u8"]),
        ("float.wav", f"{TONE}:s=48000", ["-c:a", "pcm_f32le"]),
        ("right.flac", f"0|{TONE}", []),
        ("centre.flac", f"0|0|{TONE}|0|0|0:c=5.1", []),
        ("planes.m4a", f"0|0|{TONE}|0|0|0|0|0:c=7.1", []),
        ("video.mp4", TONE, ["-f", "lavfi", "-i", "color=s=16x16:d=1", "-c:v", "mpeg4"]),
        ("latin.wav", TONE, ["-metadata", b"title=Br\xfccken"]),
    ],
)
def test_files_of_any_format_give_the_same_audio(ffmpeg, tmp_path, name, source, options):
    ffmpeg("-f", "lavfi", "-i", f"aevalsrc={source}:d=1", *options, tmp_path / name)
    assert_is_the_tone(read(tmp_path / name))
    assert Recording(tmp_path / name).seconds == pytest.approx(1, abs=0.1)


def test_a_file_may_change_its_format_midway(ffmpeg, tmp_path):
    parts = [ffmpeg("-f", "lavfi", "-i", f"aevalsrc={one}:d=1", "-f", "adts", "-") for one in (TONE, f"{TONE}|0")]
    (tmp_path / "joined.aac").write_bytes(b"".join(parts))
    assert len(read(tmp_path / "joined.aac")) == pytest.approx(64_000, rel=0.06)


@pytest.mark.parametrize(
    "name", ["10:30 Größe.wav", "pipe:0", "%03d.wav", "-a?b#c", os.fsdecode(b"Br\xfccke.wav")], ids=ascii
)
def test_a_file_may_have_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert read(write_speech(tmp_path / name, speech(7)).relative_to(tmp_path)) == speech(7)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.mp4", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"Guten Morgen.\n" * 500, b"RIFF\0\0\0\0WAVE"], ids=["empty", "text", "cut"])
def test_what_is_not_audio_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SimulectError, match=f"{name} (is not audio|has no audio|is damaged)"):
        read(tmp_path / name)


@pytest.mark.parametrize(("name", "cause"), [("missing.wav", "No such file"), ("", "Is a directory")])
def test_what_is_no_file_is_refused(tmp_path, name, cause):
    with pytest.raises(SimulectError, match=f"Cannot read .*{cause}"):
        read(tmp_path / name)


def test_a_video_without_sound_is_refused(ffmpeg, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16:d=1", "-c:v", "mpeg4", tmp_path / "mute.mp4")
    with pytest.raises(SimulectError, match="has no audio track"):
        read(tmp_path / "mute.mp4")


def test_a_damaged_file_gives_its_sound_part_and_then_an_error(ffmpeg, tmp_path):
    data = bytearray(ffmpeg("-f", "lavfi", "-i", f"aevalsrc={TONE}:d=6", "-f", "adts", "-"))
    data[len(data) // 2 : len(data) // 2 + 3000] = random.Random(0).randbytes(3000)
    (tmp_path / "a.aac").write_bytes(data)
    pieces = []
    with pytest.raises(SimulectError, match="is damaged"):
        pieces.extend(Recording(tmp_path / "a.aac"))
    assert len(b"".join(pieces)) > 64_000
