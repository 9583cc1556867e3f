"""What the policy asks of a recogniser. Times are in frames of 80 ms, and need not be whole."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from protocol.audio import Samples
from workers.streaming.model import Encode
from workers.streaming.vocabulary import STOPS

Rows = Samples  # One for each frame. Only the model knows what is in them.
LONGEST_WORD_FRAMES, LONGEST_WORD_LETTERS = 40, 60  # Whatever runs on for longer is broken up.
MARKS = ",;:" + "".join(STOPS)


class Place(NamedTuple):
    """Where decoding goes on."""

    frame: float
    state: Any = None  # What the model remembers of the words before. None stands for no words.


class Word(NamedTuple):
    text: str  # With its punctuation.
    start: float
    end: float
    score: float  # The log probability of its letters.
    after: Place
    joined: bool = False  # It replaced the model's words together with the next, and cannot be committed alone.


class Decode(NamedTuple):
    """The words from a place on, in a window that begins at frame `first`."""

    rows: Rows
    first: int
    place: Place
    language: str


class Recogniser(Protocol):
    @property
    def languages(self) -> Sequence[str]: ...

    @property
    def bare(self) -> bool:
        """Whether it writes neither punctuation nor case."""

    @property
    def overconfidence(self) -> float:
        """How many times further apart than Parakeet's its log probabilities lie, for words that sound alike."""

    def encode(self, requests: Sequence[Encode]) -> list[Rows]:
        """Each window's rows from `keep` on. Only state slots are used."""

    def decode(self, requests: Sequence[Decode]) -> list[list[Word]]: ...

    def likelihoods(self, stretch: Decode, texts: Sequence[str]) -> list[float]:
        """For each text, the log probability that it is all that is said from the place to the rows' end."""
