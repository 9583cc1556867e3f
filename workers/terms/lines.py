"""Pages as lines of prose: mended, without addresses or the bibliography, and with overlays and footers once."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from workers.terms.lexicon import FUNCTION_WORD, zipf
from workers.terms.pages import Page, line_key

_LIGATURES = {ord(letter): unicodedata.normalize("NFKC", letter) for letter in "ﬀﬁﬂﬃﬄﬅﬆ"}
_PLAIN = _LIGATURES | str.maketrans({"‐": "-", "‑": "-", "’": "'", "\xa0": " ", "\u200b": "", "\f": "\n", "\v": "\n"})
# TeX's old fonts set an accent as a character of its own, before its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = regex.compile(r"([¨´ˆ˜ˇ]) ?([aeiouıyAEIOUcnszrCSZ])")
# PDFium marks a hyphen at a line's end with U+FFFE.
_BROKEN_WORD = regex.compile(r"\b(\p{L}++)(?:[\ufffe\x02]|[-\xad] *\n *)(\p{L}++)")
_ADDRESS = regex.compile(
    r"(?<!\S)(?=\S{0,200}?(?:://|\d/\w+/|/\d\.\d/|www\.|@\w+\.|\w\.(?:com|org|net|edu|gov|de|eu|io|gl|html?|pdf|png|jpe?g|svg)\b))\S++"
)
_BIBLIOGRAPHY = regex.compile(
    r"(?i)[\d. ]*(?:references|bibliography|works cited|literatur(?:verzeichnis)?|(?:bild)?quellen(?:verzeichnis)?"
    r"|image sources|sources|bildnachweise?|références|referencias|bibliograf\w+)[\dIV:/() ]*"
)
_YEAR = regex.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_LONGEST_REFERENCE_LINES = 12
_FULL_LINE, _FULL_PAGE = 30, 1500


class Line(NamedTuple):
    text: str
    is_opening: bool  # On the first page or among a text's first lines, where the authors and the subject stand.
    scanned: bool


def prose(pages: Sequence[Page], language: str) -> list[Line]:
    texts = mended([page.text for page in pages], language)
    paper, in_bibliography = is_paper(pages), False
    seen: set[str] = set()
    lines: list[Line] = []
    for page, text in zip(pages, texts, strict=True):
        new = []
        for line in map(str.strip, _ADDRESS.sub("¤", text).splitlines()):
            if (key := line_key(line)) and (key not in seen or _BIBLIOGRAPHY.fullmatch(line)):
                seen.add(key)
                new.append(line)
        new, in_bibliography = _without_bibliography(new, in_bibliography and paper)
        is_first = not lines
        for number, line in enumerate(_unwrapped(new, language)):
            lines.append(Line(line, is_first and number < 25, page.scanned))
    return lines


def is_paper(pages: Sequence[Page]) -> bool:
    characters = sum(len(page.text) for page in pages)
    return characters > _FULL_PAGE * max(len(pages), 8)


def mended(texts: Sequence[str], language: str) -> list[str]:
    """A word that was broken at a line's end keeps its hyphen if the document writes it so elsewhere."""
    texts = [_as_typed(text.translate(_PLAIN)) for text in texts]
    whole = _BROKEN_WORD.sub(" ", "\n".join(texts)).casefold()
    counts = Counter(regex.findall(r"\b\p{L}++(?:-\p{L}++)?", whole))

    def join(broken: regex.Match[str]) -> str:
        first, last = broken.groups()
        if last in ("und", "oder", "bzw", "and", "or") and zipf(first + last, language, rare_too=True) < 1.5:
            return f"{first}- {last}"
        closed, open_ = counts[(first + last).casefold()], counts[f"{first}-{last}".casefold()]
        if closed or open_:
            return first + last if closed >= open_ else f"{first}-{last}"
        are_words = all(len(part) > 2 and zipf(part, language) for part in (first, last))
        is_open = language == "en" and are_words and not zipf(first + last, language, rare_too=True)
        return f"{first}-{last}" if is_open or (last[0].isupper() and not first.isupper()) else first + last

    return [regex.sub("[\xad\ufffe]", "", _BROKEN_WORD.sub(join, text)) for text in texts]


def _as_typed(text: str) -> str:
    text = _LOOSE_ACCENT.sub(lambda loose: loose[2].replace("ı", "i") + _ACCENTS[loose[1]], text.replace("´s", "'s"))
    return unicodedata.normalize("NFC", regex.sub(r"L[Aa]TEX(?!\p{Lu})", "LaTeX ", text))  # Its logo swallows a space.


def _without_bibliography(lines: list[str], inside: bool) -> tuple[list[str], bool]:
    """It runs from its heading for as long as years keep coming. Also says whether it runs on to the next page."""
    years = [bool(_YEAR.search(line)) for line in lines]
    kept = []
    for number, line in enumerate(lines):
        inside = inside or bool(_BIBLIOGRAPHY.fullmatch(line))
        is_near_end = number + _LONGEST_REFERENCE_LINES > len(lines)
        is_near_year = any(years[max(0, number - 3) : number + _LONGEST_REFERENCE_LINES])
        if not (inside := inside and (is_near_year or is_near_end)):
            kept.append(line)
    return kept, inside


def _unwrapped(lines: list[str], language: str) -> Iterator[str]:
    joined: list[str] = []
    for line in lines:
        if joined and not _wraps(joined[-1], line, language):
            yield " ".join(joined)
            joined = []
        joined.append(line)
    if joined:
        yield " ".join(joined)


def _wraps(line: str, following: str, language: str) -> bool:
    last = line.rsplit(maxsplit=1)[-1]
    is_unfinished = last.islower() and zipf(last, language) >= FUNCTION_WORD + 0.7
    return len(line) >= _FULL_LINE and (following[0].islower() or is_unfinished)
