"""The words that a recogniser hears in a long recording, with their times."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from lab.corpus.edges import Heard
from lab.corpus.readers import audio_seconds, read_audio
from protocol.audio import to_samples
from protocol.errors import SimulectError
from protocol.languages import require_served
from workers.loading import load_offline_recogniser
from workers.models import RECOGNISERS
from workers.models.checkpoint import Checkpoint
from workers.recognition.offline import recognise

_WINDOW_SECONDS, _UNSURE_SECONDS = 20, 2  # Words at a window's end may be cut off, and are heard again.


class Ear:
    def __init__(self, model: str, device: str) -> None:
        if Checkpoint(model).family not in RECOGNISERS:
            raise SimulectError(f"{model} gives no word times. Name a Parakeet or wav2vec2 model with --asr.")
        self._model = load_offline_recogniser(model, device)

    def require(self, language: str) -> None:
        require_served(language, self._model.languages, "The recogniser does not hear {}")

    def hear(self, audio: Path, language: str, reached: Callable[[float], object]) -> Iterator[Heard]:
        """A window at a time, so that memory does not grow. Each begins in a pause of the one before."""
        start, seconds = 0.0, audio_seconds(audio)
        while start + _WINDOW_SECONDS < seconds:
            words = self._window(audio, language, start, _WINDOW_SECONDS)
            start = _best_cut(words, start + _WINDOW_SECONDS / 2, start + _WINDOW_SECONDS - _UNSURE_SECONDS)
            yield from (word for word in words if word.start < start)
            reached(start)
        yield from self._window(audio, language, start, seconds - start)

    def _window(self, audio: Path, language: str, start: float, seconds: float) -> list[Heard]:
        samples = to_samples(read_audio(audio, start, seconds))
        words = recognise(self._model, samples, language) if samples.any() else []
        return [Heard(word.text, start + word.start, start + word.end) for word in words]


def _best_cut(words: list[Heard], earliest: float, latest: float) -> float:
    """The middle of a long pause. A sentence's end, and a later place, count for some of its length."""
    bounded = [Heard("", earliest, earliest), *words, Heard("", latest + _UNSURE_SECONDS, latest + _UNSURE_SECONDS)]
    cuts = [
        (min(after.start - before.end, 1) + 0.3 * before.text.endswith((".", "?", "!")) + 0.05 * cut, cut)
        for before, after in pairwise(bounded)
        if earliest <= (cut := min(max((before.end + after.start) / 2, after.start - 1), latest))
        and before.end <= cut <= after.start
    ]
    return max(cuts, default=(0, latest))[1]
