import pytest

from protocol.messages import Adapt
from protocol.terms import Term
from tests.workers.text.streams import Stream

TERMS = [
    *(Term(text=text) for text in ["CoLab", "BERT", "US", "Attention", "softmax", "setup", "Xi", "Neural Network"]),
    *(Term(text=text) for text in ["self-attention", "Gradient", "no table"]),
    Term(text="Sara Papi", keep=True),
    Term(text="Bill", keep=True),
    Term(text="SimulST", misheard=["simul esty"], keep=True),
    Term(text="GPT-4", misheard=["gpt four"]),
    Term(text="eigenvalue", misheard=["I gain value"]),
]


@pytest.mark.parametrize(
    ("heard", "shown"),
    [
        ("Open co lab, then bert.", "Open CoLab, then BERT."),
        ("a bert-based model", "a BERT-based model"),
        ("I am sara papi.", "I am Sara Papi."),
        ("We study simul esty.", "We study SimulST."),
        ("Self attention and soft max", "Self-attention and softmax"),
        ("gpt four has twenty percent", "GPT-4 has 20%"),
    ],
)
def test_terms_get_their_spelling(engine, heard, shown):
    assert Stream(engine, terms=TERMS).say(heard, final=True)[0] == shown


@pytest.mark.parametrize(
    "text",
    [
        "Give us your attention.",
        "Softmax is a function.",
        "We set up a neural network and its gradient.",
        "They pay the bill, which is notable.",
        "Albert and Bertha collaborate.",
    ],
)
def test_ordinary_words_stay(engine, text):
    assert Stream(engine, terms=TERMS).say(text, final=True)[0] == text


def test_a_variable_is_no_name(engine):
    assert Stream(engine, terms=TERMS).say("P of x i", final=True)[0] == "P(xᵢ)"


def test_the_beginning_of_a_term_is_held(engine):
    stream = Stream(engine, terms=TERMS)
    assert stream.say("We study simul") == ("We study", "simul")
    assert stream.say("We study simul esty in co", "lab") == ("We study SimulST in", "CoLab")
    assert stream.say("We study simul esty in co lab today") == ("We study SimulST in CoLab today", "")


def test_new_terms_leave_committed_text_alone(engine):
    stream = Stream(engine)
    stream.say("First bert came")
    stream.order(Adapt(stream=0, language="en", terms=TERMS))
    assert stream.say("First bert came, then co lab.", final=True)[0] == "First bert came, then CoLab."


def test_translations_get_only_the_terms_that_are_kept(engine):
    stream = Stream(engine, terms=TERMS)
    assert stream.say("Je suis sara papi et bert", lang="fr", final=True)[0] == "Je suis Sara Papi et bert"
