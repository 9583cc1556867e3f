"""Tells where a glossary's noun would take the place of an English verb: "We set the value"."""

import regex

_ADVERB = r"(?:(?:also|always|again|first|just|never|not|now|often|still|then|\w{3,}ly) ){0,2}"
# A modal that opens a question comes before a noun: "How can attention help?"
_SUBJECT = regex.compile(
    r"(?ir)(?:\b(?:we|they|he|she|let['’]s|let us|please|(?:I|you|we|they)['’](?:ll|d|ve))"
    r"|(?<=^|[,.] |\b(?:and|as|if|so|then|when) )(?:I|you)"
    r"|(?<=\w )(?<!\b(?:how|what|when|where|why) )"
    r"(?:can|cannot|could|may|might|must|should|will|would|\w+n['’]t(?<!(?:is|are|was|were)n.t)))"
    rf" {_ADVERB}$"
)
_OPENING = regex.compile(rf"(?ir)(?:^|\b(?:to|I|you|it|which|who) ){_ADVERB}$")
_OBJECT = regex.compile(r" (?:the|an?|this|these|those|it|them|its|our|your|their|each|every)\b")
_PASSIVE = regex.compile(rf"(?ir)\b(?:is|are|was|were|be|been|has|have|had) {_ADVERB}$")
_PARTICIPLE = regex.compile(r"(?i)set|cut|split|run|cast|spread|bound|\w{2,}[^e]ed")
# Where this cannot be told, a translation may be a verb, and is used.
_MAY_BE_VERB = {
    "de": r"^\p{Ll}+n$|^\p{Ll}\S*$| \p{Ll}+$",
    "es": r"[aei]r(?:se)?\b",
    "fr": r"(?:er|ir|re)\b",
    "it": r"(?:re|rsi)\b",
    "nl": r"en\b",
    "pl": r"[ćc]\b",
    "pt": r"[aeio]r\b",
    "ru": r"(?:ть|ти|ся)\b",
    "tr": r"m[ae]k\b",
    "uk": r"(?:ти|ся)\b",
}


def is_noun_for_verb(text: str, start: int, end: int, translation: str, target: str) -> bool:
    if regex.search(_MAY_BE_VERB.get(target, ""), translation):
        return False
    return bool(
        _SUBJECT.search(text, 0, start)
        or (_OPENING.search(text, 0, start) and _OBJECT.match(text, end))
        or (_PASSIVE.search(text, 0, start) and _PARTICIPLE.fullmatch(text[start:end]))
    )
