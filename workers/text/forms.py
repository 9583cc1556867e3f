"""Written forms: spoken numbers, quantities and formulas as digits and symbols."""

from collections.abc import Iterator
from functools import cache, lru_cache

from workers.text import notation
from workers.text.formulas import FormulaReader
from workers.text.numbers import word_ordinal, word_value
from workers.text.quantities import QuantityReader
from workers.text.reading import Change, Reading, Word, split_words
from workers.text.rewriting import Edit, Edits, applied
from workers.text.rules import rules_for


class WrittenForms:
    def __init__(self, language: str) -> None:
        self._rules = rules = rules_for(language)
        formulas, numbers = rules.formulas, rules.numbers
        tables = rules.idioms, formulas.roots, formulas.unsure_roots, formulas.functions, formulas.symbols
        self._openers = {word for table in (*tables, formulas.opening) for word in table.first_words}
        self._openers |= numbers.articles | numbers.minus | numbers.point | formulas.letter_pairs
        self._may_open = lru_cache(maxsize=1 << 14)(self._is_opener)

    def write(self, text: str) -> str:
        return applied(text, self.edits(text, 0, None).edits)

    def edits(self, text: str, start: int, settled: int | None) -> Edits:
        words, edits, open_from = split_words(text, start, self._is_part), [], len(text)
        for reading, (end, written, _) in self._changes(words, start):
            first, furthest = words[reading.start], words[reading.furthest]
            if settled is not None and (furthest.end > settled or furthest is words[-1]):
                open_from = min(open_from, first.start)
            if written and written != text[first.start : words[end - 1].end]:
                edits.append(Edit(first.start, words[end - 1].end, written))
        return Edits(edits, open_from)

    def spans(self, text: str) -> list[range]:
        """The characters of each written form, and of each formula that stays in words."""
        words = split_words(text, 0, self._is_part)
        return [
            range(words[reading.start].start, words[change.end - 1].end)
            for reading, change in self._changes(words, 0)
            if change.text or change.is_formula
        ]

    def _changes(self, words: list[Word], start: int) -> Iterator[tuple[Reading, Change]]:
        at = 0
        while at < len(words) - 1:
            if words[at].start >= start and self._may_open(words[at].key):
                reading = Reading(words, at)
                change = self._change(reading)
                if words[change.end].gap == "-":  # Half of a hyphenated word is never rewritten.
                    change = Change(next(n for n in range(change.end, len(words)) if words[n].gap != "-"))
                yield reading, change
                at = change.end
            else:
                at += 1

    def _change(self, reading: Reading) -> Change:
        quantities = QuantityReader(reading, self._rules)
        if idiom := self._rules.idioms.find(reading, reading.start):
            return Change(quantities.runs.end(idiom.end))
        return FormulaReader(reading, self._rules).change() or quantities.change() or Change(reading.start + 1)

    def _is_opener(self, key: str) -> bool:
        is_half = any(key.endswith(word) for word, *more in self._rules.numbers.half.values if not more)
        return (
            is_half
            or key in self._openers
            or self._is_part(key)
            or notation.is_written(key)
            or key.lstrip("-−")[:1].isdigit()
        )

    def _is_part(self, key: str) -> bool:
        """Of a word such as "twenty-first", "two-thirds" or "x-squared"."""
        rules = self._rules
        if word_value(key, rules.language) is not None or word_ordinal(key, rules.language):
            return True
        is_known = key in rules.numbers.fractions or key in rules.dates.decades or (len(key) == 1 and key.isalpha())
        return is_known or (key,) in rules.formulas.suffixes.values


@cache
def written_forms(language: str) -> WrittenForms:
    return WrittenForms(language)
