"""Which terms are guessed at, how a glossary's words are formed, and how the benchmark counts. No model runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.terms import count_right, count_unsaid
from protocol.terms import MOST_TERMS, Term
from workers.mt.spans import Span
from workers.streaming.bias import Bias
from workers.streaming.grammar import may_stand_for, other_articles, wordings


def guessed(sentence, *terms, language="en", first=0, score=-1.0):
    """The sentence as each guess would make it."""
    words = sentence.split()
    guesses = Bias([Term(text=term) for term in terms], language).guesses(words, first, [score] * len(words))
    return [" ".join([*words[: guess.start], guess.text, *words[guess.end :]]) for guess in guesses]


@pytest.mark.parametrize(
    ("heard", "term", "language", "expected"),
    [
        ("we use (Kinyar Bert), a model", "KinyaBERT", "en", "we use (KinyaBERT), a model"),
        ("two tokenisors", "tokenizer", "en", "two tokenizers"),
        ("Tokenisor choice matters", "tokenizer", "en", "Tokenizer choice matters"),
        ("as Garnkarek's proof shows", "Lukasz Garncarek", "en", "as Garncarek's proof shows"),
        ("from Fenny University.", "Fudan University", "en", "from Fudan University."),
        ("a Kinyar language model", "Kinyarwanda Language Model", "en", "a Kinyarwanda language model"),
        ("alle Eigenwektoren", "Eigenvektor", "de", "alle Eigenvektoren"),
        ("der Deikstraalgorithmus", "Dijkstra", "de", "der Dijkstraalgorithmus"),
        ("das Kurzw3c.", "W3C", "de", "das kurz W3C."),
        ("теорема Колмагорова", "Колмогоров", "ru", "теорема Колмогорова"),
    ],
)
def test_a_mishearing_is_guessed_with_its_marks_ending_and_case(heard, term, language, expected):
    assert expected in guessed(heard, term, language=language)


@pytest.mark.parametrize(
    ("heard", "terms", "language"),
    [
        ("we pay attention to it", ["Attention", "IT"], "en"),
        ("one embedding and two transformers", ["embeddings", "Transformer"], "en"),
        ("we make embeddings", ["embeddings"], "en"),
        ("Negri and Turchi", ["Negri", "Negro", "Turchi", "Turki"], "en"),
        ("a constrained", ["constraint", "constrained planning"], "en"),
        ("von Webbrowsern mit", ["Webbrowser"], "de"),
        ("eine Nullsteller", ["Nullstelle"], "de"),
    ],
)
def test_right_words_are_not_recased_inflected_swallowed_or_exchanged(heard, terms, language):
    assert guessed(heard, *terms, language=language) == []


def test_an_ordinary_word_is_questioned_only_if_the_model_is_unsure():
    assert guessed("line language models", "large language models") == ["large language models"]
    assert guessed("line language models", "large language models", score=-0.001) == []
    assert guessed("current SimulST models", "SimulST systems", score=-0.2) == []


def test_committed_words_are_left_alone_but_count_towards_a_phrase():
    assert guessed("University of Toronto", "University of Trento", first=2) == ["University of Trento"]
    assert guessed("Kinyar Bert is", "KinyaBERT", first=2) == []


def test_a_term_counts_for_less_among_many_and_for_more_once_it_has_been_said():
    term = Term(text="KinyaBERT")
    few, many = Bias([term], "en"), Bias([term, *(Term(text=f"x{n}") for n in range(MOST_TERMS - 1))], "en")
    bonuses = [bias.guesses(["Kiniabert"])[0].bonus for bias in (many, few)]
    few.note("This is KinyaBERT.")
    assert bonuses[0] < bonuses[1] < Bias([term], "en", few.said).guesses(["Kiniabert"])[0].bonus


_WORDS = st.text("abeknsSTß3-_.,'(图é\u0301İ", min_size=1, max_size=9)


@given(
    st.lists(st.lists(_WORDS, min_size=1, max_size=3).map(" ".join), max_size=6),
    st.lists(_WORDS, max_size=6),
    st.integers(0, 3),
    st.sampled_from(["en", "de", "zh", "mt"]),
)
def test_any_terms_and_words_give_guesses_that_lie_in_the_draft(terms, words, first, language):
    words = [*words, *(word + "n" for term in terms[:1] for word in term.split())]
    for guess in Bias([Term(text=term) for term in terms], language).guesses(words, first):
        assert first <= guess.start < guess.end <= len(words)
        assert guess.text.strip()


def place(marked):
    return marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1


@pytest.mark.parametrize(
    ("marked", "term", "language", "expected"),
    [
        ("two [bodies]", "field", "en", "fields"),
        ("two [functions]", "capability", "en", "capabilities"),
        ("Yes. [Steady] maps", "continuous", "en", "Continuous"),
        ("eine [kontinuierliche] Funktion", "stetig", "de", "stetige"),
        ("das [Latenz]regime", "Verzögerung", "de", "Verzögerungs"),
        ("der Zahlen[bereich]", "Körper", "de", "körper"),
    ],
)
def test_a_given_translation_takes_the_form_of_the_word_that_it_replaces(marked, term, language, expected):
    assert wordings(Span(0, 0, term, "term"), *place(marked), language)[0] == expected


def test_a_name_takes_no_ending():
    assert wordings(Span(0, 0, "Vogel", "name"), *place("ask [birds]"), "en") == ["Vogel"]


@pytest.mark.parametrize(
    ("marked", "term", "language", "expected"),
    [
        ("a [body] is", "field", "en", True),
        ("[the] body is", "field", "en", False),
        ("Prof. Dr. [Bird] is", "Prof. Dr. Vogel", "en", False),
        ("by [Prof. Dr. Bird] is", "Prof. Dr. Vogel", "en", True),
        ("is HTML [five]", "HTML5", "en", False),
        ("Modelle [verwendet] werden", "System", "de", False),
    ],
)
def test_a_term_neither_replaces_an_article_nor_doubles_a_word(marked, term, language, expected):
    assert may_stand_for(Span(0, 0, term, "term"), *place(marked), language) == expected


def test_an_article_keeps_its_capital():
    assert (other_articles("A", "en"), other_articles("with", "en")) == (["An"], [])


def test_the_benchmark_counts_a_term_only_in_its_place_and_its_case():
    listed, reference = (
        ["HTML", "Tim Berners-Lee", "Tim", "tag"],
        "Tim Berners-Lee made HTML. A tag is one of its parts.",
    )
    assert count_right(listed, reference, "Tim Berners-Lee made HTML. Tag is one of its parts.") == (3, 3)
    assert count_right(listed, reference, "Tim Berners Lee made Html. A bag is one of its parts, a tag.") == (0, 3)


def test_the_benchmark_counts_a_term_that_was_not_said_unless_the_model_writes_it_anyway():
    assert count_unsaid(["Tsui", "Feni", "Yuan"], "Siyu Yuan, Fudan", "Tsui Yuan, Feni", "Tsie Wan, Feni") == 1
