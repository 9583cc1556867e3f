"""From a transcript or a translation, as text or subtitles, to its sentences."""

import re
from pathlib import Path

import regex

from lab.evaluation.texts import SUBTITLES, read_cues
from protocol.files import read_text
from protocol.languages import word_gap
from protocol.sentences import sentences

# Subtitles for the deaf name sounds. x[i] and [0, 1] were spoken.
_NOTES = re.compile(r"(?<![A-Za-z])\[(?=[^\[\]]*[^\W\d]{2})[^\[\]]*\]|^\([^)]*\)$|[♪♫]")
_ENDS = re.compile(r"[.?!…。？！؟।](?!\d)")
_GLUED = regex.compile(r"""([\p{L}\d)][.?!]["”“]?)(?=„?\p{Lu})""")
_MOST_CHARACTERS_A_SENTENCE = 400  # On average. A text with fewer full stops has no punctuation to go by.


def read_spoken_text(path: Path, language: str) -> list[str]:
    """A line break means nothing, since text is often wrapped, unless the text has no punctuation."""
    if path.suffix.lower() in SUBTITLES:
        text = "\n".join(filter(None, (_NOTES.sub("", cue).strip() for cue in read_cues(path))))
    else:
        text = read_text(path)
    if len(_GLUED.findall(text)) > len(re.findall(r"[.?!]\s+\S", text)):  # Line breaks were lost, and left no space.
        text = _GLUED.sub(r"\1 ", text)
    punctuated = len(text) < _MOST_CHARACTERS_A_SENTENCE * len(_ENDS.findall(text))
    paragraphs = re.split(r"\n\s*\n" if punctuated else "\n", text)
    joined = (" ".join(word_gap(language).join(paragraph.split("\n")).split()) for paragraph in paragraphs)
    return [one for paragraph in joined for one in sentences(paragraph, language) if re.search(r"\w", one)]
