"""Unicode's mathematical letters. Browsers ignore `mathvariant`, and want these instead."""

import re
import unicodedata
from contextlib import suppress

# A few letters were encoded before the rest of their alphabet, and under other names.
_EARLIER = {"FRAKTUR": "BLACK-LETTER"}
_ITALIC_H = "\N{PLANCK CONSTANT}"


def styled(text: str, variant: str) -> str:
    """The text in a style that MathML names, such as `script`. A character that lacks the style stays as it is."""
    style = variant.upper().replace("BOLD-SANS-SERIF", "SANS-SERIF-BOLD")
    style = re.sub("(?<!SANS)(?<!DOUBLE)-", " ", style)
    return "".join(_letter(character, style) for character in text)


def _letter(character: str, style: str) -> str:
    if (character, style) == ("h", "ITALIC"):
        return _ITALIC_H
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(character, ""))
    upright = style.removesuffix(" ITALIC")  # digits never slant
    for spelling in (f"MATHEMATICAL {style}", _EARLIER.get(style, style), f"MATHEMATICAL {upright}"):
        with suppress(KeyError):
            found = unicodedata.lookup(f"{spelling} {name}")
            if unicodedata.normalize("NFKC", found) == unicodedata.normalize("NFKC", character):
                return found
    return character
