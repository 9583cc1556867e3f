import hypothesis.strategies as st
import pytest
from hypothesis import given

from workers.mt.glossary import Glossary
from workers.mt.guard import Guard
from workers.mt.spans import find_spans


def guarded(text, source, target):
    guard, spans = Guard(target, lambda _: True), find_spans(text, source, target, Glossary(), lambda _: True)
    guard.rewrite(text, spans)
    return guard, spans


@pytest.mark.parametrize(
    ("text", "pair", "right", "wrong"),
    [
        ("3 million people", "en zh", ["300万人", "三百万人", "3百万人", "3,000,000人"], ["3万人", "3亿人"]),
        ("$2.5 billion", "en zh", ["25亿美元", "二十五亿美元"], ["2.5亿美元", "25亿欧元"]),
        ("25,000 or 120 million", "en zh", ["2.5万或1.2亿", "2万5千或1亿2000万"], ["25万或1.2亿"]),
        ("2.5 to 3.5 million", "en zh", ["250万到350万"], ["25万到35万"]),
        ("45 km in 2025", "en zh", ["二〇二五年45千米"], ["2025年54千米"]),
        ("有350万人", "zh en", ["3.5 million people"], ["350 million people"]),
        ("$2.5 billion", "en de", ["2,5 Milliarden Dollar", "2,5 Mrd. $"], ["2,5 Billionen $", "2,5 Milliarden Euro"]),
        ("$2.5 billion", "en es", ["2.500 millones de dólares", "2,5 mil millones de dólares"], ["2,5 millones $"]),
        ("2,5 Milliarden", "de tr", ["2,5 milyar", "2,5 milyardır"], ["2,5 milyon", "25 milyar"]),
        ("25,000 at 2.5%", "en tr", ["%2,5 ile 25 bin"], ["%25 ile 25 bin"]),
        ("$15 or 3.5 million", "en uk", ["15 доларів або 3,5 мільйона"], ["15 євро або 3,5 млн"]),
        ("3.5 million in 2 years", "en ar", ["٣٫٥ مليون في سنتين", "3.5 ملايين في عامين"], ["3.5 مليار في عامين"]),
        ("3.5 million", "en vi", ["3,5 triệu"], ["35 triệu"]),
        ("at 3 pm", "en de", ["um 15 Uhr", "um 3 Uhr", "um 15:00 Uhr", "um drei"], ["um 13 Uhr", "um 15.30 Uhr"]),
        ("at 3:30 pm", "en de", ["um 15.30 Uhr", "um halb vier", "15 h 30"], ["um 23.30 Uhr", "um 15 Uhr"]),
        ("um 15.30 Uhr", "de zh", ["下午3点半", "下午3:30"], ["下午5:30"]),
        ("It is -7 now", "en de", ["Es ist −7", "Es ist minus 7"], ["Es ist 7", "Es ist"]),
        ("on 03/04/2025", "en de", ["am 03.04.2025", "am 4. März 2025"], ["am 03.04.2010"]),
        ("am 03.04.2025", "de zh", ["2025年4月3日"], ["2010年4月3日"]),
        ("175B parameters, 45km", "en zh", ["1750亿参数，45公里"], ["1750亿参数，54公里"]),
        ("pages 17-19", "en de", ["Seiten 17 bis 19"], ["Seiten 17"]),
        ("3 apples", "en de", ["drei Äpfel"], ["4 Äpfel"]),
        ("1.234 and 25,000", "en de", ["1,234 und 25 000"], ["1234 und 25.000", "1,234 und 25"]),
        ("the 1980s, on 03/04/2025, 37 times", "en de", ["die 80er, am 4. März 2025, 37-mal"], ["die 80er"]),
    ],
)
def test_a_right_translation_is_left_alone_and_a_wrong_one_is_not(text, pair, right, wrong):
    guard, spans = guarded(text, *pair.split())
    assert [one for one in right + wrong if guard.missing(one, spans)] == wrong


@pytest.mark.parametrize(
    ("copied", "mended"),
    [
        ("1,500 and 0.125", "1.500 and 0,125"),
        ("$25,000, $3.50 and 2.5%", "$25.000, $3,50 and 2,5%"),
        ("Section 2.3 and Python 3.12", "Section 2.3 and Python 3.12"),
    ],
)
def test_copied_marks_are_mended_in_place(copied, mended):
    guard, spans = guarded(copied, "en", "de")
    assert guard.restore(copied) == guard.restore(mended) == mended
    assert not guard.missing(mended, spans)


def test_a_pair_in_a_formula_is_no_decimal():
    assert [span.wanted for span in guarded("Also f(1,2) = 0,5 hier", "de", "en")[1]] == ["f(1,2) = 0.5"]


def test_a_code_may_come_back_with_a_space():
    guard, _ = guarded("It is α.", "en", "de")
    assert guard.is_split_code(" ZX", " 1.")
    assert guard.restore("Es ist ZX 1.") == "Es ist α."


@given(
    st.lists(st.sampled_from([*"01359.,:-$ 万十三", "000", " million", " pm", " and "]), max_size=12).map("".join),
    st.sampled_from(["en de", "de en", "zh de", "en zh", "de ar", "ar de"]),
)
def test_what_the_guard_writes_satisfies_it(text, pair):
    source, target = pair.split()
    for span in guarded(text, source, target)[1]:
        assert span.count_in(span.wanted, target), span
