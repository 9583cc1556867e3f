"""Reads a spoken formula, and decides whether it is one. One that could be misread stays in words, all of it."""

import re
from dataclasses import replace

from workers.text import notation
from workers.text.borders import Borders
from workers.text.numbers import Number
from workers.text.operands import OperandReader
from workers.text.quantities import QuantityReader
from workers.text.reading import Change, Reading
from workers.text.rules import Rules
from workers.text.scope import STROKES, Kind, Link, Part, is_ambiguous

_FAR = 12  # So many words of mathematics that make no formula are passed over, not read again from each of them.
_WORDS_BEFORE, _WORDS_AFTER = 6, 2  # Where a word is looked for that gives "over" another sense.


class FormulaReader:
    def __init__(self, reading: Reading, rules: Rules) -> None:
        self._reading, self._language, self._rules = reading, rules, rules.formulas
        self._operands = OperandReader(reading, rules, self._expression)
        self._divides = True  # Whether "over" is a fraction's stroke.
        self._has_over = False

    def change(self) -> Change | None:
        """For the words at the reading's start."""
        reading = self._reading
        is_label = reading.before() in self._language.numbers.labels and self._operands.is_count(reading.start)
        if is_label or reading.before() in self._rules.names:  # Not "step 2x = 1".
            return None
        formula = self._expression(reading.start)
        if formula and self._has_over and formula.sure and self._is_other_over(formula.end):
            self._divides = False
            formula = self._expression(reading.start) or formula
        if not formula or not formula.sure:
            return self._no_formula(formula)
        borders = Borders(reading, self._language)
        if formula.ambiguous or borders.cut(formula):
            return Change(borders.run_end(formula.end), is_formula=True)
        end, text = formula.end, self._in_lower_case(formula.text) if reading.opens_sentence else formula.text
        if re.search(r"\d[⁻⁰¹²³⁴-⁹]+$", text):
            end, text = QuantityReader(reading, self._language).measure(Number(end, text, plain=False)) or (end, text)
        is_spoken = any(len(word.key) > 1 and word.key.isalpha() for word in reading.words[reading.start : end])
        return Change(end, text if is_spoken or re.fullmatch(r"[xyz][ᵢⱼₖₙ]+", text) else None)

    def _no_formula(self, unsure: Part | None) -> Change | None:
        reading = self._reading
        if reading.furthest - reading.start > _FAR:
            end = Borders(reading, self._language).run_end(unsure.end if unsure else reading.start)
            if end - reading.start > _FAR:
                return Change(end)
        if unsure and unsure.variable and unsure.compound and unsure.ambiguous:  # "eins durch n plus eins"
            return Change(Borders(reading, self._language).run_end(unsure.end), is_formula=True)
        return self._symbol() if unsure else None

    def _symbol(self) -> Change | None:
        """A letter's name on its own may be a word or a name too: "beta test", "river delta"."""
        reading, rules = self._reading, self._rules
        symbol = rules.symbols.find(reading, reading.start)
        if not symbol or reading.text(reading.start).isupper():
            return None
        is_letter = reading.key(reading.start) in rules.plain_symbols or reading.before() in rules.before_symbol
        return (
            Change(*symbol)
            if is_letter and symbol.value.isalpha() and len(symbol.value) == 1 and not self._is_in_name(symbol.end)
            else None
        )

    def _is_in_name(self, end: int) -> bool:
        """As in "Sigma Aldrich"."""
        return self._reading.text(end - 1).istitle() and self._reading.text(end).istitle()

    def _expression(self, at: int) -> Part | None:
        if not (first := self._operands.signed(at)):
            return None
        whole, left, kinds, links = first, first, list[Kind](), list[Link]()
        while link := self._link(whole, kinds):
            right = link.right
            if link.kind in STROKES:
                text = f"{whole.text}/{notation.grouped(right.text)}"
            else:
                text = f"{whole.text} {link.symbol} {right.text}"
            kinds.append(link.kind)
            links.append(link)
            whole = whole.then(right, text)
            whole, left = replace(whole, sure=whole.sure or self._proves(left, link, kinds)), right
        return replace(whole, ambiguous=True) if links and is_ambiguous(first, links) else whole

    def _proves(self, left: Part, link: Link, kinds: list[Kind]) -> bool:
        """Whether this operator shows that the words are mathematics."""
        right = link.right
        if link.kind == "divided" or ({"relation", "result"} & {*kinds} and {"sum", "times"} & {*kinds}):
            return True
        if link.kind == "over":  # Not "a space V over K".
            is_closed = not right.number or self._operands.closes(right.end)
            return (left.variable or right.variable) and is_closed and (left.number or left.text.islower())
        if right.number and not left.text.islower() and not self._operands.closes(right.end):
            return False  # As in "team B plus two guests".
        if link.kind == "relation" and right.number and self._is_adverb(left.end, right.end):
            return False
        return left.variable or right.variable or (link.kind == "relation" and not left.number and left.text != "I")

    def _is_adverb(self, at: int, end: int) -> bool:
        """As in "zu b gleich zwei Beispiele", where the number counts a noun."""
        return self._reading.key(at) in self._rules.adverbs and self._reading.text(end).istitle()

    def _link(self, whole: Part, kinds: list[Kind]) -> Link | None:
        """A recogniser may put a comma beside an operator, which is overlooked once the formula is certain."""
        reading, at = self._reading, whole.end
        bridged = whole.sure and reading.bridge(at)
        link = None
        if operator := self._operator(whole, kinds):
            kind, end, symbol = operator
            bridged |= (whole.sure or (whole.variable and kind == "relation")) and reading.bridge(end)
            right = self._operands.signed(end + (reading.key(end) in self._rules.articles and self._is_named(end + 1)))
            is_open = right and right.number and (bridged or kind == "result") and not self._operands.closes(right.end)
            link = Link(kind, symbol, right) if right and not is_open else None
        reading.bridges.discard(at)
        self._has_over |= bool(link and link.kind == "over")
        return link

    def _is_named(self, at: int) -> bool:
        return any(table.find(self._reading, at) for table in (self._rules.roots, self._rules.functions))

    def _operator(self, whole: Part, kinds: list[Kind]) -> tuple[Kind, int, str] | None:
        reading, rules, at = self._reading, self._rules, whole.end
        if found := rules.relations.find(reading, at):
            return "relation", *found
        if found := rules.operators.find(reading, at):
            symbol = found.value if reading.key(at).isalpha() else reading.text(at)
            return "sum" if found.value in "+−±" else "times", found.end, symbol
        if found := rules.divided.find(reading, at):
            return "divided", *found
        if self._divides and (found := rules.over.find(reading, at)):
            return "over", *found
        if reading.key(at) in rules.results and kinds and not whole.variable:  # "Two plus two is four."
            return "result", at + 1, reading.text(at)
        return None

    def _is_other_over(self, end: int) -> bool:
        """As in "a distribution p over x" and "x durch y ersetzen"."""
        reading, others = self._reading, self._rules.not_over
        if any(reading.before(count + 1) in others for count in range(_WORDS_BEFORE)):
            return True
        for at in range(end, end + _WORDS_AFTER):
            if not (key := reading.key(at)) or key in others:
                return bool(key)
        return False

    @staticmethod
    def _in_lower_case(text: str) -> str:
        """A sentence's capital is not the letter's own in "A² + b²", though it is in "E = mc²" and "A = πr²"."""
        for family in ("ab", "xyz"):
            if text[0] in family.upper() and text[1:].islower() and set(family) & set(text[1:]):
                return text[0].lower() + text[1:]
        return text
