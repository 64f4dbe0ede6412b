"""Users' text, made safe to print on a terminal."""

import re

# Control characters but tab and line feed, the marks that reorder text, and halves of surrogate pairs.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each character that a terminal would obey replaced by one that it shows."""
    return UNPRINTABLE.sub(_picture, text)


def one_line(text: str) -> str:
    """The text, printable and with each line break closed up to a space."""
    return printable(re.sub(r"[ \t]*\r?\n\s*", " ", text.strip()).replace("\t", " "))


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"
