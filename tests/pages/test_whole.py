import re
import wave

import av
from playwright.sync_api import expect

from tests.pages.browsing import LAPTOP, PHONE, launch, lecturer_link, server, watched_page
from tests.support.processes import TINY_MODEL

ENGLISH = re.compile(r"(\b(the|and|she|her|that|you|not|of|his|is|it)\b.*){4}", re.IGNORECASE)


def write_wave(recording, path):
    """Chromium's fake microphone plays no other format."""
    resampler = av.AudioResampler("s16", "mono", 48_000)
    with av.open(str(recording)) as container, wave.open(str(path), "wb") as output:
        output.setparams((1, 2, 48_000, 0, "NONE", ""))
        for frame in container.decode(audio=0):
            for resampled in resampler.resample(frame):
                output.writeframes(resampled.to_ndarray().tobytes())


def test_german_speech_at_the_lecturers_page_is_english_on_a_phone(shared, playwright, tmp_path):
    speech = tmp_path / "speech.wav"
    write_wave(shared / "speech" / "de-read-2.flac", speech)
    with (
        server("serve", tmp_path / "data", "--speech", TINY_MODEL) as serving,
        launch(playwright, f"--use-file-for-fake-audio-capture={speech}") as browser,
        watched_page(browser, **LAPTOP, permissions=["microphone"]) as lecturer,
        watched_page(browser, **PHONE) as student,
    ):
        lecturer.goto(lecturer_link(serving.url))
        lecturer.get_by_label("Spoken language").select_option("de")
        lecturer.get_by_label("English").check()
        lecturer.get_by_role("button", name="Start the lecture").click()
        expect(lecturer.locator("#state")).to_have_text("Live")

        student.goto(lecturer.locator("#link").get_attribute("href"))
        expect(student.locator("#transcript")).to_contain_text(ENGLISH, timeout=180_000)
        expect(lecturer.locator("#transcript")).to_contain_text(re.compile(r"\b(sie|und|ist|nicht)\b", re.IGNORECASE))

        lecturer.get_by_role("button", name="End the lecture").click()
        lecturer.get_by_role("button", name="End it").click()
        expect(student.locator("#state")).to_have_text("Ended", timeout=180_000)
        expect(lecturer.locator("#state")).to_have_text("Ended")
        expect(student.locator(".draft:not(:empty)")).to_have_count(0)
