"""Where a lecture's pictures and audio lie in the data folder. The mediator writes them, and displays read them."""

from pathlib import Path


class LectureFiles:
    def __init__(self, data: Path, code: str) -> None:
        self.folder = data / "media" / code
        self.slides = self.folder / "slides"  # Those that students were shown.
        self.deck = self.folder / "deck"  # The pages of an uploaded PDF, which only its lecturer sees.
        self.audio = self.folder / "audio.wav"  # Its times are the segments' times.
