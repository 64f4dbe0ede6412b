"""Unicode mathematics: styled alphabets, Greek, raised and lowered signs, combining accents."""

import unicodedata

from derive.read.grammar.vocabulary import GREEK

COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u20d7": "bold", "\u20d1": "bold"}
# Unicode's plain epsilon and phi are the shapes that TeX calls variants.
_VARIANTS = {"ε": "varepsilon", "ϵ": "epsilon", "φ": "varphi", "ϕ": "phi", "ϑ": "vartheta", "ϱ": "varrho", "µ": "mu"}
_FONTS = (("DOUBLE-STRUCK", "bb"), ("SCRIPT", "cal"), ("FRAKTUR", "cal"), ("BOLD", "bold"))


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


def unstyled(character: str) -> tuple[str, str]:
    """The plain character behind a styled or full-width one, and its font."""
    tag, _, code = unicodedata.decomposition(character).partition(" ")
    if tag not in ("<font>", "<wide>"):
        return character, ""
    name = unicodedata.name(character)
    return chr(int(code, 16)), next((font for word, font in _FONTS if word in name), "")


def letter_name(character: str) -> str:
    """What a Name calls this letter, or "" if it is not a mathematical letter."""
    if character.isascii():
        return character if character.isalpha() else ""
    if character in _VARIANTS:
        return _VARIANTS[character]
    words = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    if len(words) != 4 or words[0] != "GREEK":
        return ""
    name = words[3].capitalize() if words[1] == "CAPITAL" else words[3].lower()
    return name if name in GREEK else ""


def accented(character: str) -> tuple[str, str] | None:
    """The letter and the accent in a character such as ŷ."""
    parts = unicodedata.normalize("NFD", character)
    if len(parts) == 2 and parts[1] in COMBINING and letter_name(parts[0]):
        return letter_name(parts[0]), COMBINING[parts[1]]
    return None


def shifted(character: str) -> tuple[str, str]:
    """For a raised or lowered character, "sup" or "sub" and the ordinary character. Else two empty strings."""
    tag, _, code = unicodedata.decomposition(character).partition(" ")
    if tag in ("<super>", "<sub>") and " " not in code:
        return tag[1:4], chr(int(code, 16))
    return "", ""


def vulgar_fraction(character: str) -> list[str]:
    """The top and the bottom of a character such as ½, or nothing."""
    parts = unicodedata.normalize("NFKC", character).split("\u2044")
    return parts if len(parts) == 2 and all(parts) else []
