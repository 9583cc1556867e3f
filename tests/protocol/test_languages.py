import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol.codes import new_code, normal_code
from protocol.errors import SimulectError
from protocol.languages import parse_language, require_served
from protocol.messages import Service, Start, Watch, language_name
from tests.support.scripted import segment


@pytest.mark.parametrize("tag", ["de", "DE", "de-DE", "de_AT", "deu", "ger", "German", " deutsch ", "de_DE.UTF-8"])
def test_every_form_of_a_tag_is_one_language_in_every_message(tag):
    start = Start(key="", token="t" * 22, source=tag, targets=[tag])
    service = Service(media="text", source=tag, target=tag)
    found = {start.source, *start.targets, service.source, service.target, segment(0, lang=tag).lang}
    assert found | {Watch(code="", lang=tag).lang, parse_language(tag)} == {"de"}


@pytest.mark.parametrize(
    ("tag", "code"), [("nb", "no"), ("cmn", "zh"), ("zh-Hant", "zh"), ("iw", "he"), ("русский", "ru")]
)
def test_synonyms_have_one_code(tag, code):
    assert parse_language(tag) == code


@given(st.text(max_size=30) | st.from_regex(r"[a-zA-Z]{1,4}([-_.][a-zA-Z0-9]{0,5}){0,2}", fullmatch=True))
def test_any_text_gives_a_code_that_the_next_stage_keeps_and_can_name(text):
    code = parse_language(text)
    assert parse_language(code) == code
    assert language_name(code).code == code


def test_a_refusal_lists_the_served_languages():
    with pytest.raises(SimulectError, match=r"^No 'xx'\. Choose from: de, en\.$"):
        require_served("xx", ["en", "de", "en"], "No {}")


def test_languages_have_their_own_names_and_directions():
    names = [language_name(code) for code in ("de", "ru", "ar")]
    assert [(one.name, one.right_to_left) for one in names] == [
        ("Deutsch", False),
        ("Русский", False),
        ("العربية", True),
    ]


def test_only_languages_with_spaces_get_one_before_the_draft():
    assert segment(0, "Ein", draft="Graph").text == "Ein Graph"
    assert segment(0, "图有", lang="zh", draft="节点").text == "图有节点"


def test_join_codes_are_distinct_and_in_normal_form():
    codes = {new_code() for _ in range(1000)}
    assert len(codes) == 1000
    assert all(len(code) == 14 and normal_code(code) == code for code in codes)


@pytest.mark.parametrize("typed", ["abcd efgh jk01", "ABCDEFGHJKOI", " ab-cd-ef-gh-jk-ol/"])
def test_a_join_code_may_be_typed_loosely(typed):
    assert normal_code(typed) == "ABCD-EFGH-JK01"
