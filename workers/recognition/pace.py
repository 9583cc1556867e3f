"""How soon a recogniser's words are shown. Lengths of time are in frames of 80 ms."""

from dataclasses import dataclass

from protocol.settings import PaceName


@dataclass(frozen=True)
class Pace:
    step: int  # The new audio that makes a step worth taking.
    hold: float  # The audio that must follow a word, however sure it is.
    reach: float  # With this much audio after it, a word is shown however unsure it is.
    doubt: float  # How far below zero a word's log probability may be for it to be shown after `hold`.
    margin: float  # The lead, in log probability, that a change needs for each shown word that it erases.
    confirmation: float  # The audio of the next sentence that a full stop needs. Early ones are often withdrawn.
    context: int = 24  # A frame is encoded again at each step until it has had this much audio after it.


PACES: dict[PaceName, Pace] = {
    "fast": Pace(step=3, hold=2, reach=6, doubt=0.25, margin=1, confirmation=10),
    "balanced": Pace(step=4, hold=3, reach=8, doubt=0.15, margin=1, confirmation=17),
    "careful": Pace(step=5, hold=6, reach=14, doubt=0.1, margin=0.5, confirmation=24, context=36),
}
