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
    from_english: Caution  # Other languages put off words that English says early, so they wait longer.
    step: int  # The new audio that makes a step worth taking.
    context: int = 29  # A frame is encoded again at each step until it has had this much audio after it.

    @property
    def step_frames(self) -> int:
        """How many frames a usual step encodes."""
        return self.context + self.step

    def caution(self, source: str, target: str) -> Caution:
        if source == target == "en":  # Models guess an English word from its first sounds, sure and often wrong.
            return replace(self.transcript, hold=self.transcript.hold + 3)
        return self.transcript if source == target else self.into_english if target == "en" else self.from_english


_EAGER = Caution(sure=0.7, reach=40, patience=12, hold=4, revisable=8, margin=3.5, margin_per_word=1)
_BRISK = Caution(sure=0.72, reach=45, patience=13, hold=9, revisable=10, margin=3.5, margin_per_word=1)
_PATIENT = Caution(sure=0.95, reach=110, patience=34, hold=14, revisable=14, margin=1, margin_per_word=0.3)
_SLOW = Caution(sure=0.97, reach=140, patience=45, hold=20, revisable=16, margin=0.8, margin_per_word=0.25)
_TRANSCRIPT = Caution(sure=0.85, reach=60, patience=12, hold=5, revisable=6, margin=1.5, margin_per_word=0.7)

PACES: dict[PaceName, Pace] = {
    "fast": Pace(replace(_TRANSCRIPT, sure=0.75, hold=3), _EAGER, _BRISK, step=2),
    "balanced": Pace(_TRANSCRIPT, _BRISK, _PATIENT, step=3),
    "careful": Pace(replace(_TRANSCRIPT, hold=10, patience=18, margin=0.7), _PATIENT, _SLOW, step=4, context=44),
}
