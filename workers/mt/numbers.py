"""The numbers, times and dates that a translation must hold, in whatever way its language writes them."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from workers.mt.amounts import DECIMAL_MARKS, Amount, find_amounts, knows_scales

_TIME = regex.compile(
    r"(?i)(?<![\d.,:])(?P<hour>[01]?\d|2[0-4])(?:(?:[:.](?P<minutes>[0-5]\d))? ?"
    r"(?:(?P<half>[ap])(?:m\b|\.m\b(?:\.(?! \p{Lu}|$))?)|Uhr\b|o'clock)|:(?P<minutes>[0-5]\d)(?![\d:]))"
)
_DATE = regex.compile(r"(?<![\d.])(?:\d\d?([./-])\d\d?\1(\d{4})|\d{4}-\d\d-\d\d)(?!\.?\d)")
# These have too many right translations to check: "XIXe siècle", "80er Jahre", "1750亿" for "175B".
_FREE = regex.compile(r"(?i)\d\d?\. Jahrhundert|\d[\d.,]*+(?:s|st|nd|rd|th|e|ern?|[kmbt])\b")
_BEFORE = regex.compile(r"(?r)(?P<minus>(?<![^\s(])[-–])?(?P<currency>\p{Sc})?$")
_AFTER = regex.compile(r"(?: ?(\p{Sc})(?!\d))?")
_MINUS = regex.compile(
    r"(?i)(?<![\d\p{Latin}])[-–−] ?\p{Sc}?\d|m[ií]nus|moins|meno|n[eé]gat|eksi|м[иі]нус"
    r"|[负負]|零下|マイナス|마이너스|영하"
    r"|ناقص|سالب|unter null|below zero|bajo cero|sıfırın alt|ниж\w+ нуля|تحت الصفر"
)
_CURRENCIES = {"$": r"\$|dol+ar|USD|долл?ар|美元|دولار", "€": "€|euro?s?\\b|[еє]вро\\b|欧元|يورو", "£": "£|GBP|英镑"}
_WITH_MARKS = regex.compile(r"(?<![\d.,])\d++(?:[.,]\d++)++")
_IN_BRACKETS = regex.compile(r"[^(\[{]*[)\]}]")
_MOST_IN_WORDS = 12


class Number(NamedTuple):
    amount: Amount
    currency: str
    is_negative: bool

    @property
    def may_be_a_word(self) -> bool:
        """As in "drei", "zweimal" or "a hundred"."""
        return not self.is_negative and any(
            value == int(value) and (value <= _MOST_IN_WORDS or len(value.normalize().as_tuple().digits) == 1)
            for value in self.amount.plain
        )

    def count_in(self, translation: str, language: str) -> int:
        if self.is_negative and not _MINUS.search(translation):
            return 0
        return sum(
            self._is(other, language) and self._has_currency(other, translation)
            for other in find_amounts(translation, language)
        )

    def _is(self, other: Amount, language: str) -> bool:
        own = self.amount
        if own.values & other.values or (not own.plain and own.digits == other.digits):
            return True
        if own.plain & other.plain:  # A word for the scale may be unknown here.
            return not own.power or not (other.power or knows_scales(language))
        return " " in other.digits and own.digits in other.digits.split()  # Two numbers side by side.

    def _has_currency(self, other: Amount, translation: str) -> bool:
        """Its sign, or a word that is no other currency's name."""
        if not self.currency:
            return True
        near = translation[max(0, other.start - 4) : other.end + 12]
        named = {sign for sign, names in _CURRENCIES.items() if regex.search(f"(?i){names}", near)}
        has_word = regex.match(r"\W{0,2}\p{L}", translation, pos=other.end)
        return self.currency in {*named, *near} or bool(has_word and not named)


class Time(NamedTuple):
    hour: int
    minutes: str

    @property
    def may_be_a_word(self) -> bool:
        return self.minutes in ("00", "15", "30", "45")

    def count_in(self, translation: str, language: str) -> int:
        """By either clock."""
        hours = f"(?:0?{self.hour % 12}|{self.hour % 12 + 12})"
        rest = r"(?![:.]?(?!00)\d)" if self.minutes == "00" else rf"(?:\D{{1,8}}{self.minutes}(?!\d)|[点點時]\D)"
        return len(regex.findall(rf"(?<!\d[:.]?){hours}{rest}", translation))


class Date(NamedTuple):
    """Only its year is checked, since the month may become a word."""

    year: str
    may_be_a_word: bool = False

    def count_in(self, translation: str, language: str) -> int:
        return sum(
            self.year in amount.digits or int(self.year) in amount.values
            for amount in find_amounts(translation, language)
        )


def find_numbers(text: str, source: str, target: str) -> Iterator[tuple[int, int, str, Number | Time | Date]]:
    """Where each starts and ends, and how to write it if the model gets it wrong."""
    for found in _TIME.finditer(text):
        hour, minutes = int(found["hour"]), found["minutes"] or "00"
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"] in "pP")
        yield *found.span(), f"{hour}:{minutes}", Time(hour, minutes)
    for found in _DATE.finditer(text):
        yield *found.span(), found[0], Date(found[2] or found[0][:4])
    free = [range(*found.span()) for found in _FREE.finditer(text)]
    for amount in find_amounts(text, source):
        is_in_word = regex.match(r"(?<=\p{Latin})", text, pos=amount.start)
        if not amount.digits or is_in_word or (not amount.power and any(amount.start in one for one in free)):
            continue
        before, after = _BEFORE.search(text, 0, amount.start), _AFTER.match(text, amount.end)
        assert before
        assert after
        number = Number(amount, before["currency"] or after[1] or "", bool(before["minus"]))
        is_quantity = bool(before[0] or after[0] or amount.power or regex.match(" ?[%°]", text, pos=amount.end))
        written = _in_full(amount, target) or with_marks(amount.digits, source, target, is_quantity=is_quantity)
        yield before.start(), after.end(), before[0] + written + after[0], number


def _in_full(amount: Amount, language: str) -> str:
    """Digits need no word for the scale."""
    if not (amount.power and amount.values):
        return ""
    marks = {".": ",.", ",": ".,"}.get(DECIMAL_MARKS.get(language, ""), " .")
    return f"{min(amount.values).normalize():,f}".translate(str.maketrans(",.", marks))


def with_marks(text: str, source: str, target: str, *, is_quantity: bool) -> str:
    """English "25,000" and "0.5" are German "25.000" and "0,5". "Section 2.3" and the pair "f(1,2)" stay."""
    if {DECIMAL_MARKS.get(source), DECIMAL_MARKS.get(target)} != {".", ","}:
        return text
    mark = DECIMAL_MARKS[source]
    grouped = rf"[1-9]\d{{0,2}}(?:[^\d{mark}]\d{{3}})+(?:[{mark}]\d+)?|\d+[{mark}]\d{{3}}"
    decimal = rf"\d+[{mark}]\d+" if is_quantity else rf"0[{mark}]\d+"

    def converted(number: regex.Match[str]) -> str:
        is_listed = _IN_BRACKETS.match(text, number.end())
        is_sure = regex.fullmatch(grouped if is_listed else f"{grouped}|{decimal}", number[0])
        is_address = regex.fullmatch(r"\d+(?:\.\d+){3}", number[0]) and not number[0].endswith("000")
        return number[0].translate(str.maketrans(".,", ",.")) if is_sure and not is_address else number[0]

    return _WITH_MARKS.sub(converted, text)


def marked_numbers(text: str) -> list[str]:
    return _WITH_MARKS.findall(text)


def remarked(text: str, marks: dict[str, str]) -> str:
    return _WITH_MARKS.sub(lambda number: marks.get(number[0], number[0]), text)
