import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol.errors import SimulectError
from protocol.sheets import read_sheets, write_csv
from protocol.terms import Term
from tests.workers.terms.documents import xlsx
from workers.terms.glossary import read_glossary

CLEAN = 'term,misheard,en\nKörper,"Körber, Korper",field\nstetig,,continuous\nVogel,,keep\n'
ROWS = [
    ["term", "misheard", "en"],
    ["Körper", "Körber\nKorper", "field"],
    ["stetig", None, "continuous"],
    ["Vogel", "", "keep"],
]
TERMS = [
    Term(text="Körper", misheard=["Körber", "Korper"], translations={"en": "field"}),
    Term(text="stetig", translations={"en": "continuous"}),
    Term(text="Vogel", keep=True),
]
SAVED = {
    "clean.csv": CLEAN,
    "mark.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "unicode.txt": "term\tmisheard\ten\nKörper\tKörber; Korper\tfield\nstetig\t\tcontinuous\nVogel\t\tkeep".encode(
        "utf-16"
    ),
    "semicolons.csv": "Begriff;verhört als;Englisch\nKörper;Körber, Korper;field\nstetig;;continuous\nVogel;;KEEP\n",
    "stated.csv": "sep=;\nDeutsch;Misheard;English\nKörper;Körber|Korper;field\nstetig;-;continuous\nVogel;;Keep\n",
    "title.csv": "Algebra, winter term\n,,\n\n" + CLEAN.replace("\n", "\n,,\n"),
    "capitals.csv": CLEAN.replace("term,misheard,en", " TERM , Misheard , EN-gb "),
    "named.csv": CLEAN.replace("term,misheard,en", "Term (German),Sounds like,Translation (English)"),
    "unnamed.csv": CLEAN.replace(",en\n", ",Übersetzung\n"),
    "unknown.csv": CLEAN.replace("term,", "Fachwort,"),
    "headless.csv": CLEAN.partition("\n")[2],
    "more.csv": "No,English,Notes,de,keep,misheard\n"
    '1,field,see 2,Körper,no,"Körber,Korper"\n2,continuous,,stetig\n3,,,Vogel,x',
    "twice.csv": CLEAN.replace("Körber, Korper", "Körber") + "term,misheard,en\nkörper,Korper,\n",
    "book.xlsx": xlsx([["Read me first"]], [["Glossary"], [], *([None, *row] for row in ROWS)]),
    "sheets.xlsx": xlsx(ROWS[:2], [ROWS[0], *ROWS[2:]]),
}


def read(content, name="g.csv", language="de"):
    return read_glossary(content.encode() if isinstance(content, str) else content, name, language)


@pytest.mark.parametrize("name", SAVED)
def test_a_glossary_reads_alike_however_it_was_saved(name):
    assert read(SAVED[name], name) == TERMS


def test_one_term_a_line():
    lines = ["1,3-Butadien", "Deutsch", "Name", '"Hello" World', "C#", "#P", "#P-complete", "E=mc²", "std::map"]
    assert read("Glossar: Algebra\n# A comment\n\n" + "\n".join(lines), "g.txt") == [Term(text=line) for line in lines]


def test_an_entry_that_looks_like_headings_loses_nothing():
    entries = {"Körper": "field", "Wort": "word", "Deutsch": "German", "Ausdruck": "expression", "Baum": "tree"}
    terms = read("\n".join(map(",".join, entries.items())))
    assert {term.text: term.translations["en"] for term in terms} == entries


@pytest.mark.parametrize("name", ["g.txt", "g.csv"])
@pytest.mark.parametrize("between", [" - ", " – ", "—", ": ", ":", "=", " = "])
def test_a_list_may_give_translations(between, name):
    terms = read(f"field{between}Körper\nk-means\nedge{between}Kante", name, "en")
    assert {term.text: term.translations for term in terms} == {
        "field": {"de": "Körper"},
        "k-means": {},
        "edge": {"de": "Kante"},
    }


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *((cell, "Menge") for cell in ["Menge, Satz", "die Menge", "Menge (f.)", "Menge {f}; Satz {m}", "Menge, -n"]),
        *(
            (cell, "Menge")
            for cell in ["die Menge / der Satz", "Menge f.", "Menge (Mathematik)", "Menge, die", "<b>Menge</b>"]
        ),
        *((cell, cell) for cell in ["1,3-Butadien", "O(n)", "Den Haag", "Menge, die leer ist", "Vitamin F", "km/h"]),
    ],
)
def test_a_cell_from_a_dictionary(cell, meant):
    assert read(f'en,de\nset,"{cell}"', language="en") == [Term(text="set", translations={"de": meant})]


def test_a_term_and_a_list_from_a_dictionary():
    expected = [Term(text="Kante", translations={"en": "edge"})]
    assert read("de,en\ndie Kante (f.),the edge") == read("- **die Kante**: edge, border", "g.txt") == expected


def test_a_list_may_have_bullets_and_arrows():
    assert read("- stetig → continuous\n- Vogel -> keep\n", "g.txt") == TERMS[1:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n,,\n", "has no terms"),
        ("term,en\n", "has no terms"),
        ("term,Englsh\nKörper,field", "Is it 'english'"),
        ("en,fr\nfield,corps", "no column of terms in the spoken language"),
        ("Körper,ein kommutativer Ring\nstetig,ohne Sprünge", "what column 2 of g.csv holds"),
        ("term,en\nKörper,field, body", "Row 2 of g.csv has more cells"),
        ('term,en\nRing,ring\n"Körper,field\nstetig,continuous', "Row 3 of g.csv has a quotation mark"),
        ("term,en\n\n,field", "Row 3 of g.csv has no term"),
        ("term,keep\nVogel,perhaps", "Row 2 of g.csv has 'perhaps'"),
        ("term,en\nKörper,field\nKörper,body", "Rows 2 and 3 of g.csv translate 'Körper' differently"),
        ("x" * 201, "more than 200 characters"),
        pytest.param("\n".join(f"term {number}" for number in range(25_001)), "more than 25,000 terms", id="long"),
        ("Körper".encode("cp1252"), "not text in UTF-8"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as XLSX or CSV"),
        pytest.param(xlsx(ROWS)[:900], "is damaged", id="cut"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(content, cause):
    with pytest.raises(SimulectError, match=cause):
        read(content)


@given(st.lists(st.text("=+-@'\" ;,\ta", min_size=1).map(str.strip).filter(bool), min_size=2, max_size=4))
def test_written_cells_are_no_formulas_and_read_back(cells):
    write_csv([["a"] * len(cells)] * 2 + [cells], file := io.StringIO())
    assert not any(
        piece.lstrip('" ').startswith(tuple("=+-@")) for piece in file.getvalue().replace(";", "\n").splitlines()
    )
    assert read_sheets(file.getvalue().encode(), "x.csv")[0][2] == cells
