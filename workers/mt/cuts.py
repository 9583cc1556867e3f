"""Cuts text into what a model was trained on. Given several sentences or a very long one, it leaves parts out."""

import regex

from protocol.sentences import sentence_stops

_CLAUSE_END = regex.compile(r"[,;:.?!،](?= )|[，；、]")
_SPACE = regex.compile(r"(?= )")
# A character of Chinese, Japanese or Korean says about as much as three letters.
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_LONG_CHARACTERS, _MOST_CHARACTERS = 240, 400
_INVISIBLE = regex.compile(r"[\p{Cc}\u00ad\u200b\ufeff]")


def tidy(text: str) -> str:
    """With single, plain spaces and no control characters."""
    return " ".join(_INVISIBLE.sub("", " ".join(text.split())).split())


def sentence_ends(text: str, language: str) -> list[int]:
    """Text that is added moves no cut, so a growing sentence keeps the translation that it has so far."""
    ends = [0]
    for stop in [*sentence_stops(text, language), len(text)]:
        while ends[-1] < stop:
            ends.append(_cut(text, ends[-1], stop))
    return ends[1:]


def _cut(text: str, start: int, stop: int) -> int:
    scale = 3 if len(_DENSE.findall(text, start, start + 40)) > 20 else 1
    long, most = start + _LONG_CHARACTERS // scale, start + _MOST_CHARACTERS // scale
    found = _CLAUSE_END.search(text, long, min(most, stop)) or _SPACE.search(text, most, min(most + 40, stop))
    return min(stop, found.end() if found else most + 40)


def halves(text: str) -> tuple[str, str] | None:
    """At the clause's end that is nearest the middle, or else at a space. None for a few words."""
    middle = len(text) // 2
    for pattern in (_CLAUSE_END, _SPACE):
        if len(text) > 20 and (cuts := [found.end() for found in pattern.finditer(text, middle // 2, 3 * middle // 2)]):
            cut = min(cuts, key=lambda cut: abs(cut - middle))
            return text[:cut], text[cut:].lstrip()
    return None
