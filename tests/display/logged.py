"""Lectures and courses that a test writes straight into a log, as the mediator would, for a real display to serve."""

import io
import secrets
import time
import wave
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from PIL import Image

from protocol.catalogue import Catalogue
from protocol.codes import new_code
from protocol.events import Slide, Status
from protocol.log import Filed, LectureLog
from protocol.media import LectureFiles
from protocol.messages import language_name
from protocol.records import Course, LectureRecord
from protocol.settings import Settings

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


class Registry:
    def __init__(self, data, portal, log):
        self.data, self.call, self.log, self.catalogue = data, portal.call, log, Catalogue(log)

    @classmethod
    @contextmanager
    def open(cls, data):
        path = Settings.model_construct(data=data).log_path
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(LectureLog.open(path)) as log:
            yield cls(data, portal, log)

    def lecture(self, **fields):
        return LoggedLecture(self, **fields)

    def course(self, name="Graph theory", **fields):
        fields = {"id": secrets.token_hex(8), "code": new_code(), "owner": "", "name": name} | fields
        self.call(self.catalogue.put_course, course := Course(**fields))
        return course


class LoggedLecture:
    def __init__(self, registry, title="Graphs", source="de", languages=("ar", "de", "en", "fr", "zh"), **fields):
        self._registry, self.code, self.languages = registry, new_code(), languages
        fields = {"token_hash": self.code, "targets": [], "started": time.time()} | fields
        self._record = LectureRecord(code=self.code, title=title, source=source, **fields)
        self.files = LectureFiles(registry.data, self.code)
        self.enter("live")

    def enter(self, state, **fields):
        record, names = self._record, [language_name(code) for code in self.languages]
        fields = record.model_dump(include={"title", "source", "speaker"}) | {"audio": record.keeps_audio} | fields
        status = Status(languages=names, state=state, **fields)
        self._write(record=record.model_copy(update={"ended": state == "ended"}), status=status)

    def write(self, *segments, channel=None):
        self._write(segments=[Filed(channel or one.lang, one) for one in segments])

    def show_slide(self, number, segment, start=0, picture=None):
        name = f"{secrets.token_hex(16)}.jpg"
        self.files.slides.mkdir(parents=True, exist_ok=True)
        (picture or Image.new("RGB", (640, 360), "teal")).save(self.files.slides / name)
        self._write(slides=[Slide(number=number, picture=name, segment=segment, start=start)])
        return name

    def erase_slide(self, number, segment):
        self._write(slides=[Slide(number=number, picture="", segment=segment, start=0)])

    def record_silence(self, seconds):
        with wave.open(sound := io.BytesIO(), "wb") as audio:
            audio.setparams((1, 2, 16_000, 0, "NONE", ""))
            audio.writeframes(bytes(32_000 * seconds))
        self.files.folder.mkdir(parents=True, exist_ok=True)
        self.files.audio.write_bytes(sound.getvalue())

    def remove(self):
        """The files stay, so that only the display's own care keeps them from being served."""
        status = Status(title="", source=self._record.source, languages=[], state="ended", removed=True)
        self._write(record=self._record.model_copy(update={"ended": True, "removed": True}), status=status, afresh=True)

    def viewers(self):
        return self._registry.call(self._registry.log.viewers).get(self.code, {})

    def ratings(self):
        return [one.model_dump() for one in self._registry.call(self._registry.catalogue.ratings, self.code)]

    def _write(self, **parts):
        self._registry.call(lambda: self._registry.log.write(self.code, **parts))
