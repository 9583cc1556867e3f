"""Reads the amounts in a text by their value, so that "$2.5 billion" is "2,5 Milliarden Dollar" and "25亿美元"."""

import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

DECIMAL_MARKS = {
    language: mark
    for mark, languages in {
        ".": "en he hi ja ko th zh",
        ",": "bg cs da de el es et fi fr hr hu id it lt lv nl no pl pt ro ru sk sl sv tr uk vi",
    }.items()
    for language in languages.split()
}
# The words for each power of ten. Most languages have the first row's.
_USUAL_SCALES = {
    6: r"mil[ilhjy]{1,3}[oóõã]\w*|mio|mln|м[иі]л+ь?[ийі]?он\w*|млн",
    9: r"mil[ilhjy]{1,3}[aá]r\w*|mrd|mld|м[иі]л+ь?[иі]?[ая]рд\w*|млрд",
}
_SCALES = {
    "ar": {3: "[أا]لفا?|[آا]لاف", 6: r"مليون\w*|ملايين", 9: r"مليار\w*|بليون\w*|بلايين", 12: r"تري?ليون\w*"},
    "de": {2: "hundert", 3: "tausend|tsd", 12: "billion(?:en)?"},
    "en": {2: "hundred", 3: "thousand", 5: "lakhs?", 7: "crores?", 9: "billions?|bn", 12: "trillions?"},
    "es": {3: "mil", 9: "millardos?", 12: "bill[oó]n(?:es)?"},
    "fr": {3: "mille", 12: "billions?"},
    "hi": {3: r"ह\w{1,2}ार", 5: "लाख", 6: "मिलियन", 7: r"करो\w+", 9: "अरब|बिलियन", 11: "खरब", 12: "ट्रिलियन"},
    "ru": {3: r"тысяч\w*|тыс", 12: r"триллион\w*|трлн"},
    "tr": {3: r"bin(?:[dt][ae]n?|[ei]n?|dir)?", 12: r"trilyon\w*"},
    "uk": {3: r"тисяч\w*|тис", 12: r"трильйон\w*|трлн"},
}
_HAN_DIGITS = dict(zip("〇一二三四五六七八九零两兩", "0123456789022", strict=True))
_HAN_POWERS = dict(zip("十百千万萬亿億兆십백천만억조", [1, 2, 3, 4, 4, 8, 8, 12, 1, 2, 3, 4, 8, 12], strict=True))
_HAN_POWER = rf"[{''.join(_HAN_POWERS)}](?![米克瓦赫字卡]|分之)"  # Not the "kilo" of a unit, nor "per cent".
_DIGITS = r"\d{1,3}(?:[ \xa0\u202f'٬]\d{3}(?!\d))+(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+)*"
_PART = regex.compile(rf"{_DIGITS}|[{''.join(_HAN_DIGITS)}]+|{_HAN_POWER}")
_GROUPED = regex.compile(r"[1-9]\d{0,2}([.,])(?:\d\d\1)*\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_RANGE = regex.compile(r" ?(?:[-–~]|\p{L}{1,4}) ?")


class Amount(NamedTuple):
    start: int
    end: int
    digits: str  # As they are written, without the scale. Empty for Chinese numerals.
    plain: frozenset[Decimal]  # What those may mean. Empty for something like 192.168.0.1.
    values: frozenset[Decimal]  # With the scale. The first of "2 to 3 million" may have it too.
    power: int


def knows_scales(language: str) -> bool:
    return language in (*_SCALES, "ja", "ko", "zh")


@lru_cache(maxsize=256)
def find_amounts(text: str, language: str) -> tuple[Amount, ...]:
    amounts: list[Amount] = []
    for found in _pattern(language).finditer(text):
        digits = found["digits"] or ""
        plain = _readings(digits, language)
        power = sum(int(name[1:]) * len(words) for name, words in found.capturesdict().items() if name[0] == "e")
        if found["han"]:
            values = frozenset([_han_value(found[0], language)])
            power = sum(_HAN_POWERS.get(character, 0) for character in found[0])
        else:
            values = frozenset(value.scaleb(power) for value in plain)
        if amounts and not (last := amounts[-1]).power and _RANGE.fullmatch(text[last.end : found.start()]):
            amounts[-1] = last._replace(values=last.values | {value.scaleb(power) for value in last.plain})
        amounts.append(Amount(*found.span(), digits, plain, values, power))
    return tuple(amounts)


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    scales = [*_SCALES.get(language, {}).items(), *_USUAL_SCALES.items()]
    words = "|".join(f"(?P<e{power}>{words})" for power, words in scales)
    numeral = f"[{''.join(_HAN_DIGITS)}]"
    han = rf"(?:{_HAN_POWER}){{1,3}}(?:(?:\d{{1,4}}|{numeral}{{1,2}})(?:{_HAN_POWER}){{0,2}}){{0,8}}"
    return regex.compile(
        rf"(?i)(?P<digits>{_DIGITS})(?: ?(?P<han>{han})|(?:\s?(?:{words})\b){{0,2}})"
        rf"|(?P<han>{numeral}{{1,20}}(?:{han})?|(?=十){han})"
    )


def _readings(digits: str, language: str) -> frozenset[Decimal]:
    """Only where the language's marks are unknown does "1.500" have two."""
    mark = "." if "٫" in digits else DECIMAL_MARKS.get(language)
    digits = "".join(str(unicodedata.digit(one, one)) for one in regex.sub(r"[\s'٬]", "", digits)).replace("٫", ".")
    readings = [digits.replace(",", ".")]
    if grouped := _GROUPED.fullmatch(digits):
        whole = digits.replace(grouped[1], "").replace(",", ".")
        if grouped[1] != mark or readings[0].count(".") > 1:
            readings = [whole] if mark else [whole, *readings]
    return frozenset(Decimal(one) for one in readings if one and one.count(".") < 2)


def _han_value(text: str, language: str) -> Decimal:
    """A power multiplies all the smaller parts before it: 1亿2000万, 三百万."""
    parts: list[Decimal] = []
    for part in _PART.findall(text):
        if part in _HAN_POWERS:
            scale, smaller = Decimal(10) ** _HAN_POWERS[part], Decimal()
            while parts and (parts[-1] < scale or (not smaller and parts[-1] < 10_000)):
                smaller += parts.pop()
            parts.append((smaller or 1) * scale)
        else:
            parts.append(
                max(_readings("".join(_HAN_DIGITS.get(one, one) for one in part), language), default=Decimal())
            )
    return sum(parts, Decimal())
