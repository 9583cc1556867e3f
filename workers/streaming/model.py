"""What the streaming policy asks of an encoder-decoder speech model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from protocol.audio import Samples
from protocol.pcm import SAMPLE_RATE
from workers.streaming.vocabulary import Vocabulary

FRAME_SAMPLES = 1280  # The policy counts time in frames of 80 ms, whatever a model does inside.
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
WINDOW_FRAMES = 375
TEXT_TOKENS = 256


class Capacity(NamedTuple):
    """How many slots a model has for the encoder's state, for encoded audio and for texts."""

    states: int
    windows: int
    texts: int


class Encode(NamedTuple):
    """Encode a window of whole frames into an audio slot. The first `keep` frames in both slots may be reused."""

    state_slot: int
    audio_slot: int
    audio: Samples
    keep: int = 0


class Predict(NamedTuple):
    """Predict the token after each of the last `wanted` tokens. The text slot already holds the first `cached`."""

    text_slot: int
    audio_slot: int
    frames: int
    tokens: Sequence[int]
    cached: int
    wanted: int


class Prediction(NamedTuple):
    """What may follow a token. Scores are log probabilities."""

    best: int
    best_score: float
    opener: int  # The best of the tokens that begin a word.
    opener_score: float
    given_score: float  # Of the token that the request had here, if any.
    frame: int  # Where in the window the model listened.


class SpeechModel(Protocol):
    vocabulary: Vocabulary

    @property
    def pairs(self) -> Sequence[tuple[str, str]]:
        """Each spoken language with each written one that it is turned into, itself included."""

    def prompt(self, source: str, target: str) -> list[int]: ...

    def encode(self, requests: Sequence[Encode]) -> None: ...

    def predict(self, requests: Sequence[Predict]) -> list[list[Prediction]]: ...
