"""Reads what stands between a spoken formula's operators: numbers and letters, with powers, indices and arguments."""

from collections.abc import Callable
from dataclasses import replace

from workers.text import notation
from workers.text.numbers import Number, is_digits
from workers.text.quantities import QuantityReader
from workers.text.reading import Found, Reading
from workers.text.rules import Rules
from workers.text.scope import Part, Tail, around, has_own_factor, is_bracketed, takes_in, with_power

_ORDERS = ("O", "Θ", "Ω")  # All that follows one of these is its argument: "O of n squared log n".


class OperandReader:
    def __init__(self, reading: Reading, rules: Rules, expression: Callable[[int], Part | None]) -> None:
        self._reading, self._language, self._rules, self._expression = reading, rules, rules.formulas, expression
        self._quantities = QuantityReader(reading, rules)
        self._numbers = self._quantities.numbers

    def closes(self, at: int) -> bool:
        """Whether an operand may end before this word, rather than be an article or a count of what follows."""
        rules, reading = self._rules, self._reading
        if not (key := reading.key(at)) or key in rules.followers:
            return True
        tables = (
            rules.relations,
            rules.operators,
            rules.divided,
            rules.over,
            rules.closing,
            self._language.units.symbols,
        )
        return any(table.find(reading, at) for table in tables)

    def is_count(self, at: int) -> bool:
        return bool(self._numbers.number(at))

    def signed(self, at: int, read: Callable[[int], Part | None] | None = None) -> Part | None:
        negative = self._reading.key(at) in self._language.numbers.minus
        part = (read or self._product)(at + negative)
        return replace(part, text="−" + part.text) if part and negative else part

    def _product(self, at: int) -> Part | None:
        if not (product := self._factor(at, leads=True)):
            return None
        while not self._ends_product(product) and (factor := self._factor(product.end, leads=False)):
            product = replace(product, ambiguous=product.ambiguous or takes_in(product, factor))
            product = product.then(factor, notation.side_by_side(product.text, factor.text))
            product = replace(product, sure=product.sure or ("π" in product.text and self.closes(product.end)))
        return product

    def _ends_product(self, product: Part) -> bool:
        """At a number, and at the unit in "5 m"."""
        at, reading = product.end, self._reading
        is_unit = is_digits(reading.key(at - 1)) and reading.text(at) in self._language.units.symbols.values.values()
        return is_unit or self._numbers.goes_on(at)

    def _factor(self, at: int, *, leads: bool) -> Part | None:
        if self._language.idioms.find(self._reading, at) or not (factor := self._atom(at)):
            return None
        base = factor
        while longer := self._indexed(factor, base) or self._suffixed(factor) or self._power(factor, base):
            factor = longer
        if self._reading.text(at) in self._rules.word_letters and not self.closes(factor.end):
            letter = self._letter(factor.end)  # "a x" and "four a c", but not "a k-means step".
            if not letter or (leads and letter.text not in ("x", "X", "t", "π")):
                return None
        return (self._applied(factor) if base.text in self._rules.function_letters else None) or factor

    def _atom(self, at: int) -> Part | None:
        reading, rules = self._reading, self._rules
        if opening := rules.opening.find(reading, at):
            inner = self._expression(opening.end)
            closing = inner and rules.closing.find(reading, inner.end)
            if not inner or not closing:
                return None
            return Part(closing.end, f"({inner.text})", inner.variable, True, ambiguous=inner.ambiguous)
        sure_root = rules.roots.find(reading, at)
        if root := sure_root or rules.unsure_roots.find(reading, at):
            if not (inner := self._radicand(root.end)):
                return None
            return around(inner, root.value + notation.grouped(inner.text), "root", sure=bool(sure_root))
        if function := rules.functions.find(reading, at):
            return self._named(at, function)
        return self._letter(at) or self._number(at)

    def _radicand(self, at: int) -> Part | None:
        """Nobody takes the root of a mere square, so there the sum is meant: "√(a² + b²)"."""
        if not (inner := self.signed(at)):
            return None
        sign = inner.text.endswith("²") and self._rules.operators.find(self._reading, inner.end)
        if sign and sign.value in "+−" and (following := self.signed(sign.end)):
            return inner.then(following, f"{inner.text} {sign.value} {following.text}")
        return replace(inner, ambiguous=inner.ambiguous or inner.compound or inner.halved)

    def _letter(self, at: int) -> Part | None:
        text = self._reading.text(at)
        if notation.is_written(text) or text.lower() in self._rules.letter_pairs:
            return Part(at + 1, text, variable=text not in self._rules.word_letters or text == "i")
        symbol = self._rules.symbols.find(self._reading, at)
        return Part(*symbol, variable=True) if symbol and not text.isupper() else None

    def _number(self, at: int) -> Part | None:
        rules, key = self._language.numbers, self._reading.key
        number = self._numbers.number(at) or (Number(at + 1, "1", rough=True) if key(at) in rules.articles else None)
        if number and (denominator := rules.fractions.get(key(number.end))):
            halved = key(at) not in rules.articles and bool(self._rules.unsure_suffixes.find(self._reading, number.end))
            return Part(number.end + 1, f"{number.text}/{denominator}", number=True, halved=halved)
        if not number or (number.rough and number.text == "1") or self._numbers.goes_on(number.end):
            return None
        if rest_end := self._quantities.runs.rest_end(number):
            return Part(rest_end, number.text, number=True, ambiguous=True)
        end, text = self._quantities.measure(number) or (number.end, number.text)
        return Part(end, text, number=True)

    def _named(self, at: int, function: Found) -> Part | None:
        """Such as "the sine of x" and "log n"."""
        has_of = self._reading.key(function.end) == self._rules.of
        if not (inner := self.signed(function.end + has_of)) or (inner.number and not self.closes(inner.end)):
            return None
        as_said = not has_of and self._reading.key(at) == function.value
        text = f"{function.value} {inner.text}" if as_said else function.value + notation.bracketed(inner.text)
        is_open = inner.raised or inner.halved or has_own_factor(inner)  # "sine of x squared"
        sure = inner.sure or (not as_said and (has_of or inner.variable))
        return around(inner, text, "argument", sure=sure, is_open=is_open)

    def _applied(self, function: Part) -> Part | None:
        reading, rules = self._reading, self._rules
        if reading.key(function.end) != rules.of or not (inner := self.signed(function.end + 1)):
            return None
        is_open = inner.raised or inner.halved or has_own_factor(inner)
        is_open |= inner.compound and not inner.text[0].isdigit()  # "f of x y" may have two arguments.
        while (separator := rules.separators.find(reading, inner.end)) and (following := self.signed(separator.end)):
            is_open |= following.compound or following.raised
            inner = inner.then(following, inner.text + separator.value + following.text)
        if reading.key(inner.end) in rules.not_after_argument or (inner.number and not self.closes(inner.end)):
            return None
        text, is_open = function.text + notation.bracketed(inner.text), is_open and function.text not in _ORDERS
        return replace(around(inner, text, "argument", sure=True, is_open=is_open), variable=True)

    def _indexed(self, factor: Part, base: Part) -> Part | None:
        """An index that is not announced is only what convention makes one: "x i" and "x one", but not "m c"."""
        reading, at, letter = self._reading, factor.end, base.text
        if not (len(letter) == 1 and letter.isalpha()) or factor.text[1:].strip("ᵢ"):
            return None
        announced = reading.key(at) in self._rules.subscripts
        at += announced
        if self._language.idioms.find(reading, at) or (reading.text(at) == "I" and not self.closes(at + 1)):
            return None
        index, end = reading.key(at), at + 1
        if number := self._numbers.number(at):
            is_index = announced or (number.whole in range(10) and self._may_follow_index(number.end))
            index, end = number.text if is_index and letter not in "πΔI" else "", number.end
        elif not (len(index) == 1 and index.isalpha() and (announced or self._is_index(index, letter))):
            index = ""
        if not index:
            return None
        usual = letter in "xyzθλ" and not is_digits(reading.key(at)) and self.closes(end)
        text, sure = factor.text + notation.lowered(index), announced or usual or factor.sure
        return Part(end, text, factor.variable, sure, tail="index" if index.isalpha() else "")

    def _is_index(self, index: str, letter: str) -> bool:
        return letter.lower() in self._rules.indices.get(index, "")

    def _may_follow_index(self, at: int) -> bool:
        rules, reading = self._rules, self._reading
        if self._language.units.symbols.find(reading, at):
            return False
        return self.closes(at) or bool(rules.suffixes.find(reading, at) or rules.powers.find(reading, at))

    def _suffixed(self, factor: Part) -> Part | None:
        reading, rules = self._reading, self._rules
        if suffix := rules.suffixes.find(reading, factor.end):
            is_sure = factor.variable or self.closes(suffix.end)  # Not "two squared errors".
            return with_power(factor, suffix.end, factor.text + suffix.value) if is_sure else None
        if factor.variable and (suffix := rules.unsure_suffixes.find(reading, factor.end)):
            part = replace(factor, end=suffix.end, text=factor.text + suffix.value, tail="")
            if suffix.value in "²ᵀ⁻¹":
                part = with_power(factor, part.end, part.text)
            return replace(part, sure=factor.sure or factor.text == "π", halved=part.halved or "/" in suffix.value)
        return None

    def _power(self, factor: Part, base: Part) -> Part | None:
        reading, rules = self._reading, self._rules
        announced = rules.powers.find(reading, factor.end)
        if not (power := announced or rules.unsure_powers.find(reading, factor.end)):
            return None
        is_natural = base.text in ("e", "E")
        if not (exponent := self._exponent(power.end, whole=is_natural)):
            return None
        has_unit = factor.number and not factor.text[-1].isdigit()
        if has_unit and (self._language.units.symbols.find(reading, exponent.end) or not self.closes(exponent.end)):
            return None  # "zehn Meter hoch zwei Meter breit"
        named = reading.key(exponent.end) in rules.after_exponent
        if not (announced or named):  # Not "from A to the B side", nor "five to the six of them".
            is_usual = factor.text in ("2", "10") or (factor.variable and factor.text.islower()) or is_natural
            is_plain = exponent.text[0] == "−" or (exponent.variable and (factor.number or is_natural))
            if (
                not is_usual
                or reading.before() in rules.not_before_power
                or not (is_plain or self.closes(exponent.end))
            ):
                return None
        text = factor.text + notation.raised(exponent.text)
        part, is_degree = with_power(factor, exponent.end + named, text), not exponent.variable and exponent.text != "1"
        is_closed = named or is_bracketed(exponent) or exponent.text in ("iπ", "πi")  # Euler's identity.
        tail: Tail = "" if is_closed else "degree" if is_degree and not is_natural else "exponent"
        is_open = part.ambiguous or exponent.ambiguous or has_own_factor(exponent)
        is_open |= exponent.halved and exponent.variable  # "e hoch x halbe"
        return replace(part, variable=factor.variable or exponent.variable, tail=tail, ambiguous=is_open)

    def _exponent(self, at: int, *, whole: bool) -> Part | None:
        """Only the natural exponential takes a product: "e to the i pi", but "x to the power of two y"."""

        def read(at: int) -> Part | None:
            key = self._reading.key(at)
            if letter := self._rules.ordinal_letters.get(key):
                return Part(at + 1, letter, variable=True)
            if ordinal := self._numbers.ordinal(at) or (Found(at + 1, key) if notation.is_ordinal(key) else None):
                return Part(ordinal.end, "".join(filter(str.isdigit, ordinal.value)))
            number = self._numbers.number(at)
            if number and not whole and not self._numbers.goes_on(number.end):
                return Part(number.end, number.text)
            return self._product(at) if whole else self._factor(at, leads=True)

        return self.signed(at, read)
