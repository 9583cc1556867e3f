"""A lecture's own vocabulary: terms and names from its material, and the entries of its glossary."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from protocol.events import Language, Message

MOST_TERMS = 25_000
MOST_DOCUMENT_BYTES = 100 << 20

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^\P{Cc}*$")]


class Term(Message):
    text: Phrase  # In the spoken language, spelled as it should be shown.
    misheard: Annotated[list[Phrase], Field(max_length=20)] = []
    translations: Annotated[dict[Language, Phrase], Field(max_length=200)] = {}
    keep: bool = False  # It passes unchanged into every language that has no translation here, as a name does.
    origin: Literal["material", "lecturer"] = "lecturer"  # What a person wrote outranks what was picked out.
    seen_at: Annotated[str, Field(max_length=100)] = ""  # The slide or correction whose erasure takes it away.


Terms = Annotated[list[Term], Field(max_length=MOST_TERMS)]


def merged(known: Iterable[Term], new: Iterable[Term]) -> list[Term]:
    """Each term once, the newest first. Past the limit, the oldest that came from material are left out."""
    terms: dict[str, Term] = {}
    for term in [*new, *known]:
        first = terms.setdefault(term.text.casefold(), term)
        if first is not term and term.origin == "lecturer":
            added = {"translations": term.translations | first.translations}
            terms[term.text.casefold()] = first.model_copy(update=added) if first.origin == "lecturer" else term
    return sorted(terms.values(), key=lambda term: term.origin == "material")[:MOST_TERMS]
