"""What a lecture's log holds, and what viewers are sent."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from protocol.languages import parse_language, word_gap

_Tag = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64, pattern=r"^\P{C}*$")]
Language = Annotated[_Tag, AfterValidator(parse_language)]
Seconds = Annotated[float, Field(ge=0, le=1e7)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
MOST_SEGMENT_CHARACTERS = 40_000
Text = Annotated[str, Field(max_length=MOST_SEGMENT_CHARACTERS)]


def _unset(value: object) -> bool:
    return not value


class Message(BaseModel):
    """Unknown fields are ignored, so that one part can be upgraded before another."""

    model_config = ConfigDict(frozen=True)


class Segment(Message):
    """About a sentence in one language. It replaces the last event with its language and number."""

    type: Literal["segment"] = "segment"
    lang: Language
    segment: Count
    committed: Text
    draft: Text = ""
    final: bool = False
    start: Seconds
    end: Seconds
    # Between workers only: the start and end of each word of `text`, from a recogniser that knows them.
    times: Annotated[list[tuple[Seconds, Seconds]], Field(max_length=5000, exclude_if=_unset)] = []
    corrected: Annotated[bool, Field(exclude_if=_unset)] = False  # By the lecturer. An erased one is empty too.

    @property
    def text(self) -> str:
        return word_gap(self.lang).join(part for part in (self.committed, self.draft) if part)

    @model_validator(mode="after")
    def _final_has_no_draft(self) -> Self:
        if self.final and self.draft:
            raise ValueError("a final segment has no draft")
        return self


class LanguageName(Message):
    code: str
    name: str  # In the language itself.
    right_to_left: bool


class Status(Message):
    """A lecture as its viewers see it. The one whose state is `ended` follows the last final segment."""

    type: Literal["status"] = "status"
    title: str
    source: str
    languages: list[LanguageName]
    state: Literal["waiting", "live", "away", "ended"]
    speaker: str = ""
    paused: bool = False  # The lecturer is away on purpose.
    audio: bool = False  # Whether the audio is kept, to be played once the lecture has ended.
    removed: bool = False  # The lecture's text is no longer kept, and viewers should drop theirs.


class Slide(Message):
    """A picture that the lecturer has shown. It replaces the last event with its number."""

    type: Literal["slide"] = "slide"
    number: Count
    picture: str  # A file's name among the lecture's slides. Empty if the slide has been erased.
    segment: Count  # It appeared before or during this one.
    start: Seconds


Event = Annotated[Segment | Status | Slide, Field(discriminator="type")]


class Entry(Message):
    """An event with its place in the log. A viewer resumes after the last cursor it has seen."""

    type: Literal["entry"] = "entry"
    cursor: int
    event: Event
    lecture: Annotated[str, Field(exclude_if=_unset)] = ""  # Its code, for a viewer who gave a course's.
