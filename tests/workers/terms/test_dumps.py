import bz2
import gzip
import json
import tracemalloc

import pytest
from typer import Typer
from typer.testing import CliRunner

from protocol.errors import SimulectError
from protocol.terms import Term
from simulect.glossary import glossary
from workers.terms.glossary import read_glossary
from workers.terms.wanted import Wanted
from workers.terms.wikipedia import wikipedia_findings
from workers.terms.wiktionary import wiktionary_findings

DECK = "Graphentheorie: ein Graph ist bipartit.\nDer Eulerkreis, das Tupel, die Hyperlinks, Anna Vogel und BLEU."
PAGES = [
    (1, 0, "Graph"), (2, 0, "Graph_(Graphentheorie)"), (3, 0, "Graph_(Linguistik)"), (4, 0, "Eulerkreis"),
    (5, 1, "Tupel"), (6, 0, r"O\'Neill_(a),(b)"), (7, 0, "Hyperlink"), (8, 0, "Anna_Vogel"), (9, 0, "Bleu"),
]  # fmt: skip
LINKS = [
    (1, "en", "Graph (disambiguation)"), (2, "en", "Graph (discrete mathematics)"), (3, "en", "Grapheme"),
    (4, "en", r"Euler\'s tour"), (5, "en", "Talk:Tuple"), (7, "en", "=Link(1)x"), (8, "en", "Anna Vogel (poet)"),
    (9, "ru", "Сыр"), (8, "ru", "Анна Фогель"), (4, "fr", "Graphe eulérien"),
]  # fmt: skip
ENTRIES = [
    {"title": "Tupels", "redirect": "Tupel"},
    {"word": "Tupel", "lang_code": "de", "translations": [
        {"lang_code": "en", "note": "no word"}, {"lang_code": "en", "word": "tuplet", "tags": ["obsolete"]},
        {"lang_code": "en", "word": "tuple"}, {"lang_code": "ru", "word": "корте\u0301ж"},
    ]},
    {"word": "bipartite", "lang_code": "en", "senses": [{"translations": [
        {"code": "ru", "word": "двусторонний", "sense": "of a treaty"},
        {"code": "de", "word": "bipartit", "sense": "graph"},
        {"code": "ru", "word": "двудольный", "sense": "graph"},
    ]}]},
]  # fmt: skip


def sql(table, rows, between=",", wiki="de"):
    form = "({},{},'{}',0,0,0.51,'20260101000000',NULL,7,9,'wikitext',NULL)" if table == "page" else "({},'{}','{}')"
    values = between.join(form.format(*row) for row in rows)
    return f"-- Host: db    Database: {wiki}wiki\nINSERT INTO `{table}` VALUES {values};\n".encode()


def plainly(path):
    return path.open("rb")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deck.txt").write_text(DECK + "\nGraph a\nGraph b\nGraph c")
    (tmp_path / "page.sql.gz").write_bytes(gzip.compress(sql("page", PAGES)))
    (tmp_path / "links.sql").write_bytes(sql("langlinks", LINKS, ",\n"))
    (tmp_path / "words.jsonl.bz2").write_bytes(bz2.compress("\n".join(map(json.dumps, ENTRIES)).encode()))
    (app := Typer()).command()(glossary)
    return lambda options: CliRunner().invoke(app, f"deck.txt --from German {options}", catch_exceptions=False)


def test_the_glossary_has_the_dumps_translations_and_reads_back(run, tmp_path):
    (tmp_path / "own.csv").write_text("term,misheard,en\nTupel,Tuppel,n-tuple")
    output = run(
        "--to en --to ru --pages page.sql.gz --langlinks links.sql --wiktionary words.jsonl.bz2 --glossary own.csv"
    ).stdout
    assert ",'=Link(1)x," in output
    assert sorted(read_glossary(output.encode(), "g.csv", "de"), key=lambda term: term.text) == [
        Term(text="Anna Vogel", keep=True, translations={"ru": "Анна Фогель"}),
        Term(text="BLEU", keep=True),
        Term(text="Eulerkreis", translations={"en": "Euler's tour"}),
        Term(text="Graph", translations={"en": "graph"}),
        Term(text="Graphentheorie"),
        Term(text="Hyperlink", translations={"en": "=Link(1)x"}),
        Term(text="Tupel", misheard=["Tuppel"], translations={"en": "n-tuple", "ru": "кортеж"}),
        Term(text="bipartit", translations={"en": "bipartite", "ru": "двудольный"}),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--to en --pages page.sql.gz", "Give --pages and --langlinks"),
        ("--wiktionary words.jsonl.bz2", "Give --to"),
        ("--to Elvish", "not a known language"),
        ("--to en --wiktionary nowhere", "no such file"),
        ("--output deck.txt", "Name a new .csv file"),
    ],
)
def test_wrong_options_are_refused(run, options, cause):
    with pytest.raises(SimulectError, match=cause):
        run(options)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("page.sql", sql("langlinks", LINKS), "not a dump of the table page"),
        ("page.sql", sql("page", PAGES, wiki="fr"), "not from the Wikipedia of the spoken language"),
        ("page.sql.gz", gzip.compress(sql("page", PAGES), mtime=0)[:-20], "damaged or incomplete"),
        ("words.jsonl", b"<mediawiki>", "Line 1 of .* is not an entry"),
        ("words.jsonl", b'{"word": "a"}\n{"word": "b', "Line 2 of .* is not an entry"),
    ],
    ids=range(5),
)
def test_a_wrong_dump_is_refused(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    wanted = Wanted([], "de", ["en"])
    findings = (
        wikipedia_findings(wanted, path, path, plainly) if "sql" in name else wiktionary_findings(wanted, path, plainly)
    )
    with pytest.raises(SimulectError, match=cause):
        list(findings)


def test_a_dump_is_streamed_and_no_row_is_lost_between_chunks(tmp_path):
    long_title = "Wort_" * 45
    (pages := tmp_path / "page.sql").write_bytes(sql("page", [(1, 0, "Tupel"), *[(2, 0, long_title)] * 50_000]))
    (links := tmp_path / "links.sql").write_bytes(sql("langlinks", [(1, "de", long_title)] * 15_000))
    wanted = Wanted([Term(text="Tupel")], "de", ["de"])
    tracemalloc.start()
    try:
        count = sum(1 for _ in wikipedia_findings(wanted, pages, links, plainly))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 15_000
    assert peak < pages.stat().st_size / 2
