"""Plural and case endings. Unlike a stemmer's, these rules leave derived words alone: "körperlich" is no "Körper"."""

from functools import lru_cache

_SHORTEST_BASE = 3
_PLAIN_VOWELS = str.maketrans("äöü", "aou")
_ADJECTIVE_ENDINGS = ("em", "en", "er", "es", "e")

# Each rule is an ending, and after ">" what the base form has in its place.
_RULES = {
    "de": "e en>e en er ern ern>er eln>el em es s innen>in sse>s ssen>s sses>s izen>ix izes>ex men>mus ien>ium ien> "
    "ren>rum a>um a>on men>ma mata>ma",
    "en": "s ses>s xes>x ches>ch shes>sh ies>y ices>ix ices>ex ses>sis ora>us ia>ion ena>enon ima>imum",
    "es": "s es ces>z ones>ón",
    "fr": "s x aux>al es e",
    "it": "i>o i>e e>a che>ca chi>co",
    "nl": "s en n e",
    "pt": "s es ões>ão ais>al",
    "ro": "ul ului ului>u le lor ii ile ilor uri urile a>ă e>ă i",
    "ru": "а у ом е ы и ов ам ами ах ы>а и>а е>а у>а ой>а ии>ия ию>ия ией>ия ий>ия",
}
_ENDINGS = {language: [rule.partition(">")[::2] for rule in rules.split()] for language, rules in _RULES.items()}


@lru_cache(maxsize=1 << 14)
def bases(word: str, language: str) -> tuple[str, ...]:
    """What a case-folded word may be an inflected form of. Most of these are no words."""
    found = [word[: -len(ending)] + base for ending, base in _ENDINGS.get(language, []) if word.endswith(ending)]
    if language == "de" and word.endswith(("e", "en", "er", "ern")):
        found += [base.translate(_PLAIN_VOWELS) for base in [*found, word]]
    return tuple(base for base in dict.fromkeys(found) if len(base) >= _SHORTEST_BASE and base != word)


def bare_adjective(word: str) -> str:
    """A case-folded German word before its noun, without the ending that agrees with that noun."""
    ending = next((ending for ending in _ADJECTIVE_ENDINGS if word.endswith(ending)), "")
    return word.removesuffix(ending) if len(word) - len(ending) >= _SHORTEST_BASE else word
