"""How soon words are shown, and how firmly they are held. Lengths of time are in frames of 80 ms."""

from dataclasses import dataclass, replace

from protocol.settings import PaceName


@dataclass(frozen=True)
class Caution:
    """The rules for one text. A token's probability says far more about whether it will last than its place does."""

    sure: float  # The probability that a token at the audio's very end needs.
    reach: float  # With this much audio after it, a token needs none.
    patience: float  # Nor does it once it has been waited for this long.
    hold: int  # The audio that must follow a token at first, however sure it is.
    revisable: int  # How many of the last words may still change. Those before are committed.
    margin: float  # The lead, in log probability, that another token needs to replace the last word shown.
    margin_per_word: float  # And on top of that, for each further word that would be erased.


@dataclass(frozen=True)
class Pace:
    transcript: Caution
    into_english: Caution
    translation: Caution  # Other languages put words off that English says early, so they wait longer.
    step: int  # The new audio that makes a step worth taking.
    redo: int = 30  # How much of a window's end is encoded again at each step.

    def caution(self, source: str, target: str) -> Caution:
        return self.transcript if target == source else self.into_english if target == "en" else self.translation


_TRANSCRIPT = Caution(sure=0.85, reach=60, patience=12, hold=4, revisable=6, margin=1.5, margin_per_word=0.7)
_TRANSLATION = Caution(sure=0.8, reach=60, patience=18, hold=3, revisable=6, margin=3, margin_per_word=0.7)

PACES: dict[PaceName, Pace] = {
    "fast": Pace(_TRANSCRIPT, _TRANSLATION, _TRANSLATION, step=2),
    "balanced": Pace(_TRANSCRIPT, _TRANSLATION, replace(_TRANSLATION, hold=14), step=3),
    "careful": Pace(_TRANSCRIPT, _TRANSLATION, _TRANSLATION, step=4),
}
