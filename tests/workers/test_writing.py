"""The rules for showing, keeping and committing words, against a model that says what a test tells it to."""

import math
from dataclasses import replace

import pytest

from workers.streaming.model import Prediction
from workers.streaming.pace import Caution
from workers.streaming.text import Text
from workers.streaming.vocabulary import Vocabulary
from workers.streaming.work import perform
from workers.streaming.writing import Window, Writing

CAUTION = Caution(sure=0.8, reach=50, patience=10, hold=3, revisable=3, margin=2, margin_per_word=1)
CHARACTER = [bytes([byte]) for byte in "图".encode()]
PIECES = [
    b"",
    *(piece.encode() for piece in [" a", " A", " b", " c", " d", " e", " f", "ing", ".", ",", "是", "。", "0", "E"]),
    *CHARACTER,
]
VOCABULARY = Vocabulary(
    [piece.decode(errors="replace") for piece in PIECES],
    end=0,
    banned=frozenset(),
    decode=lambda tokens: b"".join(PIECES[token] for token in tokens).decode(errors="replace"),
    encode=lambda text: [PIECES.index(f" {word}".encode()) for word in text.split()],
)


class Script:
    """Says its tokens by position, each as (piece, probability, frame). Any other token scores `lead` less."""

    def __init__(self, *tokens, lead=10):
        self._tokens = [
            (PIECES.index(piece if isinstance(piece, bytes) else piece.encode()), *rest) for piece, *rest in tokens
        ]
        self._lead, self.passes = lead, 0

    def predict(self, requests):
        (request,) = requests
        self.passes += 1
        return [
            [
                self._say(request.tokens, at)
                for at in range(len(request.tokens) - request.wanted + 1, len(request.tokens) + 1)
            ]
        ]

    def _say(self, tokens, at):
        token, probability, frame = self._tokens[at - 1] if at <= len(self._tokens) else (0, 0.9, 0)
        score, opener = math.log(probability), token if VOCABULARY.opens_word(token) else PIECES.index(b" f")
        return Prediction(
            token,
            score,
            opener,
            score - 2 * (opener != token),
            score - self._lead * (tokens[at : at + 1] != [token]),
            frame,
        )


def sure(*pieces):
    return [(piece, 0.99, 2 * n) for n, piece in enumerate(pieces)]


def write(script, text=None, language="en", **window):
    text = text or Text(VOCABULARY, language, [0], CAUTION)
    return perform(script, Writing(text, Window(0, **{"frames": 30} | window), 0, 0).run())


def test_a_sure_word_is_shown_and_an_invented_ending_is_not():
    assert write(Script(*sure(" a", " b", "."))).spell() == "a b"
    assert write(Script(*sure(" a", " b", ".")), whole=True).spell() == "a b."


def test_an_unsure_word_waits_for_more_audio_after_it():
    script = Script(*sure(" a"), (" b", 0.5, 20), (" c", 0.99, 22))
    assert write(script, frames=30).spell() == "a"
    assert write(script, frames=45).spell() == "a b c"


def test_nothing_stalls_behind_an_unsure_token_or_stray_attention():
    text, shown = None, []
    for frames in range(30, 48, 3):
        text = write(Script(*sure(" a"), (" b", 0.1, frames), (" c", 0.99, 5)), text, frames=frames, elapsed=3)
        shown.append(text.spell())
    assert shown[:3] == ["a"] * 3
    assert shown[-1] == "a b c"


def test_half_a_word_is_not_shown():
    assert write(Script(*sure(" a", " b"), ("ing", 0.3, 26))).spell() == "a"


@pytest.mark.parametrize(("lead", "expected"), [(3.5, "a b c d"), (4.5, "a e c d")])
def test_the_more_words_a_change_erases_the_more_it_must_lead_by(lead, expected):
    shown = write(Script(*sure(" a", " b", " c", " d")))
    assert write(Script(*sure(" a", " e", " c", " d"), lead=lead), shown).spell() == expected
    assert write(Script(*sure(" a", " b", " c", " e"), lead=lead), shown).spell() == "a b c e"


def test_a_wrong_word_stays_until_there_is_a_sure_one_to_put_there():
    shown = write(Script(*sure(" a", " b")))
    assert write(Script(*sure(" a"), (" c", 0.3, 26), (" d", 0.99, 26)), shown).spell() == "a b"


def test_case_and_punctuation_follow_the_model_freely():
    shown = write(Script(*sure(" a", " b", " c")))
    assert write(Script(*sure(" A", " b", ",", " c"), lead=1), shown).spell() == "A b, c"


def test_committed_words_neither_change_nor_grow():
    shown = write(Script(*sure(" a", " b", " c", " d", " e"))).commit()
    assert shown.spell(0, shown.committed) == "a b"
    assert write(Script(*sure(" e", " e", "ing", " d")), shown, whole=True).spell() == "a b f d"


def as_term(text, credit):
    return replace(text, tokens=[token._replace(credit=credit, is_term=True) for token in text.tokens])


@pytest.mark.parametrize(("lead", "expected"), [(8, "A"), (9, "b")])
def test_a_term_stays_until_the_models_own_word_leads_by_its_credit_too(lead, expected):
    shown = as_term(write(Script(*sure(" A"))), credit=6.5)
    assert write(Script(*sure(" b"), lead=lead), shown).spell() == expected


def test_a_term_takes_an_ending_but_no_further_capitals():
    shown = as_term(write(Script(*sure(" A"))), credit=5)
    assert write(Script(*sure(" A", "ing")), shown).spell() == "Aing"
    assert write(Script(*sure(" A", "E")), shown, whole=True).spell() == "A f"


def test_an_unchanged_draft_and_its_guess_take_one_pass():
    script = Script(*sure(" a", " b", " c", "."))
    shown, script.passes = write(script), 0
    assert (write(script, shown).spell(), script.passes) == ("a b c", 1)


def test_a_loop_is_cut_but_a_repetition_with_audio_of_its_own_stays():
    stuck = [(piece, 0.99, 8) for piece in [" b", " c"] * 15]
    assert write(Script(*sure(" a"), *stuck), whole=True).spell() == "a b c"
    assert write(Script(*sure(" a", *[" b", " c"] * 4)), whole=True).spell() == "a" + " b c" * 4
    assert (
        write(Script(*sure(" a"), *[(piece, 0.99, 8) for piece in ".000" * 3]), whole=True).spell() == "a.000.000.000"
    )


def test_a_translation_neither_stops_far_short_of_its_transcript_nor_runs_far_past_it():
    assert write(Script(*sure(" a")), whole=True, fitting=range(3, 15)).spell() == "a f f"
    assert (
        write(Script(*sure(" a", " b", " c", " d", " e", " a", " c")), whole=True, fitting=range(5)).spell()
        == "a b c d e"
    )


def test_a_character_that_is_split_over_tokens_is_shown_whole_or_not_at_all():
    first, second, third = CHARACTER
    assert write(Script(*sure("是", first, second), (third, 0.3, 26)), language="zh").spell() == "是"
    text = write(Script(*sure(*[first, second, third, "是"] * 2, first, second, third)), language="zh").commit()
    assert (text.spell(0, text.committed), text.spell(text.committed)) == ("图是", "图是图")


def test_a_transcript_in_characters_demands_no_length_of_its_translation():
    assert write(Script(*sure(*[" a", " b", " c", " d", " e", " f"]))).fitting_length(whole=True) == range(3, 15)
    assert write(Script(*sure(*"是。" * 6)), language="zh").fitting_length(whole=True) == range(15)
