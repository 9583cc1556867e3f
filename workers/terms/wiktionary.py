"""Translations from Wiktionary, as wiktextract writes it: a JSON object a line, for one word and part of speech.

Translations stand under `translations`, in the entry or in one of its `senses`. Each has `lang_code`, which older
dumps call `code`, and may lack `word`.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from protocol.errors import SimulectError
from workers.terms.dumps import Finding, Opener, unpacked
from workers.terms.wanted import Wanted

_LONGEST_LINE_BYTES = 32 << 20
_OUT_OF_USE = {"archaic", "obsolete", "dated", "rare", "slang", "colloquial", "vulgar"}


class _Translation(BaseModel):
    word: str = ""
    language: str | None = Field(default=None, validation_alias=AliasChoices("lang_code", "code"))
    sense: str = ""
    tags: list[str] = []
    topics: list[str] = []


class _Sense(BaseModel):
    glosses: list[str] = []
    topics: list[str] = []
    translations: list[_Translation] = []


class _Entry(BaseModel):
    word: str = ""  # A redirect has none.
    lang_code: str = ""
    senses: list[_Sense] = []
    translations: list[_Translation] = []


def wiktionary_findings(wanted: Wanted, path: Path, opener: Opener) -> Iterator[Finding]:
    with unpacked(path, opener) as file:
        for number, line in enumerate(iter(partial(file.readline, _LONGEST_LINE_BYTES), b""), 1):
            is_whole = line.rstrip().endswith(b"}") or line.isspace()
            if b'"translations"' in line or not is_whole:
                try:
                    entry = _Entry.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
                except ValidationError:
                    raise SimulectError(
                        f"Line {number} of {path} is not an entry by wiktextract. "
                        "Give its complete JSON lines, plain or as .gz, .bz2 or .xz."
                    ) from None
                for sense in [_Sense(translations=entry.translations), *entry.senses]:
                    yield from _findings(wanted, entry, sense)


def _findings(wanted: Wanted, entry: _Entry, sense: _Sense) -> Iterator[Finding]:
    """The English Wiktionary translates only English words, so its tables are also read from the side."""
    listed = [one for one in sense.translations if one.word and _OUT_OF_USE.isdisjoint(one.tags)]
    head = _Translation.model_validate({"word": entry.word, "code": entry.lang_code})
    is_direct = entry.lang_code == wanted.source
    for own in [head] if is_direct else (one for one in listed if one.language == wanted.source):
        if not (term := wanted.term(own.word)):
            continue
        for other in listed if is_direct else [head, *(one for one in listed if one.sense == own.sense)]:
            if language := wanted.target(other.language or ""):
                about = " ".join([own.sense, other.sense, *own.topics, *other.topics, *sense.glosses, *sense.topics])
                # Stress marks are for learners, and Chinese is given as "traditional /simplified".
                word = other.word.replace("\u0301", "").rpartition(" /")[2].strip()
                yield Finding(term.text, own.word, language, word, wanted.fits_subject(about, term), "Wiktionary")
