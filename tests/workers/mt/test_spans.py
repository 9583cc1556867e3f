import hypothesis.strategies as st
import pytest
from hypothesis import given

from protocol.sentences import sentences
from protocol.terms import Term
from workers.mt.cuts import sentence_ends, tidy
from workers.mt.glossary import Glossary
from workers.mt.guard import Guard
from workers.mt.spans import Span, find_spans

TERMS = [
    Term(text="Körper", translations={"en": "field"}),
    Term(text="endlicher Körper", translations={"fr": "corps fini"}),
    Term(text="stetig", translations={"en": "continuous"}),
    Term(text="Koch", keep=True, origin="material"),
]


def knows(_):
    return True


def spans(text, source="de"):
    return find_spans(text, source, "en", Glossary(TERMS, "de", source), knows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Also gilt a² + b² = c², und (x + 1)² ist groß.", ["a² + b² = c²", "(x + 1)²"]),
        ("Die β-Strahlung (mit 2πr) hat 2,5 % oder 20 €.", ["β", "2πr", "2,5", "20 €"]),
        ("Es ist f(g(x), y) = sin(x) · x_b.", ["f(g(x), y) = sin(x) · x_b"]),
        ("Weg = Tempo mal Zeit", ["="]),
        ("Das Modell (ein Netz) hat Teil(e) und E-Mails, und/oder MP3.", []),
        ("Prof. Dr. Vogel dankt Herrn Fuchs.", ["Prof. Dr. Vogel", "Fuchs"]),
        ("Ein endlicher Körper hat stetige Körpererweiterungen.", ["field", "continuous", "field"]),
        ("Kochs Kochtopf ist körperlich.", ["Koch"]),
    ],
)
def test_what_a_translation_must_hold(text, expected):
    assert [span.wanted for span in spans(text)] == expected


def test_a_formula_in_chinese_and_greek_as_a_language():
    assert [span.wanted for span in spans("所以a² + b² = c²成立，共25个。", "zh")] == ["a² + b² = c²", "25"]
    assert spans("Καλημέρα σας.", "el") == []


@pytest.mark.parametrize(
    ("number", "translation", "count"),
    [
        ("2,5", "2.5%", 1),
        ("2,5", "25", 0),
        ("25.000", "25 000 or 25000", 2),
        ("12", "١٢", 1),
        ("12", "120", 0),
        ("$5", "5", 0),
    ],
)
def test_a_number_is_known_in_other_spellings(number, translation, count):
    assert Span(0, 0, number, "number").count_in(translation, "en") == count


def test_the_guard_takes_ever_firmer_means():
    text, guard, read = "Die Zahlkörpertheorie von Prof. Vogel braucht α.", Guard("en", knows), []
    while read.append(guard.rewrite(text, spans(text))) or guard.insist(guard.missing("", spans(text))):
        pass
    assert read == [
        "Die Zahlkörpertheorie von Prof. Vogel braucht ZX1.",
        "Die Zahl-field-Theorie von ZX2 braucht ZX1.",
        "Die Zahl-ZX3-Theorie von ZX2 braucht ZX1.",
    ]
    assert guard.restore("ZX2's zx3 theory needs ZX1ZX9.") == "Prof. Vogel's field theory needs α."


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Prof. Dr. Vogel kam im 19. Jahrhundert, z. B. am 3. Mai.", "Es gilt x = y.", "Das war es."]),
        ("en", ["Mr. J. R. Smith asked me.", 'He said "Stop."', "Why?", "Nobody knows."]),
        ("zh", ["你好。", "这是什么？", "好的"]),
        ("ar", ["ما هذا؟", "هذا كتاب.", "نعم"]),
    ],
)
def test_sentences(language, expected):
    assert sentences(" ".join(expected), language) == expected


@given(
    st.lists(
        st.sampled_from(["word ", "Word ", "end. ", "so, ", "3. ", "图" * 30, "x" * 90, "α + ", "f(", ") "]),
        max_size=150,
    )
)
def test_any_text_is_cut_into_short_parts_and_spans_never_overlap(parts):
    text = tidy("".join(parts))
    ends = sentence_ends(text, "en")
    assert ends[-1:] == [len(text)] * bool(text)
    assert all(0 < end - start <= 440 for start, end in zip([0, *ends], ends, strict=False))
    edges = [edge for span in spans(text[:440]) for edge in (span.start, span.end)]
    assert edges == sorted(edges)
