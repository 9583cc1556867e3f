"""Mathematical notation in plain Unicode, which every phone, subtitle file and screen reader can take."""

import re

_RAISED = dict(zip("0123456789+−-abcdeijkmnprstxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ᵃᵇᶜᵈᵉⁱʲᵏᵐⁿᵖʳˢᵗˣʸᶻᵀ", strict=True))
_LOWERED = dict(zip("0123456789aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_MARKS = "".join([*_RAISED.values(), *_LOWERED.values()])
_LETTER = "[A-Za-zΑ-Ωα-ω]"
_SINGLE = re.compile(rf"(\d+([.,]\d+)*|√?({_LETTER}|∞)|[dΔ][a-z]|√\d+|[a-zA-Z]*\([^()]*\))[{_MARKS}′!]*")
_WRITTEN = re.compile(rf"√?\d*{_LETTER}(\d|[{_MARKS}′]*)(\(\w+\))?|\d+[{_MARKS}]+|√\d+")


def is_written(text: str) -> bool:
    """Whether a word is a letter or a piece of notation already, such as `2x`, `a²` or `f(x)`."""
    return bool(_WRITTEN.fullmatch(text))


def grouped(text: str) -> str:
    return text if _SINGLE.fullmatch(text) else f"({text})"


def bracketed(text: str) -> str:
    return text if re.fullmatch(r"\([^()]*\)", text) else f"({text})"


def raised(exponent: str) -> str:
    return _moved(exponent, _RAISED, "^")


def lowered(index: str) -> str:
    return _moved(index, _LOWERED, "_")


def _moved(text: str, characters: dict[str, str], sign: str) -> str:
    """Unicode has only some letters in these positions."""
    if all(character in characters for character in text):
        return "".join(characters[character] for character in text)
    return sign + (text if len(text) == 1 else bracketed(text))


def side_by_side(left: str, right: str) -> str:
    """`2πr`, but `n log n` and `1/2 x`."""
    is_named = re.match(r"[a-z]{2,}[( ]", right) or re.search(r"[/^_]\S*$|[a-z]{2} \S+$", left)
    return f"{left} {right}" if is_named else left + right


def is_ordinal(text: str) -> bool:
    return bool(re.fullmatch(r"\d+(st|nd|rd|th)", text))
