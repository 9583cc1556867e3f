"""Which single words are terms: acronyms and rare words, and not variables, misprints or shouting."""

from collections.abc import Iterator

import regex

from workers.terms import compounds
from workers.terms.lexicon import ORDINARY, frequencies, word_list, zipf
from workers.terms.usage import Usage

RARE = 3.0
_ODD_SHAPE = regex.compile(r".\p{Lu}|\p{L}\d|\d\p{Lu}|\+\+|#|\.js")
_NO_ACRONYM = regex.compile(
    r"[IVX]+|.*\d{5}.*|\d+[KMBG]B?|\d\d+\p{L}|\d+\p{Lu}\p{Ll}{2,}|\p{Ll}+\d.*|\p{Ll}\p{Lu}\d*|\p{Lu}\p{Ll}?\d+\p{Ll}+"
)
_PRONOUNCEABLE = regex.compile(r"(?i)(?=.*[^bcdfghj-np-tv-xz])(?!.*(.)\1\1\1)(?!.*[bcdfghj-np-tv-xz]{9})\p{L}{4,50}")
_GLUED = regex.compile(r"\p{Lu}{3,}(\p{Ll}{2,})")


def is_acronym(word: str, usage: Usage) -> bool:
    """Also a product's name with capitals or digits inside it."""
    if not any(_ODD_SHAPE.search(part) for part in word.split("-")) and not regex.fullmatch(
        r"\p{Lu}\p{L}*-\d{1,3}", word
    ):
        return False
    if word in word_list("translated-acronyms"):  # Any model knows these, and they must not be kept.
        return False
    if _NO_ACRONYM.fullmatch(word) or len(word) > 24 or regex.search(r"\p{Greek}", word):
        return False
    if (glued := _GLUED.fullmatch(word)) and usage.is_general(glued[1]):
        return False
    if not (word.isupper() and word.replace("-", "").isalpha()):
        return True
    is_also_plain = usage.counts[word.lower()] + usage.counts[word.title()] > usage.counts[word] / 2
    is_word = max(zipf(part, usage.language) for part in word.split("-")) >= (
        ORDINARY + 0.2 if len(word) < 6 else RARE + 0.6
    )
    return not is_also_plain and not (is_word and len(word) > 3) and len(word) <= 10


def is_rare(word: str, usage: Usage) -> bool:
    is_word = _PRONOUNCEABLE.fullmatch(word) or (word.isalpha() and len(word) > 3 and usage.counts[word] >= 8)
    if not is_word or usage.is_general(word):
        return False
    if not frequencies(usage.language):
        return False
    # A word that a document keeps using is its subject, and need be less rare. So need a name.
    is_subject = usage.counts[word] >= 4
    is_name = word.istitle() and usage.is_name_like(word)
    if is_name and usage.language == "de":  # Every noun has a capital, so a name must be known abroad.
        is_name = zipf(word, "en", rare_too=True) > zipf(word, "de") - 0.6
    bar = RARE + (0.6 if is_name else 0.35 * is_subject)
    return usage.frequency(word) < bar - 0.4 * (usage.language == "de" and word.islower())


def is_sound(word: str, usage: Usage, *, scanned: bool) -> bool:
    """Whether a rare word that stands only once is more likely meant than a misprint, a fragment or a variable."""
    language = usage.language
    if scanned and len(word) < 6 and word.islower():
        return False
    if max(zipf(word, one, rare_too=True) for one in {language, "en"}) >= (2 if scanned or len(word) < 6 else 1.3):
        return True
    if len(word) >= 9 and len(compounds.split(word, language)) > 1 and word.istitle():
        return True
    if len(word) < (8 if scanned else 5 if word.istitle() else 7):
        return False
    return not any(zipf(near, language) >= RARE + 0.3 for near in _one_slip_from(word.casefold()))


def _one_slip_from(word: str) -> Iterator[str]:
    for cut in range(len(word)):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        for letter in "abcdefghijklmnopqrstuvwxyzäöü":
            yield head + letter + tail
            yield head + letter + tail[1:]
