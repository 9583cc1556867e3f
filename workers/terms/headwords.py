"""A glossary's cell without what a dictionary adds: articles, notes and further translations."""

import regex

_ARTICLES = {
    "de": r"(?:der|die|das) (?=(?:\p{Ll}+ )?\p{Lu}\S*$)",
    "en": r"the (?=\p{Ll})",
    "es": r"(?:el|la|los|las) (?=\p{Ll})",
    "fr": r"(?:(?:le|la|les|une?) |l['’])(?=\p{Ll})",
    "it": r"(?:(?:il|lo|la|gli|le) |l['’])(?=\p{Ll})",
    "nl": r"(?:de|het) (?=\p{Ll})",
}
_GRAMMAR = r"(?:[mfn]|pl|sg|nt|adj|adv|v|noun|verb|subst|masc|fem|neut|der|die|das|-\p{L}{0,3})\.?"
_GRAMMAR_NOTE = regex.compile(
    rf"(?i)(?<=\p{{L}}{{2}})(?: [(\[{{]{_GRAMMAR}(?:[,/ ]+{_GRAMMAR})*[)\]}}]|, {_GRAMMAR}|(?-i: [mfn]\.))+$"
)
_NOTE = regex.compile(r"(?<=\S) (?:\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\})(?=$|[,;]| [/(\[{])")
# A comma before three or more words may begin a clause: "Menge, die leer ist".
_OR = regex.compile(r"; ?| / |[，；、]|، |, (?!\p{Ll}+ [^\s,;]+ \p{Ll})|(?<=\p{L}{3}),(?=\p{L})")


def headword(cell: str, language: str) -> str:
    """ "die Kante" and "Kante (f.)" are "Kante"."""
    word = _GRAMMAR_NOTE.sub("", cell)
    return regex.sub(f"^{_ARTICLES[language]}", "", word) if language in _ARTICLES else word


def first_translation(cell: str, language: str, term: str) -> str:
    """Brackets and commas stay if the term has them too."""
    word = cell if _NOTE.search(term) else _NOTE.sub("", cell)
    return headword(word if _OR.search(term) else _OR.split(word)[0].strip() or word, language)
