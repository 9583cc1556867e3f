"""People's names in running text, known by the titles before them."""

from typing import NamedTuple

import regex

from workers.terms.lexicon import FUNCTION_WORD, is_given_name, looks_like_name, zipf

_TITLE = (
    r"(?:(?:Univ|Jun|Priv|Dipl)\.-\p{Lu}\p{Ll}+\.|(?:Prof|Dr|Dres|Mr|Mrs|Ms|Mx|Mme|Mlle|Dott|Sra?)\b\.?(?:-Ing\.)?"
    r"(?: (?:med|phil|jur|habil|rer|nat|pol|h|c)\.)*"
    r"|(?:[Pp]rofess(?:or(?:in|a|essa|e)?|eure?)|Doktorin|Doktor|[Dd]octor|Herrn?|Frau|Mister|Miss|Sir"
    r"|Madame?|Monsieur|Señora?|Signor[ae]?)\b)"
)
_TITLES = regex.compile(rf"(?<![\w-]){_TITLE}(?: ?{_TITLE})*")
_NEXT_WORD = regex.compile(
    r" (?P<initials>(?:\p{Lu}\. ?)*)(?:(?:von|van|de|del|della|di|da|du|ten|ter|zu|al|bin)(?: der| den| la)? )?"
    r"(?P<word>(?:[OD]['’])?\p{Lu}\p{L}+(?:-\p{L}+)*)"
)
# An office is translated: "Herr Präsident", "Madam Chair".
_OFFICE = regex.compile(
    r"(?i).*(?:präsident|minister|kanzler|kommissar|kolleg|abgeordnet|vorsitzend|sekretär|berichterstatter|direktor"
    r"|rektor|dekan|anwalt|anwält|président|president|commissioner|speaker|chair|secretary|chancellor|emerit)"
    r"(?:in|e[nr]?|us|a|man|woman)?"
)
_GERMAN_NOUN = regex.compile(r".{3,}(?:ung|heit|keit|schaft|ion|tät|ik|ie|ismus|nis|ment)(?:en|n|se|e)?")
_DETERMINER = regex.compile(r"(?i)\b(?:[dms]?ein|kein|ihr|unser|jed|dies|d(?=ie|e[rmn]))(?:ie|e[rmn]?)? $")
_ALSO_NOUNS = ("Miss", "doctor", "professor")
_DAY = regex.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|Montag|Dienstag|Mittwoch|Donnerstag|Samstag")
_MOST_WORDS = 3


class Name(NamedTuple):
    start: int  # Of the titles.
    end: int
    name_start: int  # After the titles.


def find_names(text: str, language: str) -> list[Name]:
    """ "Prof. Dr. Vogel", "Frau Koch" and "Dr Baker", from left to right. After an office, only the name itself."""
    names: list[Name] = []
    for titles in _TITLES.finditer(text):
        start, end = titles.span()
        word = _NEXT_WORD.match(text, end)
        if word and _OFFICE.fullmatch(word["word"]):
            start, end = word.end() + 1, word.end()
            word = _NEXT_WORD.match(text, end)
        if not word or (names and start < names[-1].end) or not _is_first_word(word, titles, language):
            continue
        for _ in range(_MOST_WORDS - 1):
            following = _NEXT_WORD.match(text, word.end())
            if not following or not _continues(word["word"], following, language):
                break
            word = following
        names.append(Name(start, word.end(), end + 1))
    return names


def _is_first_word(word: regex.Match[str], titles: regex.Match[str], language: str) -> bool:
    is_abbreviated = "." in titles[0]
    if not is_abbreviated and _DAY.fullmatch(word["word"]):
        return False
    if zipf(word["word"], language) >= FUNCTION_WORD + 0.4:  # A new sentence, after a title that ended the last.
        return False
    if language == "en" and titles[0] in _ALSO_NOUNS:
        return not _is_english_noun(word["word"])
    if language != "de" or is_abbreviated:
        return True
    # German nouns have capitals too: "weil die Frau Blumen kauft".
    is_noun_phrase = _DETERMINER.search(titles.string[max(0, titles.start() - 10) : titles.start()])
    return not (is_noun_phrase and _is_german(word["word"])) and not _is_noun(word["word"])


def _continues(previous: str, following: regex.Match[str], language: str) -> bool:
    word = following["word"]
    if _TITLES.match(word) or _DAY.fullmatch(word) or zipf(word, language) >= FUNCTION_WORD + 0.4:
        return False
    if following[0][1].islower() and not is_given_name(previous):  # "Dr. Anna Vogel von der Universität"
        return False
    if language != "de" or following["initials"] or (looks_like_name(word, "de") and zipf(word, "en") >= 3):
        return True
    may_be_given = is_given_name(previous) or not _is_german(previous)
    return may_be_given and not _is_noun(word) and bool(zipf(previous, "de") or not _is_german(word))


def _is_english_noun(word: str) -> bool:
    """Unlike a name, the noun in "Miss Rate" has a common plural, or a noun's suffix."""
    has_plural = zipf(regex.sub("y$", "ie", word) + "s", "en") > max(zipf(word, "en") - 0.75, 3)
    return not is_given_name(word) and (has_plural or word.endswith(("tion", "ency", "ity", "ment")))


def _is_german(word: str) -> bool:
    return zipf(word, "de") - max(zipf(word, "en"), 2.5) > 0.6


def _is_noun(word: str) -> bool:
    return bool(_GERMAN_NOUN.fullmatch(word)) and _is_german(word)
