"""From a transcript or a translation, as text or subtitles, to its sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from lab.evaluation.texts import SUBTITLES, read_cues
from protocol.files import read_text
from protocol.languages import word_gap
from protocol.sentences import sentences

_BRACKETS = '"“”„‟«»‹›「」『』()（）[]'
_CLOSERS = re.compile(r"""(?:["“”«»‹›’'」』)）\]]| »(?!\w))*""")
_NOTES = re.compile(r"\[[^\]]*\]|^\([^)]*\)$|[♪♫]")  # Subtitles for the deaf name sounds.
_ENDS = re.compile(r"[.?!…。？！؟।](?!\d)")
_MOST_CHARACTERS_A_SENTENCE = 400  # On average. A text with fewer full stops has no punctuation to go by.


def read_spoken_text(path: Path, language: str) -> list[str]:
    """A line break means nothing, since text is often wrapped, unless the text has no punctuation."""
    if path.suffix.lower() in SUBTITLES:
        text = "\n".join(filter(None, (_NOTES.sub("", cue).strip() for cue in read_cues(path))))
    else:
        text = read_text(path)
    punctuated = len(text) < _MOST_CHARACTERS_A_SENTENCE * len(_ENDS.findall(text))
    paragraphs = re.split(r"\n\s*\n" if punctuated else "\n", text)
    joined = (" ".join(word_gap(language).join(paragraph.split("\n")).split()) for paragraph in paragraphs)
    return [one for paragraph in joined for one in split_sentences(paragraph, language) if re.search(r"\w", one)]


def split_sentences(text: str, language: str) -> Iterator[str]:
    """The splitter never cuts inside quotation marks, so one that is not closed would swallow pages. It sees none."""
    bare, start, end = text.translate(dict.fromkeys(map(ord, _BRACKETS), " ")), 0, 0
    for sentence in sentences(bare, language):
        end = bare.index(sentence, end) + len(sentence)
        closers = _CLOSERS.match(text, end)
        cut = closers.end() if closers else end
        following = text[cut : cut + 2].strip()[:1]
        if not following.islower() and following not in (",", ";", ":"):
            yield text[start:cut].strip()
            start = cut
    if text[start:].strip():
        yield text[start:].strip()
