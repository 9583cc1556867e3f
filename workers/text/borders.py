"""Finds the mathematics around a formula that could not be read, so that no formula is written by half."""

from workers.text import notation
from workers.text.numbers import NumberReader, is_digits, word_value
from workers.text.reading import Reading
from workers.text.rules import Rules
from workers.text.scope import Part


class Borders:
    def __init__(self, reading: Reading, rules: Rules) -> None:
        self._reading, self._language, self._rules = reading, rules, rules.formulas
        self._numbers, own = NumberReader(reading, rules), rules.formulas
        self._infixes = own.operators, own.divided, own.over, own.powers, own.unread
        self._prefixes = own.groups, own.functions, own.roots, own.unsure_roots, own.opening
        self._suffixes = own.suffixes, own.closing, own.wholes

    def cut(self, formula: Part) -> bool:
        """Whether it is only a piece of what was said."""
        return self._cut_before(formula) or self._cut_after(formula) or self._reading.is_spent

    def run_end(self, at: int) -> int:
        """Where the words of mathematics end."""
        reading, rules = self._reading, self._rules
        joins = *self._infixes, *self._suffixes, rules.relations
        others = *self._prefixes, rules.unsure_powers, rules.unsure_suffixes, rules.separators, rules.symbols
        last = at
        while True:
            with reading.bridged(at) as has_comma:
                tables = joins if has_comma else (*joins, *others)
                end = max((found.end for table in tables if (found := table.find(reading, at))), default=at)
            key = reading.key(at)
            is_link = key == rules.of or key in rules.subscripts or key in rules.articles
            if end == at and not (is_link or self._is_operand(key) or key in self._language.numbers.fractions):
                return last
            last = last if is_link and end == at else max(end, at + 1)
            at = max(end, at + 1)

    def _cut_before(self, formula: Part) -> bool:
        reading, rules = self._reading, self._rules
        has_of = reading.before() == rules.of
        if any(table.length_before(reading, has_of) for table in self._prefixes):
            return True
        if self._follows_operand(has_of) or reading.before() in rules.subscripts:
            return True
        if formula.compound and reading.before(1 + has_of) in rules.operations:  # "the norm of x equals one"
            return True
        for table in (*self._infixes, *self._suffixes):
            if (length := table.length_before(reading)) and (formula.compound or self._follows_operand(length)):
                return True
        lengths = (table.length_before(reading) for table in (rules.unsure_powers, rules.unsure_suffixes))
        return any(length and self._follows_operand(length) for length in lengths)

    def _cut_after(self, formula: Part) -> bool:
        reading, at = self._reading, formula.end
        is_open = formula.compound or formula.tail not in ("", "degree", "argument")
        if is_open and any(table.find(reading, at) for table in self._infixes):
            return True
        with reading.bridged(at) as has_comma:
            return any(table.find(reading, at) for table in self._suffixes) or self._is_listed(formula, has_comma)

    def _is_listed(self, formula: Part, has_comma: bool) -> bool:
        """As in "n equals two or three"."""
        rules = self._language.numbers
        if not formula.compound or not formula.text[-1].isdecimal():
            return False
        is_linked = self._reading.key(formula.end) in rules.until | rules.alternatives
        return (has_comma or is_linked) and self._numbers.value(formula.end + is_linked) in range(rules.smallest)

    def _follows_operand(self, skipped: int) -> bool:
        key = self._reading.before(skipped + 1)
        is_label = self._reading.before(skipped + 2) in self._language.numbers.labels
        return self._is_operand(key) and key not in self._rules.word_letters and not is_label

    def _is_operand(self, key: str) -> bool:
        is_number = is_digits(key) or word_value(key, self._language.language) is not None
        is_letter = notation.is_written(key) or key in self._rules.letter_pairs or (key,) in self._rules.symbols.values
        return is_number or is_letter
