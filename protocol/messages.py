"""Every websocket message, as one union for each direction. docs/protocol.md shows the exchanges."""

import struct
from contextlib import suppress
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from protocol.errors import SimulectError
from protocol.events import Count, Entry, Language, LanguageName, Message, Seconds, Segment
from protocol.languages import is_right_to_left, own_name
from protocol.pcm import SAMPLE_BYTES, WORKER_FORMAT, AudioFormat

LECTURER_PATH, WORKER_PATH, VIEWER_PATH = "/ws/lecturer", "/ws/worker", "/ws/viewer"
LECTURER_PAGE, JOIN_PATH = "/lecturer", "/join"
MAX_MESSAGE_BYTES = 1 << 20
# A lecturer may send this much audio past the last acknowledgement, which bounds every buffer behind it.
AHEAD_SECONDS = 300

Line = Annotated[str, Field(max_length=1000)]
Languages = Annotated[list[Language], Field(max_length=200)]


class Refusal(Message):
    """The last message on a connection, for a fault that trying again would not mend."""

    type: Literal["error"] = "error"
    message: str


# Lecturer → mediator. Audio goes in binary messages between `start` and `end`.


class Start(Message):
    """Start a lecture, or resume the one that was started with this token."""

    type: Literal["start"] = "start"
    key: Line
    token: Annotated[str, Field(min_length=22, max_length=200)]  # Random, and chosen by the client.
    source: Language
    targets: Languages = []
    title: Annotated[str, Field(max_length=200)] = ""
    audio: AudioFormat = WORKER_FORMAT
    acknowledged: Seconds = 0


class End(Message):
    type: Literal["end"] = "end"


# Mediator → lecturer


class Started(Message):
    type: Literal["started"] = "started"
    code: str
    join_url: str
    resume_at: Seconds  # The client's next audio begins here.
    acknowledged: Seconds
    ahead_seconds: float = AHEAD_SECONDS


class Acknowledge(Message):
    """The text of all audio before `until` is final and stored, so the client may forget that audio."""

    type: Literal["acknowledge"] = "acknowledge"
    until: Seconds


class Notice(Message):
    """Something that the lecturer should know. An empty message withdraws the last one on its topic."""

    type: Literal["notice"] = "notice"
    topic: Literal["waiting", "microphone"]
    message: str


class Ended(Message):
    type: Literal["ended"] = "ended"
    acknowledged: Seconds


# Worker → mediator


class Service(Message):
    """Text in the `target` language, from `media` in the `source` language."""

    media: Literal["audio", "text"]
    source: Language
    target: Language
    cost: float = Field(default=1, gt=0, le=1e6)


class Register(Message):
    type: Literal["register"] = "register"
    key: Line
    name: Annotated[str, Field(max_length=200, pattern=r"^[^\p{C}]*$")]
    services: Annotated[list[Service], Field(min_length=1, max_length=50_000)]
    slots: int = Field(ge=1, le=100_000)


class Results(Message):
    """New text for a stream. It is stored all together or not at all.

    For audio, `finished` is the time before which all text is final, and comes with every final segment.
    """

    type: Literal["results"] = "results"
    stream: Count
    segments: list[Segment] = []
    finished: Seconds | None = None


class Done(Message):
    """The answer to `finish`, after the stream's last results."""

    type: Literal["done"] = "done"
    stream: Count


class Failed(Message):
    """The worker has dropped this stream."""

    type: Literal["failed"] = "failed"
    stream: Count
    reason: Line


# Mediator → worker. Audio goes in binary messages: see `pack_audio`.


class Registered(Message):
    type: Literal["registered"] = "registered"


class Open(Message):
    """A stream takes up one of the worker's slots until it is done, failed or cancelled."""

    type: Literal["open"] = "open"
    stream: Count
    media: Literal["audio", "text"]
    source: str
    targets: list[str]
    offset: Seconds = 0  # Where in the lecture the stream's audio begins.
    first_segment: Count = 0


class Retarget(Message):
    type: Literal["retarget"] = "retarget"
    stream: Count
    targets: list[str]


class Translate(Message):
    """A text stream's input. The answer has the same number and times, and is final if this is."""

    type: Literal["translate"] = "translate"
    stream: Count
    segment: Segment
    urgent: bool  # False for an earlier segment that is being filled in.


class Finish(Message):
    """No more audio will come."""

    type: Literal["finish"] = "finish"
    stream: Count


class Cancel(Message):
    type: Literal["cancel"] = "cancel"
    stream: Count


# Viewer → display. The answer is entries, until the one that ends the lecture.


class Watch(Message):
    """Sent once. To change the language, connect again."""

    type: Literal["watch"] = "watch"
    code: Annotated[str, Field(max_length=100)]
    lang: Language | None = None  # With none, only the lecture's status is sent.
    after: int = Field(default=0, ge=0, lt=2**63)


Parsed = TypeVar("Parsed")


class Malformed(SimulectError):
    """If the message names a stream, only that stream need suffer for it."""

    def __init__(self, fault: str, stream: int | None = None) -> None:
        super().__init__(f"A message is malformed ({fault}). See docs/protocol.md.")
        self.stream = stream


class _OfStream(Message):
    stream: Count


class Direction(Generic[Parsed]):
    """Reads the messages that one kind of peer sends."""

    def __init__(self, union: object) -> None:
        tagged: Any = Annotated[union, Field(discriminator="type")]
        self._adapter: TypeAdapter[Parsed] = TypeAdapter(tagged)

    def parse(self, text: str | bytes) -> Parsed:
        try:
            return self._adapter.validate_json(text)
        except ValidationError as error:
            stream = None
            with suppress(ValidationError):
                stream = _OfStream.model_validate_json(text).stream
            raise Malformed(first_fault(error), stream) from None


def first_fault(error: ValidationError) -> str:
    """Where the first fault is and what it is, without the value, which may be a key or a lecture's text."""
    fault = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), " ".join(fault["msg"][:200].split())]))


FromLecturer = Start | End
ToLecturer = Started | Acknowledge | Notice | Segment | Ended | Refusal
FromWorker = Register | Results | Done | Failed
ToWorker = Registered | Open | Retarget | Translate | Finish | Cancel | Refusal
ToViewer = Entry | Refusal

FROM_LECTURER = Direction[FromLecturer](FromLecturer)
TO_LECTURER = Direction[ToLecturer](ToLecturer)
FROM_WORKER = Direction[FromWorker](FromWorker)
TO_WORKER = Direction[ToWorker](ToWorker)
FROM_VIEWER = Direction[Watch](Watch)
TO_VIEWER = Direction[ToViewer](ToViewer)

_STREAM = struct.Struct("<I")


def pack_audio(stream: int, pcm: bytes) -> bytes:
    return _STREAM.pack(stream) + pcm


def unpack_audio(data: bytes) -> tuple[int, bytes]:
    if len(data) < _STREAM.size:
        raise Malformed("audio without a stream's number")
    stream, pcm = _STREAM.unpack_from(data)[0], data[_STREAM.size :]
    if len(pcm) % SAMPLE_BYTES:
        raise Malformed("audio that ends inside a sample", stream if stream < 2**31 else None)
    return stream, pcm


def language_name(code: str) -> LanguageName:
    return LanguageName(code=code, name=own_name(code), right_to_left=is_right_to_left(code))
