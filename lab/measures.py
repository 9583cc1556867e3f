"""Lag and quality of timed words against a reference."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean

import jiwer
import mweralign
import sacrebleu

from lab.screen import Screen


@dataclass(frozen=True)
class Reference:
    lines: list[str]
    times: list[tuple[float, float]]  # Each line's start and end in the audio.


@dataclass(frozen=True)
class Scores:
    lag: float
    erasure: float
    bleu: float
    chrf: float
    wer: float


def word_error_rate(reference: str, hypothesis: str) -> float:
    """In percent, ignoring case and punctuation."""
    plain = [" ".join(re.sub(r"[^\w\s]", " ", text.lower()).split()) for text in (reference, hypothesis)]
    return 100 * float(jiwer.wer(plain[0], plain[1]))


@contextmanager
def _standard_error_silenced() -> Iterator[None]:
    """mweralign's C++ core reports its progress there."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def resegment(text: str, reference_lines: Sequence[str]) -> list[str]:
    """Cut the text into as many lines as the reference has, where they match it best."""
    with _standard_error_silenced():
        aligned = mweralign.align_texts("\n".join(reference_lines), text) if text.strip() else ""
    lines = [line.strip() for line in aligned.split("\n")]
    return (lines + [""] * len(reference_lines))[: len(reference_lines)]


def chrf(text: str, reference_lines: Sequence[str]) -> float:
    return sacrebleu.corpus_chrf(resegment(text, reference_lines), [reference_lines]).score


def line_lag(delays: Sequence[float], seconds: float, reference_words: int) -> float:
    """LAAL: how far the words trail an even speaker, up to the first that comes after the line's audio is over."""
    seconds_a_word = seconds / max(len(delays), reference_words)
    counted = next((n for n, delay in enumerate(delays, 1) if delay >= seconds), len(delays))
    return fmean(delay - n * seconds_a_word for n, delay in enumerate(delays[:counted]))


def score(screen: Screen, reference: Reference) -> Scores:
    """Lag is StreamLAAL: the mean over the lines that have words, and NaN if none has."""
    words = screen.words
    text = " ".join(word.text for word in words)
    lines, lags, at = resegment(text, reference.lines), [], 0
    for line, expected, (start, end) in zip(lines, reference.lines, reference.times, strict=True):
        if count := len(line.split()):
            lags.append(
                line_lag([word.seconds - start for word in words[at : at + count]], end - start, len(expected.split()))
            )
            at += count
    return Scores(
        lag=fmean(lags) if lags else float("nan"),
        erasure=screen.erasure,
        bleu=sacrebleu.corpus_bleu(lines, [reference.lines]).score,
        chrf=sacrebleu.corpus_chrf(lines, [reference.lines]).score,
        wer=word_error_rate(" ".join(reference.lines), text),
    )
