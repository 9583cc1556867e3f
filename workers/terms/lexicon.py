"""How common a word is, which stands for how well a general model knows it."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

# On the Zipf scale: the decimal logarithm of a word's count in a billion words.
ORDINARY = 4.0
FUNCTION_WORD = 5.5

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_DERIVED = re.compile(
    r".{3}(?:[ts]ions?|[^r]ed|ive|ity|ness|ology|ture|able|ment|ize|[mrt]ic|ung|ungen|heit|keit|ische[nrs]?)$"
)


@cache
def frequencies(language: str, rare_too: bool = False) -> Mapping[str, float]:
    """Case-folded words down to 3 on the Zipf scale, or to 1 with `rare_too`. Empty for a language with no list."""
    import wordfreq

    lists = wordfreq.available_languages("best" if rare_too else "small")
    if (path := lists.get({"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh"}.get(language, language))) is None:
        return {}
    words: dict[str, float] = {}
    for centibels, bucket in enumerate(wordfreq.read_cBpack(path)):
        words.update(dict.fromkeys(bucket, wordfreq.cB_to_zipf(-centibels)))
    return words


def zipf(word: str, language: str, *, rare_too: bool = False) -> float:
    """0 for a word that is rarer than one in a million, or with `rare_too` than one in a hundred million."""
    return (frequencies(language, True) if rare_too else frequencies(language)).get(word.casefold(), 0)


@cache
def word_list(name: str) -> frozenset[str]:
    """One of the lists in `words/`."""
    return frozenset(Path(__file__).with_name("words").joinpath(f"{name}.txt").read_text("utf-8").split())


def is_given_name(word: str) -> bool:
    return word.partition("-")[0] in word_list("given-names")


def looks_like_name(word: str, language: str) -> bool:
    """A name has no common suffix, and is about as frequent in one language as in another."""
    is_verb = word.endswith("ing") and len(word) > 7 and zipf(word[:-3] + "ed", "en", rare_too=True)
    own = zipf(word, language)
    if is_verb or _DERIVED.search(word) or zipf(word, "en") > max(own, 3) + 0.9:
        return False
    elsewhere = max(zipf(word, other) for other in {"en", "de", "fr"} - {language})
    return own < min(max(elsewhere, 2.9) + 0.5, ORDINARY + 0.6)
