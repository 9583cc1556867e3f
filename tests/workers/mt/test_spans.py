import hypothesis.strategies as st
import pytest
from hypothesis import given

from protocol.sentences import sentences
from protocol.terms import Term
from workers.mt.cuts import sentence_ends, tidy
from workers.mt.glossary import Glossary
from workers.mt.guard import Guard
from workers.mt.spans import find_spans
from workers.mt.words import as_words, said_again, spell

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
        ("Die β-Strahlung (mit 2πr) hat 2,5 % oder 20 €.", ["β", "2πr", "2.5", "20 €"]),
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


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("We set the value to zero.", 0),
        ("Set the value, and try to set it.", 0),
        ("You can also set x, which is set to zero.", 0),
        ("It sets the value of the set.", 1),
        ("Sets are simple, and this set is small.", 2),
        ("How can sets help? I give you sets.", 2),
        ("We go from lists to sets, which aren't sets of lists.", 2),
    ],
)
def test_a_noun_never_stands_for_a_verb(text, count):
    glossary = Glossary([Term(text="set", translations={"de": "Menge", "fr": "ensemble"})], "en", "en")
    assert [len(find_spans(text, "en", target, glossary, knows)) for target in ("de", "fr")] == [count] * 2


def test_a_verb_in_the_glossary_holds():
    glossary = Glossary([Term(text="prune", translations={"de": "stutzen"})], "en", "en")
    assert [span.wanted for span in find_spans("We prune the tree.", "en", "de", glossary, knows)] == ["stutzen"]


@pytest.mark.parametrize(
    ("shown", "other", "rest"),
    [
        ("Wir sehen hier", "Hier sehen wir einen Baum.", " einen Baum."),
        ("Wir sehen hier", "Wir sehen hier einen Baum.", " einen Baum."),
        ("Wir sehen hier", "Und wir sehen hier einen Baum.", " einen Baum."),
        ("Wir sehen hier", "Here we see a tree.", " a tree."),
        ("", "Ein Baum.", " Ein Baum."),
    ],
)
def test_a_fallback_does_not_repeat_what_is_committed(shown, other, rest):
    words = as_words(other)
    assert spell(words[said_again(words, as_words(shown)) :]) == rest
