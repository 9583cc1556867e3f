"""Decides which numbers become digits, and writes them with their units, signs and ranges."""

from workers.text.numbers import Number, NumberReader, is_digits, word_ordinal, word_value
from workers.text.reading import Change, Found, Reading
from workers.text.rules import Rules

_YEARS = range(1900, 2100)


class QuantityReader:
    def __init__(self, reading: Reading, rules: Rules) -> None:
        self._reading, self._rules, self._units = reading, rules, rules.units
        self.numbers = NumberReader(reading, rules)

    def change(self) -> Change | None:
        """For the words at the reading's start."""
        reading, rules, at = self._reading, self._rules.numbers, self._reading.start
        if date := self._ordinal(at):
            return date
        if reading.key(at) in rules.minus:
            return self._negative(at + 1)
        if reading.key(at) in rules.point:
            return self._bare_decimal(at + 1)
        if not (number := self.numbers.number(at)):
            return self._one(at)
        if self.numbers.goes_on(number.end) or (number.rough and reading.before() in rules.vague):
            return Change(self.run_end(number.end))
        if self._shares_scale(word_value(self._earlier_end(), self._rules.language), number):
            return Change(number.end)
        if measure := self.measure(number):
            return Change(*measure)
        if span := self._range(number):
            return span
        return Change(number.end, number.text if self._wants_digits(number) else None)

    def run_end(self, at: int) -> int:
        """Numbers in a row may be a time, a code or a stammer, so they all stay."""
        while self.numbers.goes_on(at):
            at += 1
        return at

    def measure(self, number: Number) -> Found | None:
        """The number with the unit that follows it."""
        if not (unit := self._unit(number)):
            return None
        text, end = number.text, unit.end
        if unit.value in self._units.currencies and number.plain and (cents := self._cents(end)):
            text, end = text + self._rules.numbers.decimal_mark + cents.value, cents.end
        return Found(end, self._with_unit(text, unit.value))

    def _unit(self, number: Number) -> Found | None:
        reading, at = self._reading, number.end
        if not (unit := self._units.symbols.find(reading, at)) or self._rules.idioms.find(reading, at):
            return None
        word = reading.key(at) if unit.end == at + 1 else ""
        if word in self._units.unsure and (self._is_small(number) or self.numbers.goes_on(unit.end)):
            return None
        return None if word in self._units.not_after_year and number.whole in _YEARS else unit

    def _with_unit(self, text: str, symbol: str) -> str:
        if symbol in self._units.leading:
            return symbol + text
        return text + ("" if symbol in self._units.unspaced and text[-1].isdigit() else " ") + symbol

    def _cents(self, at: int) -> Found | None:
        """Without the word for them, they must end the clause: "twenty dollars thirty years ago"."""
        joined = self._reading.key(at) == self._rules.numbers.joiner
        number = self.numbers.number(at + joined)
        if not number or number.whole not in range(1, 100):
            return None
        if word := self._units.cents.find(self._reading, number.end):
            return Found(word.end, f"{number.whole:02}")
        unnamed = not joined and len(number.text) == 2 and not self._reading.key(number.end)
        return Found(number.end, number.text) if unnamed else None

    def _is_small(self, number: Number) -> bool:
        return number.plain and (number.whole or 0) < self._rules.numbers.smallest

    def _wants_digits(self, number: Number) -> bool:
        reading, rules = self._reading, self._rules.numbers
        is_name = reading.text(reading.start)[0].isupper() and not reading.opens_sentence
        if number.rough or (is_name and number.plain and reading.before() not in rules.labels):
            return False
        is_label = reading.before() in rules.labels and reading.before(2) not in rules.determiners
        return is_label or not self._is_small(number)

    def _range(self, first: Number) -> Change | None:
        """Both ends are written alike."""
        reading, rules = self._reading, self._rules.numbers
        link = reading.key(first.end)
        if link not in rules.until | rules.alternatives or not (second := self.numbers.number(first.end + 1)):
            return None
        if self._shares_scale(first.whole, second) or self.numbers.goes_on(second.end):
            return Change(self.run_end(second.end))
        if unit := self._unit(second):
            leading = unit.value if unit.value in self._units.leading and first.whole not in _YEARS else ""
            return Change(unit.end, f"{leading}{first.text} {link} {self._with_unit(second.text, unit.value)}")
        is_range = link in rules.until or reading.before() == rules.between or not second.plain
        if is_range and not (self._is_small(first) and self._is_small(second)) and not (first.rough or second.rough):
            return Change(second.end, f"{first.text} {link} {second.text}")
        return None

    def _earlier_end(self) -> str:
        """The word that may have begun a range which ends here: "two, three hundred", "fünf- bis siebentausend"."""
        reading, rules = self._reading, self._rules.numbers
        at = reading.start - 1 - (reading.before() in rules.until | rules.alternatives)
        return reading.words[at].key.rstrip("-") if at >= 0 and reading.words[at + 1].gap in ("", ",") else ""

    def _shares_scale(self, first: int | None, second: Number) -> bool:
        """As in "two or three hundred", which is not "2 or 300"."""
        if not first or not second.whole or not second.plain or is_digits(self._reading.key(second.end - 1)):
            return False
        return any(second.whole % scale == 0 and first < second.whole // scale for scale in (100, 1000))

    def _one(self, at: int) -> Change | None:
        """The article counts only before a few units: "ein Prozent"."""
        if self._reading.key(at) not in self._rules.numbers.articles:
            return None
        unit = self._unit(Number(at + 1, "1", 1))
        is_count = unit and unit.value in self._units.after_article
        return Change(unit.end, self._with_unit("1", unit.value)) if unit and is_count else None

    def _negative(self, at: int) -> Change | None:
        """Elsewhere the word may stand between two things: "the price minus ten percent"."""
        number = self.numbers.number(at)
        if not number or self.numbers.goes_on(number.end):
            return None
        signed = Number(number.end, "−" + number.text, plain=False)
        end, text = self.measure(signed) or (signed.end, signed.text)
        is_value = "°" in text or self._reading.before() in self._rules.numbers.before_value
        return Change(end, text) if is_value and text[0] == "−" else None

    def _bare_decimal(self, at: int) -> Change | None:
        """As in "about point five". "At this point five percent ..." could be either, and stays."""
        rules = self._rules.numbers
        if is_digits(self._reading.key(at)) or not (places := self.numbers.places(at)):
            return None
        if self._reading.before() not in rules.before_value:
            return Change(self.run_end(at))
        number = Number(places.end, f"0{rules.decimal_mark}{places.value}", plain=False)
        measure = self.measure(number)
        return Change(*measure) if measure else Change(number.end, number.text if len(places.value) > 1 else None)

    def _ordinal(self, at: int) -> Change | None:
        """Only in dates and the like. Elsewhere "twenty second" may be a length of time."""
        reading, dates = self._reading, self._rules.dates
        if not (ordinal := self.numbers.ordinal(at)):
            return None
        is_day = reading.before() in dates.month_first and (not reading.key(ordinal.end) or ordinal.end > at + 1)
        month_at = ordinal.end + (reading.key(ordinal.end) == dates.before_month != "")
        is_day = is_day or (
            reading.key(month_at) in dates.months and (month_at > ordinal.end or not dates.before_month)
        )
        is_large = ordinal.value[:2].isdigit()
        is_wanted = is_day or (is_large and reading.key(ordinal.end) in dates.counted)
        follows_word = word_ordinal(self._earlier_end(), self._rules.language)  # "the fourth and fifth of May"
        return Change(ordinal.end, ordinal.value if is_wanted and not follows_word else None)
