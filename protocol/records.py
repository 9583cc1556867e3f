"""What the log keeps besides events."""

from typing import Annotated

from pydantic import Field

from protocol.events import Message


class LectureRecord(Message):
    """What a mediator needs to carry a lecture on, and the archive to list it."""

    code: str
    token_hash: str
    title: str
    source: str
    targets: list[str]
    started: float  # Unix time.
    finished: float = 0  # Seconds of audio whose text is final.
    next_segment: int = 0
    ended: bool = False

    owner: str = ""  # The name of the lecturer's key. The server's own key has none.
    speaker: str = ""
    course: str = ""  # Its id.
    has_audio: bool = True  # False for a lecture that is only typed.
    keeps_audio: bool = False
    pivots: list[str] = []  # Heard languages that others have been translated from.
    typed: int = 0  # How many of the lecturer's texts are stored.
    slides: int = 0
    ended_at: float | None = None
    removed: bool = False  # Its time has run out, and only this record and its ratings are left.

    @property
    def public_id(self) -> str:
        """What workers know the lecture by. Unlike its code, this lets nobody read it."""
        return self.token_hash[:16]


class Course(Message):
    id: str
    code: str  # Of its join link, which can be replaced.
    owner: str
    name: str
    keep_days: int | None = None  # After a lecture's end. 0 is live only, and None is for ever.
    closed: bool = False  # Deleted by its lecturer. Its lectures are still kept only as long as it says.


class Rating(Message):
    """One student's answers, with nothing about the student."""

    lang: str
    quality: Annotated[int, Field(ge=1, le=5)] | None = None
    understood: Annotated[int, Field(ge=1, le=5)] | None = None
