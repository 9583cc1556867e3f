"""Translations from Wikipedia: an article's title, and its titles in other languages.

The dumps are SQL. A row of `page` begins (page_id, page_namespace, 'page_title'), with underscores for spaces, and
articles are namespace 0. A row of `langlinks` is (ll_from, 'll_lang', 'll_title'), where ll_from is a page_id.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import SimulectError
from protocol.terms import Term
from workers.terms.dumps import Finding, Opener, unpacked
from workers.terms.lexicon import is_given_name, looks_like_name
from workers.terms.phrases import is_plainly_adjective
from workers.terms.wanted import Wanted

_STRING = rb"'((?:[^'\\]|\\.)*+)'"
_ROWS = {
    "page": re.compile(rb"\((\d+), ?0, ?" + _STRING + rb","),
    "langlinks": re.compile(rb"\((\d+), ?'([\w-]*)', ?" + _STRING + rb"\)"),
}
_QUALIFIED = re.compile(r"(.+?)(?: ?[(（]([^()]+)[)）])?")
_NO_ARTICLE = re.compile(r"(?i)disambig|begriffsklärung|homonymie|desambigua|dezambiguizare|doorverwijs|значения|消歧")
_CHUNK_BYTES, _LONGEST_ROW_BYTES = 1 << 20, 2000


def wikipedia_findings(wanted: Wanted, pages: Path, langlinks: Path, opener: Opener) -> Iterator[Finding]:
    articles: dict[bytes, tuple[Term, str, bool]] = {}
    for number, title in _rows(pages, "page", wanted.source, opener):
        headword, _, qualifier = _text(title).partition(" (")
        if headword.casefold() in wanted.terms and (term := wanted.term(headword)):
            fits = wanted.fits_subject(qualifier, term)
            if fits or not qualifier:
                articles[number] = term, headword, fits
    for number, code, title in _rows(langlinks, "langlinks", wanted.source, opener):
        if number in articles and (language := wanted.target(code.decode())):
            term, headword, fits = articles[number]
            linked = _QUALIFIED.fullmatch(_text(title))
            # A link to a section leads to an article about something wider.
            if linked and not _NO_ARTICLE.search(linked[2] or "") and not re.search(r"#\w", linked[1]):
                translation = _inside_sentence(linked[1], language, term, wanted.source)
                yield Finding(term.text, headword, language, translation, fits, "Wikipedia")


def _rows(path: Path, table: str, language: str, opener: Opener) -> Iterator[tuple[bytes, ...]]:
    """In chunks, since a dump has either one row a line or thousands."""
    with unpacked(path, opener) as file:
        chunk = file.read(_CHUNK_BYTES)
        if not re.search(rf"(?:CREATE TABLE|INSERT INTO) `?{table}\b".encode(), chunk):
            raise SimulectError(
                f"{path} is not a dump of the table {table}. Give {language}wiki-latest-{table}.sql.gz."
            )
        if (wiki := re.search(rb"Database: ([a-z]{2,3})wiki\b", chunk[:1000])) and wiki[1].decode() != language:
            raise SimulectError(
                f"{path} is not from the Wikipedia of the spoken language. Give {language}wiki-latest-{table}.sql.gz."
            )
        rest = b""
        while chunk:
            text, end = rest + chunk, 0
            for row in _ROWS[table].finditer(text):
                end = row.end()
                yield row.groups()
            rest, chunk = text[end:][-_LONGEST_ROW_BYTES:], file.read(_CHUNK_BYTES)


def _text(value: bytes) -> str:
    plain = re.sub(rb"\\(.)", rb"\1", value) if b"\\" in value else value
    return plain.decode(errors="replace").replace("_", " ")


def _inside_sentence(title: str, language: str, term: Term, source: str) -> str:
    """Every title begins with a capital, which most terms do not have."""
    first, *rest = title.split() or [""]
    if language == "de":
        is_lower = bool(rest) and is_plainly_adjective(first)
    else:
        is_shared = any(word.startswith(first[:4]) for word in term.text.split())
        is_name = is_shared and (source != "de" or looks_like_name(first, language))
        is_eponym = language == "en" and len(first) > 6 and first.endswith(("ian", "ean", "'s"))
        has_capitals = not first[1:].islower() or (rest and rest[0][0].isupper())
        is_lower = not (term.keep or is_name or is_eponym or has_capitals or is_given_name(first))
    return title[0].lower() + title[1:] if is_lower else title
