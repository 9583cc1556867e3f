from functools import cache
from itertools import islice

import numpy as np
import pytest

from mediator.microphone import Microphone
from protocol.audio import Recording, to_samples
from simulect.demo import SAMPLE


@cache
def beginning(path):
    return to_samples(b"".join(islice(Recording(path), 2500)))[: 45 * 16_000]


def room(seconds):
    return np.random.default_rng(0).normal(0, 10 ** (-60 / 20), seconds * 16_000)


def advice(*parts):
    """Each piece of advice as it is given or withdrawn."""
    microphone, given = Microphone(), [""]
    pcm = (np.concatenate(parts) * 32768).round().clip(-32768, 32767).astype("<i2").tobytes()
    for at in range(0, len(pcm), 9000):
        microphone.hear(pcm[at : at + 9000])
        if microphone.fault != given[-1]:
            given.append(microphone.fault)
    return given[1:]


@pytest.mark.parametrize(("gain", "expected"), [(10 ** (-30 / 20), "too-quiet"), (10, "clipping"), (0, "no-signal")])
def test_advice_is_given_once_and_withdrawn_when_it_is_followed(gain, expected):
    assert advice(beginning(SAMPLE) * gain, beginning(SAMPLE)) == [expected, ""]


def test_pauses_with_a_cough_or_after_a_muted_start_get_no_advice():
    cough = room(1)[:4000] * 20
    assert advice(np.zeros(32_000), room(30), beginning(SAMPLE), room(60), cough, room(20), beginning(SAMPLE)) == []


@pytest.mark.parametrize(
    "name",
    ["de-read-1.flac", "de-read-2.flac", "de-course.opus", "de-parliament.opus", "en-talk-1.flac", "en-lecture.opus"],
)
def test_real_speakers_get_advice_only_when_30_db_too_quiet(shared, name):
    samples = beginning(shared / "speech" / name)
    assert advice(samples) == []
    assert advice(samples * 10 ** (-30 / 20)) == ["too-quiet"]


@pytest.mark.parametrize("name", ["de-read-1.flac", "de-parliament.opus", "en-talk-1.flac"])
def test_noise_is_reported_only_when_it_is_nearly_as_loud_as_the_speech(shared, name):
    samples = beginning(shared / "speech" / name)
    samples = samples * 0.05 / samples.std()
    rain = np.resize(beginning(shared / "sounds" / "esc10-rain-1-17367-A.ogg"), len(samples))
    rain = rain * 0.05 / rain.std()
    assert advice(samples + rain * 10 ** (-3 / 20))[0] == "noisy"
    assert advice(samples + rain * 10 ** (-20 / 20)) == []
