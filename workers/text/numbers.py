"""Reads one number from words: a cardinal, a decimal, a year or an ordinal."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

from workers.text.reading import Found, Reading
from workers.text.rules import Rules, rules_for

_DIGITS = re.compile(r"[-−]?\d+([.,]\d+)*")
_SCALES, _LIMIT = (100, 1000), 10**15
_LONGEST_WORD = 100
_GROUPED_FROM = 10_000  # Shorter numbers may be years.


@dataclass(frozen=True)
class Number:
    end: int
    text: str
    whole: int | None = None  # Its value, if it is an integer.
    plain: bool = True  # Whether it is a mere count, which stays a word if it is small.
    rough: bool = False  # "a hundred" and "tausend" are as often figures of speech.


class _Count(NamedTuple):
    end: int
    value: int


@lru_cache(maxsize=1 << 14)
def word_value(key: str, language: str) -> int | None:
    """text2num reads single words only. Across words it would make one number of "twenty and five"."""
    rules = rules_for(language).numbers
    if key in rules.large:
        return rules.large[key]
    if key.isalpha() and len(key) < _LONGEST_WORD and key not in rules.never and key not in rules.articles:
        with suppress(ValueError):
            return int(text2num(key, language))
    return None


@lru_cache(maxsize=1 << 14)
def word_ordinal(key: str, language: str) -> str | None:
    """Such as `3rd` or `3.`."""
    written = alpha2digit(key, language, 0) if key.isalpha() and len(key) < _LONGEST_WORD else ""
    return written if re.fullmatch(r"\d+(\.|[a-z]{2})", written) else None


def is_digits(key: str) -> bool:
    return bool(_DIGITS.fullmatch(key))


class NumberReader:
    def __init__(self, reading: Reading, rules: Rules) -> None:
        self._reading, self._language, self._rules, self._dates = reading, rules.language, rules.numbers, rules.dates
        self._units = rules.units

    def value(self, at: int) -> int | None:
        return word_value(self._reading.key(at), self._language)

    def number(self, at: int) -> Number | None:
        if year := self._year(at):
            return year
        if not (number := self._integer(at) or self._with_half(at)):
            return None
        number = self._decimal(number) or number
        if self.value(at) is None and self._reading.key(number.end - 1) in self._rules.articles:
            return None
        return self._scaled(number)

    def goes_on(self, at: int) -> bool:
        """Whether the word may belong to the number before it, as in "ten thirty" and "twenty five-year-olds"."""
        key = self._reading.key(at)
        head = key.partition("-")[0]
        if key in self._rules.point:
            return self.value(at + 1) is not None
        return word_value(head, self._language) is not None or head in self._rules.fractions or head[:1].isdigit()

    def ordinal(self, at: int) -> Found | None:
        key, tens = self._reading.key, self.value(at) or 0
        if self._rules.tens_first and tens in range(20, 100, 10):
            unit = word_ordinal(key(at + 1), self._language) or ""
            return Found(at + 2, f"{tens // 10}{unit}") if re.fullmatch(r"\d\D+", unit) else None
        written = word_ordinal(key(at), self._language)
        return Found(at + 1, written) if written else None

    def places(self, at: int) -> Found | None:
        """The digits after a decimal point: one by one, or zeros and then one number."""
        digits = ""
        while (digit := 0 if self._reading.key(at) in self._rules.zeros else self.value(at)) in range(10):
            if self.value(at + 1) == 100 and not digits:
                break
            digits, at = digits + str(digit), at + 1
        if not digits.strip("0") and (count := self._count(at, 1000)):
            digits, at = digits + str(count.value), count.end
        elif not digits and self._reading.key(at).isdecimal():
            digits, at = self._reading.key(at), at + 1
        return Found(at, digits) if digits else None

    def _integer(self, at: int) -> Number | None:
        key = self._reading.key(at)
        if is_digits(key):
            return Number(at + 1, key, int(key) if key.isdecimal() and len(key) < 16 else None, plain=key.isdecimal())
        first = self._grown(_Count(at + 1, 1), _LIMIT) if key in self._rules.articles else self._count(at, _LIMIT)
        if not first:
            return None
        end, value = first
        scales = [self.value(word) or 1 for word in range(at, end)]
        is_scale = [scale in _SCALES or scale >= 10**6 for scale in scales]
        rough = all(is_scale[key in self._rules.articles :]) and not self._is_exact(key)
        if scales[-1] >= 10**6 and value < 1000 * scales[-1]:
            return Number(end, f"{value // scales[-1]} {self._reading.text(end - 1)}", value, False, rough)
        text = f"{value:,}".replace(",", self._rules.group_mark if value >= _GROUPED_FROM else "")
        return Number(end, text, value, rough=rough)

    def _with_half(self, at: int) -> Number | None:
        """In one word: "zweieinhalb"."""
        key = self._reading.key(at)
        for half, *more in self._rules.half.values:
            if not more and key.endswith(half) and (value := word_value(key.removesuffix(half), self._language)):
                return Number(at + 1, f"{value}{self._rules.decimal_mark}5", plain=False, rough=value < 10)
        return None

    def _is_exact(self, key: str) -> bool:
        """Such as "einhundert"."""
        return key not in self._rules.articles and key.startswith(tuple(self._rules.articles))

    def _count(self, at: int, limit: int) -> _Count | None:
        """The longest cardinal below a limit."""
        value = self.value(at)
        if value is None or value >= limit or value >= 10**6:
            return None
        if self._rules.tens_first and value in range(20, 100, 10) and (unit := self.value(at + 1)) in range(1, 10):
            value, at = value + (unit or 0), at + 1
        elif not self._rules.tens_first and value in range(1, 10) and (tens := self._tens_after(at + 1)):
            value, at = value + tens, at + 2
        return self._grown(_Count(at + 1, value), limit)

    def _tens_after(self, at: int) -> int | None:
        """A recogniser may write "dreiundzwanzig" as three words."""
        is_joined = self._reading.key(at) == self._rules.joiner and self._reading.before() != self._rules.between
        return tens if is_joined and (tens := self.value(at + 1)) in range(20, 100, 10) else None

    def _grown(self, count: _Count, limit: int) -> _Count:
        """With the scales that follow it, and what follows those."""
        while count.value:
            room = max((scale for scale in (*_SCALES, 10**6, 10**9, 10**12) if count.value % scale == 0), default=0)
            if room and (rest := self._rest(count.end, room)):
                count = _Count(rest.end, count.value + rest.value)
            scale = self.value(count.end) or 0
            if not (scale in _SCALES or scale >= 10**6) or count.value >= scale or count.value * scale >= limit:
                break
            count = _Count(count.end + 1, count.value * scale)
        return count

    def _rest(self, at: int, room: int) -> _Count | None:
        """In "one hundred and two hundred" the second number is not the rest of the first."""
        joined = self._reading.key(at) == self._rules.joiner
        rest = self._count(at + joined, room)
        if not rest or not rest.value or (following := self.value(rest.end) or 0) in range(100, room + 1):
            return None
        if joined and self._reading.before() == self._rules.between:
            return rest if not following and self._reading.key(rest.end) == self._rules.joiner else None
        return rest

    def _decimal(self, number: Number) -> Number | None:
        if number.whole is None or not number.plain:
            return None
        if half := self._rules.half.find(self._reading, number.end):
            return Number(half.end, f"{number.text}{self._rules.decimal_mark}5", rough=number.whole < 10, plain=False)
        if self._reading.key(number.end) not in self._rules.point or not (places := self.places(number.end + 1)):
            return None
        if self._is_noun(number, places.end):
            return None
        return Number(places.end, number.text + self._rules.decimal_mark + places.value, plain=False)

    def _is_noun(self, number: Number, end: int) -> bool:
        """Of the point in "this one point two people raised" and "ein Komma zwei Zeilen weiter"."""
        if self._last_key(number) not in self._rules.articles:
            return number.whole == 1 and self._reading.before() in self._rules.before_noun
        is_measured = self._units.symbols.find(self._reading, end) or (self.value(end) or 0) >= 10**6
        return not (self._rules.article_decimals and is_measured)

    def _scaled(self, number: Number) -> Number:
        """After digits and decimals a scale stays a word: "2.5 million"."""
        scale = self.value(number.end) or 0
        if (scale in _SCALES or scale >= 10**6) and (number.whole is None or is_digits(self._last_key(number))):
            text = f"{number.text} {self._reading.text(number.end)}"
            return replace(number, end=number.end + 1, text=text, whole=None, plain=False, rough=False)
        return number

    def _last_key(self, number: Number) -> str:
        return self._reading.key(number.end - 1)

    def _year(self, at: int) -> Number | None:
        """Said as a pair. Without a word such as "in" before it, an early one is more likely a time of day."""
        century, key = self.value(at), self._reading.key
        if not self._dates.paired_years or not century or century not in range(10, 21):
            return None
        before = self._reading.before()
        is_dated = before in self._dates.before_year or before in self._dates.months
        if (not is_dated and century < 17) or before in self._dates.not_before_year:
            return None
        if decade := self._dates.decades.get(key(at + 1)):
            return Number(at + 2, f"{century}{decade}", plain=False)
        if key(at + 1) in self._rules.zeros and (unit := self.value(at + 2)) in range(1, 10):
            return Number(at + 3, f"{century}0{unit}", plain=False)
        if (year := self._count(at + 1, 100)) and year.value >= 10 and not self.goes_on(year.end):
            is_other = year.value in (15, 30, 45, century + 1) and (century, year.value) != (20, 21)
            if (
                is_dated or at > self._reading.start or not is_other
            ):  # "until eighteen thirty", "nineteen twenty people"
                return Number(year.end, f"{century}{year.value}", plain=False)
        return None
