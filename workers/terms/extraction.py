"""Picks from a document what a general model is unlikely to know: rare words, acronyms, names and phrases."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from protocol.terms import Term
from workers.terms import phrases
from workers.terms.inflection import bare_adjective, bases
from workers.terms.lexicon import ORDINARY, is_given_name, zipf
from workers.terms.lines import Line, is_paper, mended, prose
from workers.terms.names import find_names
from workers.terms.pages import Page
from workers.terms.single_words import is_acronym, is_rare, is_sound
from workers.terms.usage import Usage, Word

MOST_PICKED = 500

Kind = Literal["person", "acronym", "name", "word", "phrase"]
_WORTH: dict[Kind, float] = {"person": 3, "acronym": 2.5, "name": 2, "word": 1.5, "phrase": 1}
_CITED_WEIGHT = 0.2  # A paper cites far more people than its talk names.
_LOOK_ALIKES = str.maketrans("05l18|", "osiibi")


@dataclass
class _Candidate:
    kind: Kind
    count: float = 0
    spellings: Counter[str] = field(default_factory=Counter)
    is_opening: bool = False
    is_certain: bool = False  # Once is enough.
    scanned: bool = True


def pick_terms(pages: Sequence[Page], language: str) -> list[Term]:
    """The most useful first."""
    title = " ".join(mended([next((page.title for page in pages if page.title), "")], language)[0].split())
    picker = _Picker(Usage(prose(pages, language), language), is_paper(pages), title)
    picked = [(title, False)] if 1 < len(title.split()) <= 16 and len(title) <= 150 and title.isprintable() else []
    picked += [(text, kind in ("person", "acronym")) for text, kind in picker.best()]
    unique = {text.casefold(): (text, keep) for text, keep in reversed(picked) if len(text) <= 150}
    return [
        Term(text=unique[key][0], keep=unique[key][1], origin="material")
        for key in dict.fromkeys(text.casefold() for text, _ in picked)
        if key in unique
    ][:MOST_PICKED]


class _Picker:
    def __init__(self, usage: Usage, paper: bool, title: str) -> None:
        self._usage, self._paper, self._title = usage, paper, title.casefold()
        self._folded = {word.casefold() for word in usage.counts}
        self._candidates: dict[str, _Candidate] = {}
        self._last_lines: list[list[Word]] = []
        self._likeliest = {_look(word): word for word in sorted(usage.counts, key=self._likelihood)}
        for line, words in usage.lines:
            self._take_phrases(line, words)
            for word in words:
                self._take_word(line, word)
            self._last_lines = [words, *self._last_lines[:1]]

    def best(self) -> list[tuple[str, Kind]]:
        chosen = [one for one in self._candidates.values() if self._is_term(one)]
        # A phrase that hardly stands outside a longer one is a fragment of it.
        within: dict[str, float] = {}
        for one in chosen:
            words = self._key(_spelling(one).split()).split()
            for part in {" ".join(words[1:]), " ".join(words[:-1]), " ".join(words[:-2]), " ".join(words[-2:])} - {
                " ".join(words)
            }:
                within[part] = max(within.get(part, 0), one.count)
        chosen = [
            one
            for one in chosen
            if one.kind not in ("phrase", "name") or within.get(self._key(_spelling(one).split()), 0) < 0.8 * one.count
        ]
        return [(_spelling(one), one.kind) for one in sorted(chosen, key=self._score, reverse=True)]

    def _take_word(self, line: Line, word: Word) -> None:
        usage, parts = self._usage, word.text.split("-")
        if word.in_formula and not (word.text.isupper() and len(word.text) > 2):
            return
        if len(parts) > 1:
            # "HTML-Dokument" and "attention-based" are no terms, but their parts may be. "Berners-Lee" is one.
            is_whole = all(part[0].isupper() or part.isdigit() for part in parts) and not _is_shouted(line.text)
            is_coded = parts[-1].isdigit() or len(parts[-1]) == 1 or is_acronym(parts[-1], usage)
            if is_whole and is_coded and (is_acronym(parts[0], usage) or usage.is_name_like(parts[0])):
                self._add("acronym", [word], line)
                parts = parts if parts[-1].isdigit() or len(parts[-1]) > 1 else []
            elif is_whole and (word.is_free or usage.language == "de") and any(is_rare(part, usage) for part in parts):
                self._add("word", [word], line)
            elif usage.language != "de" and word.text.islower() and _is_unusual_pairing(parts, usage):
                self._add("phrase", [word], line)
            for part in parts:
                self._take_word(line, word._replace(text=part, in_brackets=False))
        elif is_acronym(word.text, usage) and not (
            _is_shouted(line.text) and (usage.frequency(word.text) >= 3 or len(word.text) > 6)
        ):
            self._add("acronym", [word], line, certain=word.in_brackets)
        elif word.text.isupper():
            if len(word.text) > 5 and is_rare(word.text, usage):
                self._add("word", [word._replace(text=word.text.title(), is_free=False)], line)
        elif (word.text.islower() or word.text.istitle()) and is_rare(word.text, usage):
            self._add("word", [word], line)

    def _take_phrases(self, line: Line, words: list[Word]) -> None:
        usage = self._usage
        for start, end, name_start in find_names(line.text, usage.language):
            name = line.text[name_start:end]
            for text in [line.text[start:end], *([name] if " " in name or usage.is_name_like(name) else [])]:
                self._add("person", [Word(text, False, True, False, False, False)], line, certain=True)
        for run in phrases.capitalised_runs(words, usage):
            texts = [word.text for word in run]
            if person := phrases.person_in(run, usage):
                named = [word for word in run if word.text in person]
                self._add("person", named, line, certain=is_given_name(person[0]))
                if usage.is_name_like(person[-1]) and usage.frequency(person[-1]) < ORDINARY and len(person[-1]) > 3:
                    self._add("person", named[-1:], line)
            elif phrases.is_institution(texts) and len(texts) <= 6:
                self._add("name", run, line)
            elif phrases.is_foreign(texts, usage) and not _is_shouted(line.text):
                self._add("name", run, line)
        for end, word in enumerate(words):
            if word.in_brackets and (long_form := self._long_form(words[: end + 1])):
                is_named = all(one.text[0].isupper() for one in long_form if len(one.text) > 3)
                self._add("name" if is_named else "phrase", long_form, line, certain=True)
        if not _is_shouted(line.text):
            for phrase in phrases.noun_phrases(words, usage):
                self._add("phrase", phrase, line)

    def _long_form(self, words: list[Word]) -> Sequence[Word]:
        """It may begin on the line before, or on the one before that where two columns were read as one."""
        wrapped = ([*before, words[0]._replace(follows=True), *words[1:]] for before in self._last_lines)
        return next(filter(None, (phrases.spelled_out(one, len(one) - 1) for one in [words, *wrapped])), [])

    def _add(self, kind: Kind, words: Sequence[Word], line: Line, *, certain: bool = False) -> None:
        texts = [word.text if kind not in ("word", "phrase") else self._inside_sentence(word, words) for word in words]
        key = self._key(texts)
        candidate = self._candidates.setdefault(key, _Candidate(kind))
        if _WORTH[kind] > _WORTH[candidate.kind]:
            candidate.kind = kind
        is_cited = self._paper and any(word.is_cited for word in words)
        candidate.count += _CITED_WEIGHT if is_cited else 1
        is_base = texts[-1].casefold() == key.rpartition(" ")[2]
        candidate.spellings[" ".join(texts)] += (2 if all(word.is_free for word in words) else 1) * (1 + 3 * is_base)
        candidate.is_opening |= line.is_opening and not is_cited
        candidate.is_certain |= certain and not is_cited
        candidate.scanned &= line.scanned

    def _inside_sentence(self, word: Word, phrase: Sequence[Word]) -> str:
        """Without a capital that only a heading or the start of a sentence gave it."""
        usage, text = self._usage, word.text
        if word.is_free or not (text.istitle() or text == text.capitalize()):
            return text
        if usage.free[text] or usage.free[text.lower()]:
            is_noun = usage.language == "de" and word is phrase[-1] and usage.free[text]
            return text if is_noun or usage.free[text] > usage.free[text.lower()] else text.lower()
        if usage.language == "de":
            is_noun = word is phrase[-1] and not phrases.is_plainly_adjective(text)
            return text if is_noun or text.endswith(("berger", "burger")) else text.lower()
        return text if usage.is_name_like(text) else text.lower()

    def _key(self, texts: Sequence[str]) -> str:
        """One for all forms of a term that the document has."""
        *first, last = (text.casefold() for text in texts)
        if self._usage.language == "de":
            first = list(map(bare_adjective, first))
        last = min([last, *(base for base in bases(last, self._usage.language) if base in self._folded)], key=len)
        return " ".join([*first, last])

    def _is_term(self, candidate: _Candidate) -> bool:
        text, count, usage = _spelling(candidate), candidate.count, self._usage
        if candidate.scanned and any(self._is_misread(word) for word in text.split()):
            return False
        if candidate.is_certain:
            return True
        is_enough = count >= 2 or (count >= 1 and (candidate.is_opening or not self._paper))
        match candidate.kind:
            case "acronym":
                is_slight = sum(map(str.isalnum, text)) <= 2 or (
                    candidate.scanned and len(text) <= 3 and text.isalpha()
                )
                return text.endswith(("+", "#")) or (count >= 2 if is_slight else is_enough)
            case "word":
                is_known = count >= 2 or is_sound(text.split("-")[0], usage, scanned=candidate.scanned)
                return is_enough and is_known
            case "phrase":
                words = regex.split("[ -]", text)
                rarest = min(map(usage.frequency, words))
                if rarest < 3 and not self._paper and " " in text:
                    return count >= 2 or all(usage.frequency(word) >= 2 for word in words)
                if self._paper and usage.language == "en" and " " in text and not phrases.is_noun_phrase(text, usage):
                    return False
                least = 2 + self._paper + (rarest >= ORDINARY) * (1 + self._paper)
                return count >= (2 if text.casefold() in self._title else least)
        return is_enough

    def _is_misread(self, word: str) -> bool:
        """Whether the document has a word that looks the same and is more likely right."""
        return self._likeliest.get(_look(word), word).casefold() != word.casefold()

    def _likelihood(self, word: str) -> tuple[bool, bool, int]:
        return not word.isascii(), bool(regex.search(r"\p{L}\d+$", word)), self._usage.counts[word]

    def _score(self, candidate: _Candidate) -> float:
        text = _spelling(candidate)
        rarity = max(0.5, 5 - min(zipf(word, self._usage.spoken) or 2 for word in regex.split("[ -]", text) if word))
        is_prominent = candidate.is_opening or text.casefold() in self._title
        return _WORTH[candidate.kind] * math.sqrt(rarity) * math.log1p(candidate.count + 5 * is_prominent)


def _spelling(candidate: _Candidate) -> str:
    return candidate.spellings.most_common(1)[0][0]


def _is_unusual_pairing(parts: list[str], usage: Usage) -> bool:
    is_plain = all(len(part) > 1 and zipf(part, usage.language) >= ORDINARY + 0.7 for part in parts)
    return all(map(str.isalpha, parts)) and not is_plain


def _look(word: str) -> str:
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.casefold())).translate(_LOOK_ALIKES)


def _is_shouted(line: str) -> bool:
    return line.isupper() and len(regex.findall(r"\p{L}{3,}", line)) > 1 and "," not in line
