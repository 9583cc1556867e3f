"""How words sound, roughly enough that a name and its mishearing come out alike in any language."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel
from rapidfuzz.process import extract

_SPELLINGS = {"sch": "s", "sh": "s", "ch": "k", "ph": "f", "th": "t", "qu": "kv", "x": "ks"}
_SOFT_C = re.compile("c(?=[eiy])")
_SILENT = re.compile(r"[^\w\n]|_")
_CLASSES = str.maketrans("bdgcqzwvmyejuł", "ptkkksffniiiol", "h")
_REPEATED = re.compile(r"(.)\1+")
_LIKENESS = 0.7
_MOST_NEAR = 4


class _Weights(dict[int, str]):
    """Vowels are misheard most, so every other sound is written twice."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, chr(code) * (1 if chr(code) in "aio\n" else 2))


_WEIGHTS = _Weights()


def letters(text: str) -> str:
    """Without case, accents, spaces and marks. Lines stay apart."""
    return _SILENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _sounds(text: str) -> str:
    text = _SOFT_C.sub("s", letters(text))
    for spelling, sound in _SPELLINGS.items():
        text = text.replace(spelling, sound)
    return _REPEATED.sub(r"\1", text.translate(_CLASSES)).translate(_WEIGHTS)


sounds = lru_cache(maxsize=1 << 12)(_sounds)


def are_alike(word: str, other: str, likeness: float) -> bool:
    return Indel.normalized_similarity(sounds(word), sounds(other)) >= likeness


class SoundIndex:
    def __init__(self, phrases: Sequence[str]) -> None:
        keys = _sounds("\n".join(phrases)).split("\n") if phrases else []  # In one go, which is far quicker.
        entries = sorted(zip(keys, phrases, strict=True), key=lambda entry: len(entry[0]))
        self._keys, self._phrases = [key for key, _ in entries], [phrase for _, phrase in entries]

    def near(self, heard: str) -> list[str]:
        """The phrases that sound most like it."""
        key, stretch = sounds(heard), (2 - _LIKENESS) / _LIKENESS
        first = bisect_left(self._keys, len(key) / stretch, key=len)
        keys = self._keys[first : bisect_right(self._keys, len(key) * stretch, key=len)]
        found = extract(key, keys, scorer=Indel.normalized_similarity, score_cutoff=_LIKENESS, limit=_MOST_NEAR)
        return [self._phrases[first + at] for _, _, at in found]
