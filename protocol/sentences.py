"""Where sentences end in written text."""

from itertools import pairwise

import regex
import sentencex

_STOP = regex.compile(
    r"""[.?!؟।]["'”“’»)]{0,3}(?= +(?P<next>[¿¡"„“«(]?[\p{Lu}\p{Lo}]\p{L}{0,30}))|[。？！]+[”」』）]*(?=.)"""
)
# An ordinal or an initial, as in "im 19. Jahrhundert".
_DOUBTFUL = regex.compile(r"\W*(?:\d\d?|\p{L}|(?:\p{L}\.)+\p{L})\.")
# With a capital, these begin a sentence.
_OPENER = regex.compile(
    r"D(?:er|ie|as|en|em|ies\w*|ann|a(?:mit|bei|her|nach|raus)?)|Eine?|E[sr]|Sie|Wir|Ich|Und|Aber|Also|Wenn|Was|Wie|I[mn]"
    r"|Jetzt|Nun|Hier|Für|Th(?:e|is|at|ese|en|ere|ey)|It|We|You|He|She|And|But|So|If|What|Now|Here|For"
)


def sentence_stops(text: str, language: str) -> list[int]:
    """Where each sentence but the last ends. Only the next word matters, so text that is added moves no stop."""
    return [stop.end() for stop in _STOP.finditer(text) if _ends_sentence(stop, language)]


def _ends_sentence(stop: regex.Match[str], language: str) -> bool:
    if stop[0] != "." or _OPENER.fullmatch(stop["next"]):
        return True
    word = stop.string[max(0, stop.start() - 30) : stop.end()].split()[-1]
    # sentencex knows each language's abbreviations.
    return not _DOUBTFUL.fullmatch(word) and len(sentencex.segment(language, f"{word} {stop['next']}")) > 1


def sentences(text: str, language: str) -> list[str]:
    cuts = pairwise([0, *sentence_stops(text, language), len(text)])
    return [sentence for start, end in cuts if (sentence := text[start:end].strip())]
