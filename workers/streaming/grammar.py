"""The forms in which a given term may fit into a translation. The model chooses among them."""

import re

from workers.mt.endings import plural
from workers.mt.spans import Span
from workers.streaming.mishearing import with_ending
from workers.terms.compounds import LINKS
from workers.terms.inflection import bases
from workers.terms.lexicon import FUNCTION_WORD, zipf

# Words that agree with the next, in groups of which one may stand for another.
_AGREEING = {
    "de": "der die das den dem des,ein eine einen einem einer eines,dieser diese dieses diesen diesem,zum zur,"
    "unser unsere unseren unserem unserer unseres,jeder jede jedes jeden jedem,kein keine keinen keinem keiner",
    "en": "a an",
    "es": "el la,los las,un una,este esta",
    "fr": "le la,un une,ce cet cette",
    "it": "il lo la,i gli le,un uno una,del dello della",
    "nl": "de het",
    "pt": "o a,os as,um uma,do da,no na",
}
_ENGLISH_SIBILANTS = ("s", "x", "ch", "sh")
_TAKES_LINKING_S = ("ung", "heit", "keit", "schaft", "ion", "tät")


def other_articles(word: str, language: str) -> list[str]:
    group = next((one for one in map(str.split, _AGREEING.get(language, "").split(",")) if word.lower() in one), [])
    return [other.capitalize() if word.istitle() else other for other in group if other != word.lower()]


def may_stand_for(span: Span, text: str, start: int, end: int, language: str) -> bool:
    """An article or a preposition attends to its noun, and is no translation of it. Nor is a verb of a German noun."""
    words, term = re.findall(r"\w+", text[start:end]), span.wanted
    own_words = re.findall(r"\w+", term.casefold())
    if any(
        zipf(word, language) >= FUNCTION_WORD + 0.3 and word.casefold() not in own_words
        for word in (words[0], words[-1])
    ):
        return False
    word_before = "".join(re.findall(r"(\w+)\.?[ -]$", text[:start])).casefold()
    word_after = "".join(re.findall(r"^[ -](\w+)", text[end:])).casefold()
    if any(
        zipf(word, language) < FUNCTION_WORD + 0.3 and word in own_words + re.findall(r"[^\W\d]+", term.casefold())
        for word in (word_before, word_after)
    ):
        return False  # That word would be doubled.
    if language == "de" and span.kind == "term" and start > 0 and not text[start - 1].isalpha():
        return term.islower() == text[start:end].islower() or text[start - 2] in ".?!"
    return True


def wordings(span: Span, text: str, start: int, end: int, language: str) -> list[str]:
    """The term as it would stand in place of some of the text: the likeliest form first."""
    term, is_plain = span.wanted, span.kind == "term" and span.wanted[1:].islower()
    if text[end : end + 1].isalpha() and language in LINKS:  # It begins a compound.
        forms = [term + ("s" * term.endswith(_TAKES_LINKING_S) if is_plain else "-")]
    else:
        forms = [*_inflected(span, re.findall(r"\w+", text[start:end])[-1], language), term]
    if text[start - 1 : start].isalpha() and language in LINKS:
        return [form.lower() if is_plain else f"-{form}" for form in forms]
    begins_sentence = not re.search(r"\w", text[:start]) or text[:start].endswith((". ", "? ", "! "))
    return [form[0].upper() + form[1:] if begins_sentence and term.split()[0].islower() else form for form in forms]


def _inflected(span: Span, replaced: str, language: str) -> list[str]:
    """The term with the ending of the word that it replaces, or in the plural that it was said in."""
    term, own = span.wanted, replaced.casefold()
    if span.kind == "name":
        return []
    endings = [own[len(base) :] for base in bases(own, language) if own.startswith(base) and zipf(base, language)]
    if language == "de" and not term.split()[-1].islower():
        known = [term + ending for ending in ("e", "en", "n", "er") if zipf(term + ending, language)]
        forms = [form for form in [plural(term, language), *known] if form != term][:1] if span.plural else []
    elif language == "en" and (endings or own.endswith("ies")):
        is_y = term.endswith("y") and term[-2:-1] not in "aeiou"
        forms = [term[:-1] + "ies" if is_y else term + ("es" if term.endswith(_ENGLISH_SIBILANTS) else "s")]
    else:
        forms = [with_ending(term, ending) for ending in endings]
    return [form for form in dict.fromkeys(forms) if form != term]
